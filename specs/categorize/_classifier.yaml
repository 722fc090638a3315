# Learns prototypes, describes images by them, and scores a classifier. Whatever extends this supplies the stages `train` and `test`.
# Your own pictures need a subfolder for each label, and every fifth is held out.
extends: _data.yaml

params:
  images: 100                    # how many of the training images the prototypes come from
  size: 7
  threshold: 0.65
  grid: 3
  soft: false
  few: 4
  blend: false
  method: ridge
  penalty: 0.1
  refits: 0

stages:
  sources:
    use: select
    images: train
    take: ${images}
    seed: '${own ? 1 : nil}'     # a folder is in the order of its labels
  windows:
    use: ngrams
    images: sources
    height: ${size}
    width: ${size}
  learned:
    use: categorize
    images: windows
    threshold: ${threshold}
  train_features: &features
    use: encode
    images: train
    prototypes: learned.prototypes
    grid: ${grid}
    soft: ${soft}
    few: ${few}
    blend: ${blend}
  test_features:
    <<: *features
    images: test
  classified:
    use: classify
    train: train_features
    test: test_features
    method: ${method}
    penalty: ${penalty}
    refits: ${refits}

metrics:
  accuracy: classified.accuracy
  categories: learned.count
