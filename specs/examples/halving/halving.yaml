xp: 1
title: Successive halving
description: >
  Sixteen random settings get a short training. The better half goes on to one twice as long, and so on, so that most
  of the time goes to the settings that look best.

params:
  steps: 25                      # of the first round

stages:
  first:
    use: spec
    path: _train.yaml
    set: {steps: '${steps}'}
    sweep:
      random:
        count: 16
        rate: {log_uniform: [1e-4, 0.1]}
        momentum: {uniform: [0, 0.95]}
      minimize: loss
  best_8: {use: rows, table: first.ranking, take: 8}
  second: {use: spec, path: _train.yaml, set: {steps: '${2 * steps}'}, sweep: {points: best_8, minimize: loss}}
  best_4: {use: rows, table: second.ranking, take: 4}
  third: {use: spec, path: _train.yaml, set: {steps: '${4 * steps}'}, sweep: {points: best_4, minimize: loss}}
  best_2: {use: rows, table: third.ranking, take: 2}
  last: {use: spec, path: _train.yaml, set: {steps: '${8 * steps}'}, sweep: {points: best_2, minimize: loss}}
  winner: {use: rows, table: last.ranking, take: 1}

metrics:
  rate: winner.table[0].rate
  momentum: winner.table[0].momentum
  loss: winner.table[0].loss
  first_loss: best_8.table[0].loss
