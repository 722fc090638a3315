extends: _held-out.yaml
name: categorize-more-images
title: Do more training images give better prototypes?
description: >
  The prototypes come from 10, 100 or 1,000 images, while the classifier always learns from the same 2,000 and is scored on
  2,000 others.

sweep:
  grid:
    images: [10, 100, 1000]
    seed: ${1..3}

summary:
  by_images:
    use: summarize
    table: sweep
    by: [images]
    columns: [accuracy, categories]
  chart:
    use: plot
    table: sweep
    x: images
    y: accuracy
    log_x: true
    x_title: images that the prototypes come from
    caption: Held-out accuracy; the mean and standard deviation of three samples.

findings:
  accuracy_10: find(by_images.table, .images == 10)?.accuracy_mean
  accuracy_100: find(by_images.table, .images == 100)?.accuracy_mean
  accuracy_1000: find(by_images.table, .images == 1000)?.accuracy_mean
  gain_100_to_1000: accuracy_1000 - accuracy_100
  categories_100: find(by_images.table, .images == 100)?.categories_mean
  categories_1000: find(by_images.table, .images == 1000)?.categories_mean
