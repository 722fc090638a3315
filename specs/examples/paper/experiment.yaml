# xp publish experiment.yaml && pdflatex paper
xp: 1
name: paper
title: A paper whose figures and numbers regenerate
description: >-
  Does blurring help a nearest-neighbour classifier that has few digits to learn from? This publishes the main table, a box
  plot, a sheet of images and some numbers to paper.tex.

params:
  sigma: 1
  images: 100
  seed: 1
  tested: 1000
  source: LeCun, Cortes & Burges

stages:
  train_digits:
    use: dataset
    name: mnist
  test_digits:
    use: dataset
    name: mnist
    split: test
  train_sample:
    use: select
    images: train_digits
    take: ${images}
    seed: ${seed}
  test_sample:
    use: select
    images: test_digits
    take: ${tested}
  train:
    use: blur
    images: train_sample
    sigma: ${sigma}
  test:
    use: blur
    images: test_sample
    sigma: ${sigma}
  classified:
    use: classify
    train: train
    test: test
    save: false
  examples:
    use: sheet
    images: test
    take: 10
    scale: 2
    caption: The first ten test digits, blurred with a sigma of ${sigma}.

metrics:
  accuracy: 100 * classified.accuracy

sweep:
  grid:
    images: [100, 400]
    sigma: [0, 1, 2, 4]
    seed: ${1..8}

summary:
  compared:
    use: compare
    table: sweep
    by: [images, sigma]
    value: accuracy
    baseline: {sigma: 0}         # each blur against none, with as many images
    paired_by: seed              # one seed draws the same digits at every blur
    caption: The accuracy over eight samples of digits, and how it differs from that without blur.
  boxes:
    use: plot
    kind: box
    table: sweep
    x: sigma
    y: accuracy
    facet: images
    y_title: accuracy, %
    width: 4.8
    height: 2.4
    caption: The accuracy of each sample of digits.
  best:
    use: rows
    table: compared
    where: images == 100
    sort_by: -accuracy_mean
    take: 1

findings:
  best_sigma: best.table[0].sigma
  gain: best.table[0].difference
  gain_ci95: best.table[0].ci95
  samples: best.table[0].n

expect:
  - gain > gain_ci95             # the paper says that blur helps, so nothing is published unless it does

publish:
  generated/table.tex:
    from: compared
    columns: {sigma: σ, accuracy: "accuracy, %", p_holm: p}   # accuracy stands for accuracy_mean ± accuracy_sd
    across: images
    bold: {accuracy: max}
    format: {images: "%d digits", accuracy: "%.1f", p_holm: "%.1e"}
    booktabs: true
  generated/boxes.pdf: boxes
  generated/examples.pdf:
    from: examples
    at: {sigma: 2, images: 100, seed: 1}
  generated/numbers.tex:
    from: [findings, params]
    format: {gain: "%.1f", gain_ci95: "%.1f"}
