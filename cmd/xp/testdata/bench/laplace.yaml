xp: 1
name: bench-laplace
title: A Laplace density model of 60,000 patches

params:
  dataset: mnist
  size: 5

stages:
  digits:
    use: dataset
    name: ${dataset}
    split: train
  patches:
    use: regions
    images: digits
    height: ${size}
    width: ${size}
    seed: 17
  timed:
    use: density
    images: patches
    prior: laplace

metrics:
  log_likelihood: timed.log_likelihood

# At least as high as SciPy's L-BFGS gets.
expect:
  - size != 5 || dataset != "mnist" || log_likelihood >= 23.5387
  - size != 5 || dataset != "fashion-mnist" || log_likelihood >= 24.3069
