xp: 1
name: density-priors
title: A normal and a Laplace prior on the codes of patches
description: >-
  A square matrix M turns each patch X into a code Z, and is fitted so that the patches are as likely as they can be if
  the code's entries are independent. Under a normal prior M becomes centre-surround filters, and its inverse G round
  blotches. Under a Laplace prior the filters are compact and oriented, G is much wider, and patches that the model has
  not seen are far more likely.

params:
  dataset: mnist
  size: 5
  center: false
  prior: normal
  published: ${dataset == "mnist" && size == 5 && !center} # the case that the expected values are for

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
  test_digits:
    use: dataset
    name: ${dataset}
    split: test
  test_patches:
    use: regions
    images: test_digits
    height: ${size}
    width: ${size}
    seed: 17

  model:
    use: density
    images: patches
    test: test_patches
    prior: ${prior}
    center: ${center}
  figure:
    use: sheet
    title: "Prior: ${prior}"
    rows:
      M: model.encoder
      G: model.decoder
      X: model.patches
      Z: model.codes
      X′: model.generated
    take: 25
    caption: >-
      The rows of M and the columns of G; the first patches X and their codes Z; and patches X′ made from random codes.
      Zero is white, positive black and negative red.

  # The original experiment's method. It is here to be watched, and stops well short of the Laplace prior's maximum.
  ascent:
    use: density
    images: patches
    prior: ${prior}
    center: ${center}
    method: gradient
    steps: '${prior == "normal" ? 5000 : 500}'
  growth:
    use: sheet
    title: "Prior: ${prior}. M by step"
    images: ascent.snapshots
    group_by: label
    take: 25
    caption: M leaves the identity under plain gradient ascent. Each row is labelled with its step.

metrics:
  log_likelihood: model.log_likelihood
  held_out: model.test_log_likelihood
  sparsity: model.sparsity
  filter_radius: model.encoder_radius
  picture_radius: model.decoder_radius
  ascent_log_likelihood: ascent.log_likelihood

sweep:
  grid:
    prior: [normal, laplace]

summary:
  model_steps: {use: rows, table: model.history, where: step > 0, save: false} # a log axis has no 0
  ascent_steps: {use: rows, table: ascent.history, where: step > 0, save: false}
  curves:
    use: plot
    table:
      fast: model_steps
      gradient: ascent_steps
    x: step
    y: log_likelihood
    series: prior
    log_x: true
    y_title: log-likelihood (nats a patch)
    caption: Learning curves, by prior and method. The normal prior's fast method is a closed form, and so a single step.
  priors:
    use: rows
    table: sweep
    columns: [prior, log_likelihood, held_out, sparsity, filter_radius, picture_radius]
    caption: Log-likelihoods in nats a patch, and the mean radii of the rows of M and the columns of G in pixels.

findings: # from the normal prior to Laplace
  held_out_gain: last(priors.table).held_out - first(priors.table).held_out
  widening: last(priors.table).picture_radius / first(priors.table).picture_radius

expect:
  - model.converged
  - if: published
    that:
      - if: prior == "normal"
        that:
          - near(log_likelihood, 9.989692974, 1e-9)
          - near(sparsity, 0.503, 0.0005)
          - near(ascent_log_likelihood, log_likelihood, 0.002)
      - if: prior == "laplace"
        that:
          - log_likelihood >= 23.53
          - near(sparsity, 0.43, 0.01)
      - filter_radius < 0.75 && picture_radius > 2 * filter_radius
      - if: len(priors.table) >= 2
        that:
          - widening > 1.25
          - held_out_gain > 13
