extends: _classifier.yaml
name: categorize-classify
title: Classifying all of MNIST by prototypes
description: >
  Can digits be classified by their prototypes? About 200 prototypes of 6×6 pixels come from 100 images. Each of the
  60,000 training and 10,000 test images is described by the prototypes that match its windows in 3×3 regions, and a linear
  classifier is fitted to that. The author's best was 94.6% (write-up.semantic-db.org/211-full-mnist-results.html).

# These were chosen on training images alone: see ingredients.yaml, and run this with `--set held_out=10000`.
# The images stay light on dark, which spends the prototypes on strokes and skips the background.
params:
  size: 6
  threshold: 0.55
  grid: 3
  soft: true
  blend: true
  refits: 24
  held_out: 0                    # above 0, so many of the last training images stand in for the test set
  as_chosen: >-
    ${!own && dataset == "mnist" && images == 100 && size == 6 && threshold == 0.55 && grid == 3 && soft && few == 4 && blend
    && method == "ridge" && penalty == 0.1 && refits == 24 && held_out == 0}

stages:
  train:
    use: select
    images: digits
    where: '!own || index % 5 != 0'
    take: '${own ? nil : 60000 - held_out}'
  test_data:
    use: spec
    path: _data.yaml
    set:
      dataset: ${dataset}
      folder: ${folder}
      image_size: ${image_size}
      digits.split: '${own ? nil : held_out > 0 ? "train" : "test"}'
  test:
    use: select
    images: test_data.digits.images
    where: '!own || index % 5 == 0'
    skip: '${!own && held_out > 0 ? 60000 - held_out : 0}'
  classified:
    images: test
    caption: The images that were classified wrongly.
  prototypes:
    use: sheet
    images: learned.prototypes
    caption: The prototypes.
  occurring:                     # a logarithmic scale has no colour for 0
    use: rows
    table: classified.confusion
    where: count > 0
    save: false
  confusion:
    use: plot
    table: occurring
    kind: heatmap
    x: predicted
    y: label
    value: count
    log_value: true
    width: 5.5
    height: 4.5
    caption: How often each label (down) was given each prediction (across).

metrics:
  mistakes: len(classified.mistakes)
  features: train_features.features.columns
  trained_on: train.count
  tested_on: test.count

expect:
  - if: as_chosen
    that: accuracy >= 0.99
