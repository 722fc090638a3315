xp: 1
title: Nine rounds of the tuple search in 7,500 regions of 10×10

params:
  dataset: mnist
  size: 10
  every: 8
  levels: 2
  rounds: 9

stages:
  digits:
    use: dataset
    name: ${dataset}
  patches:
    use: regions
    images: digits
    height: ${size}
    width: ${size}
    seed: 17
  chosen:
    use: select
    images: patches
    every: ${every}
  sample:
    use: bucket
    images: chosen
    levels: ${levels}
  noise:
    use: shuffle
    images: sample
  timed:
    use: tuples
    images: sample
    shuffled: noise
    rounds: ${rounds}

metrics:
  best: timed.tuples[0].alignment
