xp: 1
title: How much ink do the digits have?
description: A first experiment. It averages MNIST's test digits by label, after splitting their greys into a few levels.

# Change a parameter here, or with --set levels=4. A list sweeps it: --set 'levels=[2,4,8]'.
params:
  levels: 2
  size: 1000

# `xp stages` lists the kinds of stage, and `xp stages select` describes one.
# A script of your own is a stage with `use: command`: `xp init training` writes an example.
stages:
  digits:
    use: dataset
    name: mnist
    split: test
  sample:
    use: select
    images: digits # an input names another stage
    take: ${size}
  coarse:
    use: bucket
    images: sample
    levels: ${levels}
  by_digit:
    use: mean
    images: coarse
    by_label: true
  overall:
    use: mean
    images: coarse
  picture:
    use: sheet
    images: by_digit
    caption: The mean of each digit, at ${levels} levels.

metrics:
  images: sample.count
  centre: overall.images.pixel(0, 14, 14) / (levels - 1) # from 0, black, to 1, white

expect:
  - images == size
  - 0 < centre && centre < 1
