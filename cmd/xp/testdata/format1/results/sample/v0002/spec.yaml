xp: 1
name: sample
title: A sample of format 1
params:
  levels: 4
stages:
  digits:
    use: dataset
    path: images.csv
  few:
    use: select
    images: digits
    take: ${take}
  coarse:
    use: bucket
    images: few
    levels: ${levels}
    save: true
  common:
    use: patterns
    images: coarse
    save: [patterns, figure]
    caption: The commonest patterns.
metrics:
  distinct: common.distinct
  first: common.patterns[0].pattern
sweep:
  grid:
    take: [0, 4]
summary:
  spread:
    use: summarize
    table: sweep
    columns: [distinct]
findings:
  most: spread.table[0].distinct_max
expect:
  - distinct > 0
