# Every stage, on inputs that none was tuned to. Those whose names begin with "timed" are measured at scale 1 and 10.
params:
  scale: 1
  files: . # where the benchmark has put its CSV and its pictures

stages:
  clothes: {use: dataset, name: fashion-mnist}
  timed_csv: {use: dataset, path: '${files}/images.csv'}
  timed_png: {use: dataset, path: '${files}/pictures'}

  # 6,000 images of 28×28, and 100 of 200×200
  many: {use: select, images: clothes, take: '${6000 * scale}'}
  some: {use: select, images: clothes, take: '${500 * scale}'}
  few: {use: select, images: clothes, take: '${100 * scale}'}
  timed_select: {use: select, images: many, where: 'label != 3 && pixel(14, 14) > 9', sort_by: 'pixel(9, 9)'}
  timed_regions: {use: regions, images: many, height: 7, width: 13, seed: 5}
  timed_crop: {use: crop, images: many, top: 3, left: 4, height: 21, width: 19}
  timed_bucket: {use: bucket, images: many, levels: 5}
  timed_shuffle: {use: shuffle, images: many}
  timed_mean: {use: mean, images: many, by_label: true}
  timed_invert: {use: invert, images: many}
  timed_ngrams: {use: ngrams, images: many, height: 3, width: 4}
  timed_resize: {use: resize, images: few, height: 200, width: 200}
  timed_blur: {use: blur, images: timed_resize, sigma: 3}
  timed_edges: {use: edges, images: timed_resize, sigma: 2, gain: 4}
  timed_sheet: {use: sheet, images: few}

  # 7×13 regions at 3 and at 256 levels
  three: {use: bucket, images: timed_regions, levels: 3}
  three_noise: {use: shuffle, images: three}
  grey_noise: {use: shuffle, images: timed_regions}
  timed_tuples: {use: tuples, images: three, shuffled: three_noise, rounds: 3}
  timed_tuples_256: {use: tuples, images: timed_regions, shuffled: grey_noise, max_volume: '${256^3}'}
  timed_states: {use: states, images: three, tuples: timed_tuples}
  timed_tuple_figures: {use: tuple-figures, images: three, tuples: timed_tuples}

  # 6×9 windows
  few_dark: {use: invert, images: few}
  some_dark: {use: invert, images: some}
  windows: {use: ngrams, images: few_dark, height: 6, width: 9}
  timed_categorize: {use: categorize, images: windows, threshold: 0.75}
  first: {use: select, images: windows, take: 20000}
  prototypes: {use: categorize, images: first, threshold: 0.75}
  timed_phi: {use: phi, images: some_dark, prototypes: prototypes, check_background: false}
  timed_encode: {use: encode, images: some_dark, prototypes: prototypes, grid: 2}
  timed_classify: {use: classify, train: many, test: some, method: ridge}

  # 2×4 windows at 3 levels
  some_three: {use: bucket, images: some, levels: 3}
  small: {use: ngrams, images: some_three, height: 2, width: 4}
  timed_patterns: {use: patterns, images: small, keep: 100}
  timed_permute: {use: permute, images: small, order: [8, 7, 6, 5, 4, 3, 2, 1]}
  timed_symmetries: {use: symmetries, images: small}
  timed_shifts: {use: shifts, images: timed_bucket, height: 2, width: 2}

  patches: {use: regions, images: many, height: 4, width: 7}
  timed_density: {use: density, images: patches, prior: laplace}

  # 30 images of 50×70
  thirty: {use: select, images: clothes, take: '${30 * scale}'}
  wide: {use: resize, images: thirty, height: 50, width: 70}
  timed_local_templates: {use: local-templates, images: wide, mode: likelihood, elements: 20}
  timed_representatives: {use: representatives, templates: timed_local_templates}
  timed_cluster_templates: {use: cluster-templates, images: wide, clusters: 4, method: em}
  timed_sketches: {use: sketches, templates: timed_local_templates, images: wide}

  # 50,000 rows
  timed_command:
    use: command
    run: seq "$rows" | awk 'BEGIN {print "x,kind,y"} {print $1 % 500 "," $1 % 7 "," sin($1)}' >table.csv
    env: {rows: '${50000 * scale}'}
    outputs: {table: table.csv}
    save: false
  timed_rows: {use: rows, table: timed_command, where: y > 0, sort_by: -y, save: false}
  timed_summarize: {use: summarize, table: timed_command, by: [x, kind]}
  timed_plot: {use: plot, table: timed_command, x: x, y: y, series: kind}
