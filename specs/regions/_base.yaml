# What the experiments on regions share. Each gives the region's height and width, and its number of rounds.
xp: 1

params:
  dataset: mnist
  region_seed: 17
  levels: 2
  every: 8
  shuffle_seed: 1
  max_volume: ${2^12}
  beam: 10
  keep: 10
  # The published numbers are expected only with the published settings.
  usual: >-
    ${dataset == "mnist" && region_seed == 17 && levels == 2 && shuffle_seed == 1
    && max_volume == 2^12 && beam == 10 && keep == 10}

stages:
  digits:
    use: dataset
    name: ${dataset}
    split: train
  patches:
    use: regions
    images: digits
    height: ${height}
    width: ${width}
    seed: ${region_seed}
  buckets:
    use: bucket
    images: patches
    levels: ${levels}
  sample:
    use: select
    images: buckets
    every: ${every}
  noise: # the same pixels, made independent of each other
    use: shuffle
    images: sample
    seed: ${shuffle_seed}

  search:
    use: tuples
    images: sample
    shuffled: noise
    max_volume: ${max_volume}
    beam: ${beam}
    keep: ${keep}
    rounds: ${rounds}
    caption: The best tuples of each round.
  states:
    use: states
    images: sample
    tuples: search
    caption: The commonest states of each round's best tuple.
  figures:
    use: tuple-figures
    images: sample
    tuples: search
    caption: Each round's best tuple, and its commonest states.

  first:
    use: sheet
    images: buckets
    take: 25
    caption: The first 25 regions.
  mean:
    use: mean
    images: buckets
  average:
    use: sheet
    images: mean
    caption: The mean region.

metrics:
  best: search.tuples[0].alignment
  left: search.left
