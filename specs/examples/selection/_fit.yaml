# Fits one model to the stage `data`, which whoever uses this spec supplies.
xp: 1

params:
  model: svm
  hp: {}
  folds: 3
  fold: 0                        # the one that is held out, from 1; with 0 the model learns from all
  seed: 1

stages:
  fit:
    use: command
    files: [fit.py]
    inputs: {train: data.train}
    run: python3 fit.py "$train" $model "$hp" $fold $folds $seed
    outputs: {model: model.pkl, score: score.json}

metrics:
  accuracy: fit.score.accuracy
