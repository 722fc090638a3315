xp: 1
name: telling-pixels
title: The pixels that tell most about the digit
description: >-
  Every 8th training image is reduced to black and white, and searched for the pixels that leave its label the least entropy.
  The best single pixels are those of "Predicting digit without modelling" (greenlake.co.uk). Longer tuples leave less, and
  their states are then used to name the digits of the test set, which the search has never seen.

params:
  dataset: mnist
  folder: "" # your own pictures, with a subfolder for each label; every fifth is held out
  own: ${folder != ""}
  image_size: 28 # your pictures are scaled and cropped to squares of this side
  every: '${own ? 1 : 8}'
  method: '${own ? "median" : "equal"}'
  size: 5 # the most pixels in a tuple
  published: ${!own && dataset == "mnist" && every == 8 && method == "equal"}

stages:
  digits: &digits
    use: dataset
    name: '${own ? nil : dataset}'
    path: '${own ? folder : nil}'
    height: '${own ? image_size : nil}'
    width: '${own ? image_size : nil}'
    fit: '${own ? "crop" : nil}'
  train:
    use: select
    images: digits
    where: '!own || index % 5 != 0'
    every: ${every}
  sample: {use: bucket, images: train, levels: 2, method: '${method}'}
  test_digits:
    <<: *digits
    split: '${own ? nil : "test"}'
  test:
    use: select
    images: test_digits
    where: '!own || index % 5 == 0'
  unseen: {use: bucket, images: test, levels: 2, method: '${method}'}

  singles:
    use: tuples
    images: sample
    target: label
    max_volume: 2
    keep: 5
    caption: The single pixels that leave the label the least entropy, in nats.
  search:
    use: tuples
    images: sample
    target: label
    max_volume: ${2^size}
    keep: 1
  figures:
    use: tuple-figures
    if: size == 5
    images: sample
    tuples: search
    caption: The best five pixels, and their commonest states.

  sample_states: {use: apply, model: search, images: sample}
  unseen_states: {use: apply, model: search, images: unseen}
  classified: # with one tuple, ridge gives each state its commonest label
    use: classify
    train: sample_states
    test: unseen_states
    method: ridge
    save: false

metrics:
  entropy: search.tuples[0].entropy
  held_out: classified.accuracy

sweep:
  grid:
    size: [1, 2, 3, 5, 8, 10, 12]

summary:
  sizes:
    use: rows
    table: sweep
    columns: [size, entropy, held_out]
    caption: The entropy that the best tuple of each size leaves, and the share of held-out images that its states name rightly.
  chart:
    use: plot
    table: sweep
    x: size
    y: held_out
    x_title: pixels in the tuple
    y_title: held-out images named rightly
    caption: How often the commonest label of an image's state is right, for images that the search has not seen.

expect:
  - if: published
    that:
      - join(map(singles.tuples, .pixels), " ") == "<13,15> <14,15> <15,15> <22,10> <20,11>"
      - near(singles.tuples[0].entropy, 2.106715914339, 1e-11)
      - near(singles.tuples[1].entropy, 2.112306029782, 1e-11)
      - near(singles.tuples[2].entropy, 2.133257770531, 1e-11)
      - near(singles.tuples[3].entropy, 2.134076004038, 1e-11)
      - near(singles.tuples[4].entropy, 2.136893962468, 1e-11)
