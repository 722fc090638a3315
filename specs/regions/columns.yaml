extends: _base.yaml
name: column-regions
title: Aligned pixel tuples in random columns
description: >-
  Takes one column at random from each digit. The best tuple is the twelve pixels in the middle, which score more than
  those of a row. The second takes the flanks, and the third is one pair that scores 0, which is no finding.

params:
  height: 28
  width: 1
  rounds: 3
  published: ${usual && height == 28 && width == 1 && every == 8}

expect:
  - if: published
    that:
      - near(best, 18149.770990, 1e-5)
      - search.tuples[0].pixels == "<9,1> <10,1> <11,1> <12,1> <13,1> <14,1> <15,1> <16,1> <17,1> <18,1> <19,1> <20,1>"
      - states.states[0].count == 4072
      - if: rounds >= 2
        that: near(search.tuples[10].alignment, 10022.398171, 1e-5)
      - if: rounds >= 3
        that: search.tuples[20].alignment == 0 && search.tuples[20].pixels == "<3,1> <28,1>"
