extends: _held-out.yaml
name: categorize-windows
title: Which window size and threshold are best?
description: >
  Four sizes of window at four thresholds, each scored by a classifier that learns from 2,000 images and predicts 2,000 others.
  A higher threshold gives more prototypes, so the second figure shows what each window makes of a given number.

sweep:
  grid:
    size: [3, 5, 7, 10]
    threshold: [0.5, 0.6, 0.7, 0.8]

summary:
  by_setting:                    # so that `--set seed=[1,2,3]` ranks means
    use: summarize
    table: sweep
    by: [size, threshold]
    columns: [accuracy, categories]
  ranking:
    use: rows
    table: by_setting
    sort_by: [-accuracy_mean, categories_mean]
    columns: [size, threshold, categories_mean, accuracy_mean]
  map:
    use: plot
    table: sweep
    kind: heatmap
    x: threshold
    y: size
    value: accuracy
    caption: Held-out accuracy for each window size and threshold.
  chart:
    use: plot
    table: by_setting
    x: categories_mean
    y: accuracy_mean
    x_title: prototypes
    y_title: accuracy
    series: size
    log_x: true
    caption: The same accuracies, against the number of prototypes.

findings:
  best_size: ranking.table[0].size
  best_threshold: ranking.table[0].threshold
  best_accuracy: ranking.table[0].accuracy_mean
  published_accuracy: find(ranking.table, .size == 10 && .threshold == 0.5)?.accuracy_mean
