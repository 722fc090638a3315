extends: _base.yaml
name: square-regions
title: Aligned pixel tuples in random square regions
description: >-
  Cuts a square at random from each handwritten digit, and searches for the sets of pixels that depend on each other most.
  The search knows nothing of where pixels lie, yet it finds compact blocks of neighbours, and their commonest states are
  edges and strokes.

params:
  size: 10
  rounds: 9
  height: ${size}
  width: ${size}
  published: ${usual && height == 10 && width == 10 && every == 8}

stages:
  pairs:
    use: tuples
    images: sample
    shuffled: noise
    max_volume: ${levels^2}
    caption: The best pairs of pixels.
  grey_sample:
    use: select
    images: patches
    every: ${every}
    take: 25
  first_grey:
    use: sheet
    images: grey_sample
    caption: The first 25 regions of the sample, with all 256 levels.
  hundred:
    use: select
    images: sample
    take: 100
  hundred_mean:
    use: mean
    images: hundred
  hundred_average:
    use: sheet
    images: hundred_mean
    caption: The mean of the first 100 regions of the sample.

metrics:
  best_pair: pairs.tuples[0].alignment

expect:
  - if: published
    that:
      - near(best_pair, 1740.064817, 1e-5) && pairs.tuples[0].pixels == "<5,9> <6,9>"
      - near(best, 22011.411512, 1e-5)
      - search.tuples[0].pixels == "<5,8> <5,9> <5,10> <6,8> <6,9> <6,10> <7,8> <7,9> <7,10> <8,8> <8,9> <8,10>"
      - states.states[0].count == 3692
      # Each round lists ten tuples, so round 2 begins at row 10.
      - if: rounds >= 2
        that: near(search.tuples[10].alignment, 21693.814450, 1e-5)
      - if: rounds >= 3
        that: near(search.tuples[20].alignment, 21373.437214, 1e-5)
      - if: rounds >= 8
        that: near(search.tuples[70].alignment, 19733.765063, 1e-5)
      - if: rounds >= 9
        that: near(search.tuples[80].alignment, 4824.896083, 1e-5) && left == 0
