xp: 1
name: symmetry-study
title: Symmetries that are learned
description: >-
  The three pixels of the R notebook "Convolution", and then every rearrangement of a 3×3 window.

params:
  dataset: mnist
  folder: "" # your own pictures, in place of the dataset

stages:
  three:
    use: spec
    path: three-pixels.yaml
    set: &data {dataset: '${dataset}', folder: '${folder}'}
  square: {use: spec, path: square.yaml, set: *data}

metrics:
  flipped: three.metrics.flipped_divergence
  swapped: three.metrics.swapped_divergence
  named_in_top_eight: square.metrics.named_in_top_eight
