extends: ../regions/centred.yaml
name: docs-centred
documents: [../../docs/experiments/regions.md]

params: # as the source prints them
  source_best: 23993.186264
  source_commonest: 2830

metrics:
  commonest: states.states[0].count
