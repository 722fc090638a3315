# Scores the model of another spec on the test images.
xp: 1

params: {model: svm, hp: {}, seed: 1}

stages:
  trained:
    use: spec
    path: _fit.yaml
    set: {model: '${model}', hp: '${hp}', seed: '${seed}'}
    inputs: {data: data}
  test:
    use: command
    files: [evaluate.py]
    inputs: {fitted: trained.fit.model, test: data.test}
    run: python3 evaluate.py "$fitted" "$test"
    outputs: {score: score.json}

metrics:
  accuracy: test.score.accuracy
