extends: ../regions/square.yaml
name: docs-square
documents: [../../docs/experiments/regions.md]

params: # as the source prints them
  source_best: 22011.411512
  source_pair: 1740.064817
  source_commonest: 3692

stages:
  winners:
    use: rows
    table: search
    where: rank == 1

metrics:
  commonest: states.states[0].count
  searched: sample.count
