extends: _base.yaml
name: regions-sweep
title: The best tuple against the size of the region
description: >-
  Searches squares of five sizes, at two, four and eight levels, in five random samples each. Scores compare only at equal
  levels, so each number of levels has a curve of its own, and its band is the spread over the samples.

params:
  size: 10
  height: ${size}
  width: ${size}
  rounds: 1
  take: 7500
  sample_seed: 1
  method: '${own ? "quantile" : "equal"}'
  per_image: '${own ? 2000 : 1}'
  every: null
  usual: null

stages:
  sample: # every 8th image would not be a random sample
    every: null
    take: ${take}
    seed: ${sample_seed}
  states: null
  figures: null
  first: null
  mean: null
  average: null

metrics:
  left: null

sweep:
  grid:
    size: [4, 7, 10, 14, 20]
    levels: [2, 4, 8]
    sample_seed: ${1..5}

summary:
  spread:
    use: summarize
    table: sweep
    by: [levels, size]
    columns: [best]
    caption: The best score's mean and spread over the samples.
  chart:
    use: plot
    table: sweep
    x: size
    y: best
    series: levels
    x_title: side of the region, in pixels
    y_title: best score
    caption: The best score against the side of the region, with one standard deviation over the samples.
  binary:
    use: rows
    table: spread
    where: levels == 2
    sort_by: -best_mean
    take: 1

findings:
  best_size: binary.table[0].size
