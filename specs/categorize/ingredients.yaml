extends: _held-out.yaml
name: categorize-ingredients
title: What does it take to classify digits by their prototypes?
description: >
  It starts from the author's idea, a vote among images with similar counts of prototypes, and adds the ingredients of
  classify.yaml one at a time: a 3×3 grid, ridge regression, images that stay light on dark, soft counts, blending between
  the parts of the grid, and refits.

params:
  steps: [counts, grid, ridge, light, soft, blend, refits]
  step: refits
  added: '${steps[:findIndex(steps, # == step) + 1]}'
  size: 6
  method: '${"ridge" in added ? "ridge" : "similar"}'
  grid: '${"grid" in added ? 3 : 1}'
  preparation: '${"light" in added ? "sample" : "plain"}'
  threshold: '${"light" in added ? 0.55 : 0.65}'      # about 200 prototypes either way
  soft: ${"soft" in added}
  blend: ${"blend" in added}
  refits: '${"refits" in added ? 24 : 0}'

sweep:
  grid:
    step: ${steps}
    seed: ${1..3}

summary:
  by_step:
    use: summarize
    table: sweep
    by: [step]
    columns: [accuracy, categories]
  chart:
    use: plot
    table: sweep
    x: step
    y: accuracy
    x_title: the last ingredient added
    caption: Held-out accuracy from 2,000 training images; the mean and standard deviation of three samples.

findings:
  counts_alone: find(by_step.table, .step == "counts")?.accuracy_mean
  with_grid_and_ridge: find(by_step.table, .step == "ridge")?.accuracy_mean
  with_everything: find(by_step.table, .step == "refits")?.accuracy_mean
