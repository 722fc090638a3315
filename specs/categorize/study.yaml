xp: 1
name: categorize-study
title: Average-categorize, the phi-transform, and five open questions
description: >-
  Garry Morrison's published categories and transform, and then an answer to each of his open questions, in his order.
  With a folder, the questions need a subfolder for each label.

params:
  dataset: mnist
  folder: "" # your own pictures, in place of the dataset

stages:
  thresholds:
    use: spec
    path: thresholds.yaml
    set: &data {dataset: '${dataset}', folder: '${folder}'}
  phi: {use: spec, path: phi.yaml, set: *data}
  more_images: {use: spec, path: more-images.yaml, set: *data}
  windows: {use: spec, path: windows.yaml, set: *data}
  blur: {use: spec, path: phi-against-blur.yaml, set: *data}
  ingredients: {use: spec, path: ingredients.yaml, set: *data}
  classify: {use: spec, path: classify.yaml, set: *data}
  second_layer: {use: spec, path: second-layer.yaml, set: *data}

metrics:
  gain_from_1000_images: more_images.findings.gain_100_to_1000
  best_window: windows.findings.best_size
  best_threshold: windows.findings.best_threshold
  best_for_a_vote: blur.findings.best_for_similar
  test_accuracy: classify.metrics.accuracy
  gain_from_a_second_layer: second_layer.findings.second_layer_gain
