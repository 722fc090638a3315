extends: _base.yaml
name: centred-regions
title: Aligned pixel tuples in square regions centred on ink
description: >-
  Keeps only the random squares whose middle pixel is lit, so that every region lies on a stroke. The best tuples are blocks
  to the upper right and the lower left of the middle, along the slant of handwriting.

params:
  size: 11
  rounds: 2
  every: '${own ? 1 : 2}'
  take: '${own ? nil : 7500}'
  height: ${size}
  width: ${size}
  published: ${usual && height == 11 && width == 11 && every == 2 && take == 7500}

stages:
  centred:
    use: select
    images: buckets
    where: pixel(int((height + 1) / 2), int((width + 1) / 2)) >= levels / 2
  sample:
    images: centred
    take: ${take}
  pairs:
    use: tuples
    images: sample
    shuffled: noise
    max_volume: ${levels^2}
    caption: The best pairs of pixels.

metrics:
  best_pair: pairs.tuples[0].alignment
  centred_count: centred.count

expect:
  - if: published
    that:
      - centred_count == 17408
      - near(best_pair, 2240.147550, 1e-5) && pairs.tuples[0].pixels == "<6,9> <6,10>"
      - near(best, 23993.186264, 1e-5)
      - search.tuples[0].pixels == "<1,8> <1,9> <1,10> <2,8> <2,9> <2,10> <3,8> <3,9> <3,10> <4,8> <4,9> <4,10>"
      - states.states[0].count == 2830
      - if: rounds >= 2
        that: near(search.tuples[10].alignment, 23522.991134, 1e-5)
