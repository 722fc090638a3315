extends: ../regions/rows.yaml
name: docs-rows
documents: [../../docs/experiments/regions.md]

params: # as the source prints them
  source_best: 16106.668594
  source_commonest: 2307

metrics:
  commonest: states.states[0].count
