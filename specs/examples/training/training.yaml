xp: 1
name: training
title: Choosing a learning rate for a program of your own
description: >
  A Python script trains a small network at four learning rates, with five seeds each. The rate with the lowest mean loss on
  held-out points then trains a final network for longer. The script needs Python 3 and no libraries.

params:
  rate: 0.1
  seed: 1
  epochs: 20

stages:
  train:
    use: command
    run: python3 train.py --rate "$rate" --seed "$seed" --epochs "$epochs"
    files: [train.py]
    outputs:
      curve: curve.csv       # a table
      score: score.json      # read by the metrics below

metrics:
  loss: train.score.loss
  accuracy: train.score.accuracy

sweep:
  grid:
    rate: [0.004, 0.02, 0.1, 0.5]
    seed: ${1..5}

summary:
  curves:
    use: plot
    table: train.curve       # every point's curve, with its rate and seed as columns
    x: epoch
    y: loss
    series: rate
    y_title: held-out loss
    caption: The mean learning curve of each rate, with a band of one standard deviation over five seeds.
  by_rate:
    use: summarize
    table: sweep
    by: [rate]
    columns: [loss, accuracy]
    caption: The final loss and accuracy over five seeds.
  best:
    use: rows
    table: by_rate
    sort_by: loss_mean
    take: 1
    caption: The rate with the lowest mean loss.
  final:
    use: command
    run: python3 train.py --rate "$best_rate" --seed 0 --epochs 60
    env:
      best_rate: ${best.table[0].rate}
    files: [train.py]
    outputs:
      score: score.json
      weights: weights.json

findings:
  best_rate: best.table[0].rate
  best_loss: best.table[0].loss_mean
  final_accuracy: final.score.accuracy

expect:
  - final_accuracy > 0.9
