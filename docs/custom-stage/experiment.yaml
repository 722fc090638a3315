# go run . run experiment.yaml
xp: 1
name: ink
title: Which digit takes the least ink?

stages:
  digits:
    use: dataset
    name: mnist
    split: test
  inked:
    use: ink
    images: digits
    threshold: ${threshold}

metrics:
  share: mean(map(inked.table, .share))

sweep:
  grid:
    threshold: [0.25, 0.5, 0.75]

summary:
  chart:
    use: plot
    table: inked
    x: threshold
    y: share
    series: label
    band: ci95
    caption: The inked share of each digit's pixels.
  by_digit:
    use: summarize
    table: inked
    by: [label]
  least:
    use: rows
    table: by_digit
    sort_by: share_mean
    take: 1

findings:
  lightest: least.table[0].label
