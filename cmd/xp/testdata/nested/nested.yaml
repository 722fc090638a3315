stages:
  cv:
    use: spec
    path: _fit.yaml
    set: {setting: '${setting}'}
    sweep:
      grid: {fold: '${1..5}', seed: '${1..3}'}
metrics: {loss: 'sum(map(cv.sweep, .loss))'}
sweep:
  grid: {setting: '${1..100}'}
findings: {total: 'sum(map(sweep, .loss))'}
