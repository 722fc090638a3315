xp: 1
name: bench-symmetries
title: All 362,880 permutations of 6.76 million windows

params:
  dataset: mnist

stages:
  digits: {use: dataset, name: "${dataset}", split: train}
  sample: {use: select, images: digits, take: 10000}
  binary: {use: bucket, images: sample, above: 100}
  windows: {use: ngrams, images: binary, height: 3, width: 3}
  timed:
    use: symmetries
    images: windows
    keep: 9

metrics:
  ninth: timed.symmetries[8].divergence
