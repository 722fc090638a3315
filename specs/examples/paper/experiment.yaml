# xp publish experiment.yaml && pdflatex paper
xp: 1
name: paper
title: A paper whose figures and numbers regenerate
description: >-
  Measures how bright the centre of a digit stays as the digit is blurred, and publishes a plot, a sheet of images, a table and
  some numbers to paper.tex.

params:
  sigma: 1
  images: 1000
  source: LeCun, Cortes & Burges

stages:
  digits:
    use: dataset
    name: mnist
    split: test
  sample:
    use: select
    images: digits
    take: ${images}
  blurred:
    use: blur
    images: sample
    sigma: ${sigma}
  overall:
    use: mean
    images: blurred
  examples:
    use: sheet
    images: blurred
    take: 10
    scale: 2
    caption: The first ten digits, blurred with a sigma of ${sigma}.

metrics:
  centre_grey: overall.images.pixel(0, 15, 15)
  centre_percent: 100 * centre_grey / 255

sweep:
  grid:
    sigma: [0.5, 1, 2, 4]

summary:
  chart:
    use: plot
    table: sweep
    x: sigma
    y: centre_percent
    y_title: centre, % of white
    width: 4
    height: 2.4
    caption: The mean brightness of the central pixel.

findings:
  least_percent: min(map(sweep, .centre_percent))

expect:
  - 0 < centre_percent && centre_percent < 100

publish:
  generated/chart.pdf: chart
  generated/examples.pdf:
    from: examples
    at: {sigma: 2}
  generated/table.tex:
    from: sweep
    columns: {sigma: σ, centre_grey: , centre_percent: "% of white"} # a column keeps its name unless it is given another
    format: "%.1f"
  generated/numbers.tex:
    from: [findings, params]
    format: {least_percent: "%.0f%%"}
