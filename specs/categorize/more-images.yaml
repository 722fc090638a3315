extends: _by-pixels.yaml
name: categorize-more-images
title: Do more training images give a better phi-transform?
description: >
  The prototypes of the published transform, 10×10 windows at a threshold of 0.5, come from 10, 100 or 1,000 images. The same
  4,000 images are transformed with each set. Half of them are then classified by a vote of the five most similar in the other half.

params:
  images: 100
  phi_images: ${images}
  preparation: phi
  method: similar

branches: null

stages:
  transformed:
    use: sheet
    if: seed == 1
    title: 'Prototypes from ${own ? "up to " : ""}${images} images'
    rows: {prototypes: phi.learned.prototypes, transformed: phi.redrawn.images}
    take: 25
    caption: The first prototypes, and the first images as they redraw them.
  fine_phi: null
  blur: null

metrics:
  categories: phi.learned.count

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
    x_title: 'images that the prototypes come from${own ? ", at most" : ""}'
    caption: Held-out accuracy after the phi-transform; the mean and standard deviation of three samples.

findings:
  accuracy_10: find(by_images.table, .images == 10)?.accuracy_mean
  accuracy_100: find(by_images.table, .images == 100)?.accuracy_mean
  accuracy_1000: find(by_images.table, .images == 1000)?.accuracy_mean
  gain_100_to_1000: accuracy_1000 - accuracy_100
  categories_100: find(by_images.table, .images == 100)?.categories_mean
  categories_1000: find(by_images.table, .images == 1000)?.categories_mean
