extends: _base.yaml
name: row-regions
title: Aligned pixel tuples in random rows
description: >-
  Takes one row at random from each digit. The best tuple is the twelve pixels in the middle, the second takes the flanks,
  and a third round finds nothing, since the four pixels that are left are always dark.

params:
  height: 1
  width: 28
  rounds: 3
  published: ${usual && height == 1 && width == 28 && every == 8}

stages:
  first:
    columns: 5

expect:
  - if: published
    that:
      - near(best, 16106.668594, 1e-5)
      - search.tuples[0].pixels == "<1,9> <1,10> <1,11> <1,12> <1,13> <1,14> <1,15> <1,16> <1,17> <1,18> <1,19> <1,20>"
      - states.states[0].count == 2307
      - if: rounds >= 2
        that: near(search.tuples[10].alignment, 4526.084362, 1e-5) && len(search.tuples) == 20
