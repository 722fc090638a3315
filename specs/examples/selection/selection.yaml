xp: 1
title: Which family of model reads digits best?
description: >
  Each family's settings are cross-validated on the training images. The best setting of each is then trained again on
  all of them, over several seeds, and scored on images that no choice has seen.

params:
  folds: 3
  hp: {}                         # the settings of a model, which differ from family to family

stages:
  data:
    use: command
    files: [data.py]
    run: python3 data.py
    outputs: {train: train.npz, test: test.npz}
  cv:
    use: spec
    path: _fit.yaml
    set: {model: '${model}', hp: '${hp}', folds: '${folds}'}
    inputs: {data: data}
    sweep:
      grid: {fold: '${1..folds}'}
    save: false

metrics:
  accuracy: mean(map(cv.sweep, .accuracy))

sweep:
  union:
    - grid: {model: [svm], hp.C: [0.1, 1, 10]}
    - grid: {model: [forest], hp.max_depth: [3, 12]}
  maximize: accuracy

summary:
  best:
    use: rows
    table: ranking               # the settings, best first
    by: [model]
    take: 1
    columns: [model, hp, accuracy]
    caption: The best setting of each family.
  final:
    use: spec
    path: _evaluate.yaml
    inputs: {data: data}
    sweep:
      points: best               # its columns model and hp set those parameters
      replicates: {seed: '${1..3}'}
  held_out:
    use: summarize
    table: final.sweep
    by: [model]
    columns: [accuracy]
    caption: Accuracy on the test images, over the seeds.

findings:
  svm_test: find(held_out.table, .model == "svm")?.accuracy_mean
  forest_test: find(held_out.table, .model == "forest")?.accuracy_mean
