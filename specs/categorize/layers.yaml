extends: _held-out.yaml
name: categorize-layers
title: A second layer that learns on the features of the first
description: >
  The first layer describes each image by the small prototypes that match its windows. The second categorizes those
  descriptions, so that each of its prototypes is a kind of whole digit. The same second layer on the pixels shows what the first adds.

params:
  preparation: sample            # light on dark
  size: 6
  threshold: 0.55
  soft: true
  blend: true
  below: features                # what the second layer learns on
  second_threshold: 0.7
  train_input: '${below == "features" ? "train_features" : "train"}'
  test_input: '${below == "features" ? "test_features" : "test"}'

stages:
  plain: null
  second:
    use: categorize
    images: ${train_input}
    threshold: ${second_threshold}
  train_second: &second
    use: apply
    model: second
    images: ${train_input}
    soft: true
    few: 5
  test_second:
    <<: *second
    images: ${test_input}
  classified_second:
    use: classify
    train: train_second
    test: test_second
    method: ridge
    save: false

metrics:
  accuracy: classified_second.accuracy
  categories: second.count
  first_layer: classified.accuracy
  first_features: train_features.features.columns

# Features are more alike than pixels, so they need higher thresholds to give as many prototypes.
sweep:
  points:
    - {below: pixels, second_threshold: 0.35}
    - {below: pixels, second_threshold: 0.42}
    - {below: pixels, second_threshold: 0.49}
    - {below: pixels, second_threshold: 0.58}
    - {below: features, second_threshold: 0.6}
    - {below: features, second_threshold: 0.65}
    - {below: features, second_threshold: 0.7}
    - {below: features, second_threshold: 0.75}

summary:
  results:
    use: rows
    table: sweep
    columns: [below, second_threshold, categories, accuracy]
    caption: Held-out accuracy of a linear classifier on the second layer's features alone.
  chart:
    use: plot
    table: sweep
    x: categories
    y: accuracy
    series: below
    log_x: true
    x_title: prototypes in the second layer
    y_title: held-out accuracy
    caption: The second layer's accuracy when it learns on pixels, and on the first layer's features.

findings:
  best_on_pixels: max(concat([0], map(filter(results.table, .below == "pixels"), .accuracy)))
  best_on_features: max(concat([0], map(filter(results.table, .below == "features"), .accuracy)))
