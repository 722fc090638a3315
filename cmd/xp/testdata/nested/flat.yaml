extends: _fit.yaml
sweep:
  grid: {setting: '${1..100}', fold: '${1..5}', seed: '${1..3}'}
findings: {total: 'sum(map(sweep, .loss))'}
