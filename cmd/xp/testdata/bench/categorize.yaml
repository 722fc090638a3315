xp: 1
name: bench-categorize
title: 32,400 patches of 10×10 at a threshold of 0.8

params:
  dataset: mnist

stages:
  digits: {use: dataset, name: "${dataset}", split: train}
  first: {use: select, images: digits, take: 100}
  dark: {use: invert, images: first}
  windows: {use: ngrams, images: dark, height: 10, width: 10, skip_last: true}
  timed: {use: categorize, images: windows, threshold: 0.8}

metrics:
  categories: timed.count

expect:
  - dataset != "mnist" || categories == 1246
  - dataset != "fashion-mnist" || categories == 1280
