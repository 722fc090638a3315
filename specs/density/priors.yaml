xp: 1
name: density-priors
title: A normal and a Laplace prior on the codes of patches
description: >-
  A square matrix M turns each patch X into a code Z, and is fitted so that the patches are as likely as they can be if
  the code's entries are independent. Under a normal prior M becomes centre-surround filters, and its inverse G round
  blotches. Under a Laplace prior the filters are compact and oriented, G is much wider, the codes are sparser, and
  patches that the model has not seen are more likely.

params:
  dataset: mnist
  folder: "" # your own pictures, of any sizes; of each five, the second is held out
  own: ${folder != ""}
  per_image: '${own ? 2000 : 1}'
  shape: rectangle
  size: 5
  center: ${own}
  ascent_steps: 5000
  prior: normal
  published: ${!own && dataset == "mnist" && per_image == 1 && shape == "rectangle" && size == 5 && !center} # the case that the expected values are for

stages:
  digits: &digits
    use: dataset
    name: '${own ? nil : dataset}'
    path: '${own ? folder : nil}'
  cut: &cut
    use: regions
    images: digits
    height: ${size}
    width: ${size}
    shape: ${shape}
    per_image: ${per_image}
    seed: 17
  patches:
    use: select
    images: cut
    where: '!own || image % 5 != 1'
  test_digits:
    <<: *digits
    split: '${own ? nil : "test"}'
  test_cut:
    <<: *cut
    images: test_digits
  test_patches:
    use: select
    images: test_cut
    where: '!own || image % 5 == 1'

  model:
    use: density
    images: patches
    test: test_patches
    prior: ${prior}
    center: ${center}
  # A blank patch has the code 0, where Laplace's density peaks, so blank patches flatter that prior. This fit has none.
  inked: &inked
    use: select
    images: patches
    where: 'any(0..size * size - 1, pixel(int(# / size) + 1, # % size + 1) > 0)'
  test_inked:
    <<: *inked
    images: test_patches
  inked_model:
    use: density
    images: inked
    test: test_inked
    prior: ${prior}
    center: ${center}
    save: false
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

  # The original experiment's method. It reaches the normal prior's maximum, and comes near to Laplace's.
  ascent:
    use: density
    images: patches
    prior: ${prior}
    center: ${center}
    method: gradient
    steps: ${ascent_steps}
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
  held_out_inked: inked_model.test_log_likelihood
  blank_share: 1 - test_inked.count / test_patches.count
  sparsity: model.sparsity
  filter_radius: model.encoder_radius
  picture_radius: model.decoder_radius
  ascent_log_likelihood: ascent.log_likelihood
  ascent_sparsity: ascent.sparsity

sweep:
  grid:
    prior: [normal, laplace]

summary:
  model_updates:
    use: rows
    table: model.history
    where: step > 0 # a log axis has no 0
    compute: # each of a fast Laplace fit's first eight steps is 300 updates on small batches
      updates: 'prior == "laplace" ? step + 299 * min(step, 8) : step'
    save: false
  ascent_updates:
    use: rows
    table: ascent.history
    where: step > 0
    compute: {updates: step}
    save: false
  curves:
    use: plot
    table:
      fast: model_updates
      gradient: ascent_updates
    x: updates
    y: log_likelihood
    series: prior
    log_x: true
    x_title: updates of M
    y_title: log-likelihood (nats a patch)
    caption: >-
      Learning curves, by prior and method. The fast Laplace fit makes its first 2,400 updates on small batches, and is
      measured after every 300. The fast normal fit is a closed form, and so a single update.
  priors:
    use: rows
    table: sweep
    columns: [prior, log_likelihood, held_out, held_out_inked, sparsity, filter_radius, picture_radius]
    caption: Log-likelihoods in nats a patch, and the mean radii of the rows of M and the columns of G in pixels.

findings: # from the normal prior to Laplace
  held_out_gain: last(priors.table).held_out - first(priors.table).held_out
  inked_gain: last(priors.table).held_out_inked - first(priors.table).held_out_inked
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
