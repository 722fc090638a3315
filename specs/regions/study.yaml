xp: 1
name: regions-study
title: Aligned pixel tuples in regions of four shapes
description: >-
  All of "Properties of the sample regions" (greenlake.co.uk), in its order: random squares, squares centred on ink, rows and columns.

params:
  dataset: mnist
  folder: "" # your own pictures, in place of the dataset

stages:
  square:
    use: spec
    path: square.yaml
    set: &data {dataset: '${dataset}', folder: '${folder}'}
  centred: {use: spec, path: centred.yaml, set: *data}
  rows: {use: spec, path: rows.yaml, set: *data}
  columns: {use: spec, path: columns.yaml, set: *data}

metrics:
  best_square: square.metrics.best
  best_centred: centred.metrics.best
  best_rows: rows.metrics.best
  best_columns: columns.metrics.best
