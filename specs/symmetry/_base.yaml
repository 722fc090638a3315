xp: 1

params:
  dataset: mnist
  threshold: 100             # pixels above it are on

stages:
  digits:
    use: dataset
    name: ${dataset}
    split: train
