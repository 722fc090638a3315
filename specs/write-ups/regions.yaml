extends: ../regions/study.yaml
name: docs-regions
documents: [../../docs/experiments/regions.md]

params: # as the source prints them
  source_best: {square: 22011.411512, centred: 23993.186264, rows: 16106.668594, columns: 18149.770990}
  source_commonest: {square: 3692, centred: 2830, rows: 2307, columns: 4072}

stages:
  winners:
    use: rows
    table: square.search.tuples
    where: rank == 1

metrics:
  source_best_square: source_best.square
  source_commonest_square: source_commonest.square
  commonest_square: square.states.states[0].count
  source_best_centred: source_best.centred
  source_commonest_centred: source_commonest.centred
  commonest_centred: centred.states.states[0].count
  source_best_rows: source_best.rows
  source_commonest_rows: source_commonest.rows
  commonest_rows: rows.states.states[0].count
  source_best_columns: source_best.columns
  source_commonest_columns: source_commonest.columns
  commonest_columns: columns.states.states[0].count

publish: # the README shows this one too
  ../../docs/experiments/figures/docs-square-figures-rounds.png: square.figures.figure[rounds]
