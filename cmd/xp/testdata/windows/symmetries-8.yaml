xp: 1
title: All 362,880 permutations of 6.76 million windows, at eight levels

params:
  levels: 8

stages:
  digits: {use: dataset, name: mnist}
  sample: {use: select, images: digits, take: 10000}
  coarse: {use: bucket, images: sample, levels: '${levels}'}
  windows: {use: ngrams, images: coarse, height: 3, width: 3}
  timed: {use: symmetries, images: windows}

metrics:
  ninth: timed.symmetries[8].divergence
