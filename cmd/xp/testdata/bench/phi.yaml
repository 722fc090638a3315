xp: 1
name: bench-phi
title: The phi-transform of 1,000 images, with about 200 prototypes of 10×10

params:
  dataset: mnist

stages:
  digits: {use: dataset, name: "${dataset}", split: train}
  first: {use: select, images: digits, take: 100}
  dark: {use: invert, images: first}
  windows: {use: ngrams, images: dark, height: 10, width: 10, skip_last: true}
  learned: {use: categorize, images: windows, threshold: 0.7}
  next: {use: select, images: digits, skip: 100, take: 1000}
  originals: {use: invert, images: next}
  timed: {use: phi, images: originals, prototypes: learned.prototypes}

metrics:
  prototypes: learned.count
  images: timed.count

expect:
  - dataset != "mnist" || prototypes == 204
  - dataset != "fashion-mnist" || prototypes == 194
