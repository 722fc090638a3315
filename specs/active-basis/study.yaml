xp: 1
name: active-basis-study
title: Local learning of active basis templates
description: >-
  Experiment 9 of Wu, Si, Gong and Zhu on digits, and clustering from its templates. Their other variants need photographs,
  so those run only with a folder.

params:
  dataset: mnist
  folder: "" # your own pictures, in place of the dataset

stages:
  digits:
    use: spec
    path: digits.yaml
    set: &data {dataset: '${dataset}', folder: '${folder}'}
  clustering: {use: spec, path: clustering.yaml, set: *data}
  variants:
    use: spec
    path: variants.yaml
    if: folder != ""
    set: {folder: '${folder}'}

metrics:
  templates: digits.metrics.templates
  purity: digits.metrics.purity
  kmeans_lead: clustering.findings.kmeans_lead
  em_lead: clustering.findings.em_lead
