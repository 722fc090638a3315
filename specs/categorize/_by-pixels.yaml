# Classifies the prepared images by their pixels, without describing them by prototypes first.
extends: _transformed.yaml

stages:
  light:                         # so that similarity weighs the strokes, and not the paper
    use: invert
    images: ${prepared}
  train:
    images: light
  test:
    images: light
  classified:
    train: train
    test: test
  sources: null
  windows: null
  learned: null
  train_features: null
  test_features: null

metrics:
  categories: null
