extends: _held-out.yaml
name: categorize-tune
title: Tuning the classifier by search
description: >
  A search proposes the window size, the threshold and the ridge penalty, each time from the held-out accuracies so far.
  The best setting is then scored on a fresh sample, since its own score was picked for being high.

params:
  trials: 25
  preparation: sample            # light on dark, as in classify.yaml
  soft: true
  blend: true

sweep:
  search:
    count: ${trials}
    size: {int: [4, 9]}
    threshold: {uniform: [0.4, 0.62]}
    penalty: {log_uniform: [1e-3, 10]}
  maximize: accuracy

summary:
  top:
    use: rows
    table: ranking
    take: 1
  fresh:
    use: spec
    path: _held-out.yaml
    set: {seed: '${seed + 1}'}
    sweep: {points: top}

findings:
  best_size: top.table[0].size
  best_threshold: top.table[0].threshold
  best_penalty: top.table[0].penalty
  fresh_accuracy: fresh.sweep[0].accuracy
