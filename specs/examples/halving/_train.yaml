# One training. It also runs alone: xp run _train.yaml --set rate=0.02
xp: 1

params: {rate: 0.01, momentum: 0.5, steps: 25}

stages:
  train:
    use: command
    files: [train.py]
    run: python3 train.py $rate $momentum $steps
    outputs: {result: result.json}

metrics:
  loss: train.result.loss
