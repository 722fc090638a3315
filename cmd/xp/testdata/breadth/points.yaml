# A sweep whose points cost almost nothing, so that what is measured is the commands themselves.
params:
  points: 1000
  column: 14

stages:
  clothes: {use: dataset, name: fashion-mnist, split: test}
  few: {use: select, images: clothes, take: 1000}
  pixel: {use: crop, images: few, top: 14, left: '${column}', height: 1, width: 1}
  sample: {use: select, images: pixel, take: 20, seed: '${seed}'}
  average: {use: mean, images: sample}

metrics:
  grey: average.images.pixel(0, 1, 1)

sweep:
  grid:
    seed: ${1..points}

summary:
  chart: {use: plot, table: sweep, kind: scatter, x: seed, y: grey}

publish:
  chart.pdf: chart
  points.csv: sweep
