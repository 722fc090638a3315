# What the experiments on regions share. Each gives the region's height and width, and its number of rounds.
xp: 1

params:
  dataset: mnist
  folder: "" # your own pictures, of any sizes, in place of the dataset
  own: ${folder != ""}
  per_image: '${own ? 500 : 1}'
  shape: rectangle
  region_seed: 17
  levels: 2
  # Equal buckets would leave most regions of a photograph all dark or all light.
  method: '${!own ? "equal" : levels == 2 ? "median" : "quantile"}'
  every: '${own ? 1 : 8}'
  shuffle_seed: 1
  max_volume: ${2^12}
  beam: 10
  keep: 10
  # The published numbers are expected only with the published settings.
  usual: >-
    ${!own && dataset == "mnist" && per_image == 1 && shape == "rectangle" && region_seed == 17
    && levels == 2 && method == "equal" && shuffle_seed == 1 && max_volume == 2^12 && beam == 10 && keep == 10}

stages:
  digits:
    use: dataset
    name: '${own ? nil : dataset}'
    path: '${own ? folder : nil}'
  patches:
    use: regions
    images: digits
    height: ${height}
    width: ${width}
    shape: ${shape}
    per_image: ${per_image}
    seed: ${region_seed}
  buckets:
    use: bucket
    images: patches
    levels: ${levels}
    method: ${method}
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
    images: sample
    take: 25
    caption: The first 25 regions of the sample.
  mean:
    use: mean
    images: sample
  average:
    use: sheet
    images: mean
    caption: The sample's mean region.

metrics:
  best: search.tuples[0].alignment
  left: search.left
