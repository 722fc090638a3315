extends: ../regions/columns.yaml
name: docs-columns
documents: [../../docs/experiments/regions.md]

params: # as the source prints them
  source_best: 18149.770990
  source_commonest: 4072

metrics:
  commonest: states.states[0].count
