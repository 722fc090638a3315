xp: 1
name: active-basis-variants
title: The authors' variants of local learning, on stand-in images
description: >
  The settings of each variant of Experiment 9 of Wu, Si, Gong and Zhu. Their photographs of animal heads, horses and
  cups are not available, so Fashion-MNIST stands in for them, and the numbers of templates here say nothing about
  theirs. To use your own images, add --set folder=PATH; to run one variant, --set variant=horses. The two variants that pool
  their background from natural images run only with --set background=PATH, a folder of photographs.

params:
  folder: "" # your images, all of which are used; subfolders are their labels
  background: "" # a folder of photographs for the pooled variants, which are left out without it
  variant: 9.1-plain

  # Variant 9.1. Where the authors do not give a setting, another variant keeps this one's.
  usual: {
    images: 123, classes: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9], height: 100, width: 100, fit: stretch,
    mode: likelihood, scale: 0.7, window: 0, elements: 40, shift: 2, neighbors: 5, self_weight: 0, pooled: false,
    method: trim, kmeans: false }

  # How each differs. `images` and `classes` choose the stand-ins.
  variants:
    9.1-plain: {}
    9.1-pooled: {pooled: true}
    9.1-local: {height: 150, width: 150, scale: 1, window: 20, shift: 3}
    9.1-self: {height: 150, width: 150, scale: 1, window: 20, shift: 3, self_weight: '${1/3}'}
    # Three kinds of object, 120 pixels long, on a common centre line.
    9.2-plain: {classes: [1, 7, 8], images: 60, height: 120, width: 120, fit: pad, elements: 60}
    9.2-pooled: {classes: [1, 7, 8], images: 60, height: 120, width: 120, fit: pad, elements: 60, pooled: true}
    9.2-local: {classes: [1, 7, 8], images: 60, height: 120, width: 120, fit: pad, elements: 45, window: 20}
    9.4-digits: {images: 200, height: 60, width: 60, mode: correlation, elements: 15} # on MNIST in digits.yaml
    horses: {classes: [5, 7, 9], images: 912, height: 84, width: 105, neighbors: 20, method: sequential}
    horses-local: {classes: [5, 7, 9], images: 912, height: 84, width: 105, neighbors: 20, method: sequential, window: 20}
    example-5: {classes: [0, 3]}
    example-6: {classes: [8], window: 20, neighbors: 10}
    example-7: {classes: [2, 4], window: 20, neighbors: 10}
    early-9.1: {mode: correlation, self_weight: '${1/3}', kmeans: true}
    early-9.1-likelihood: {self_weight: '${1/3}', kmeans: true}
    early-example-2: {images: 200, height: 60, width: 60, mode: correlation, elements: 15, kmeans: true}

  row: ${fromPairs(concat(toPairs(usual), toPairs(variants[variant])))}
  neighbors: ${row.neighbors} # a folder of fewer than 20 images needs a lower number for the horses

stages:
  pictures:
    use: dataset
    name: '${folder == "" ? "fashion-mnist" : nil}'
    path: '${folder == "" ? nil : folder}'
    height: '${folder == "" ? nil : row.height}' # your pictures may differ in size
    width: '${folder == "" ? nil : row.width}'
    fit: '${folder == "" ? nil : row.fit}'
  sample:
    use: select
    images: pictures
    where: folder != "" || label in row.classes
    take: '${folder == "" ? row.images : nil}'
  resized:
    use: resize
    images: sample
    height: ${row.height}
    width: ${row.width}
  photographs:
    use: dataset
    if: row.pooled
    path: ${background}
    height: 600
    width: 800
    fit: crop
  local:
    use: local-templates
    images: resized
    mode: ${row.mode}
    scale: ${row.scale}
    window: ${row.window}
    elements: ${row.elements}
    shift: ${row.shift}
    neighbors: ${neighbors}
    self_weight: ${row.self_weight}
    background: '${row.pooled ? "photographs" : nil}'
  selection:
    use: representatives
    templates: local
    method: ${row.method}
    threshold: 90 # for sequential selection, which stops at 20 templates
  drawings:
    use: sketches
    templates: selection
    images: resized
    rows: 100
    neighbors: 5
    caption: The chosen templates, and each beside its best neighbours and deformed sketches.
  clustered:
    use: cluster-templates
    if: row.kmeans
    images: resized
    templates: selection
  cluster_drawings:
    use: sketches
    templates: clustered
    images: resized
    rows: 100
    neighbors: 5
    caption: The templates after k-means, and each cluster's best members.
  ranking:
    use: sketches
    if: variant == "early-example-2"
    templates: local
    images: resized
    rows: 0
    caption: Every image's template, by score.

metrics:
  images: resized.count
  templates: selection.count
  purity: selection.purity
  clusters: clustered.count
  cluster_purity: clustered.purity

sweep:
  grid:
    variant: [
      9.1-plain, 9.1-pooled, 9.1-local, 9.1-self, 9.2-plain, 9.2-pooled, 9.2-local, 9.4-digits, horses, horses-local,
      example-5, example-6, example-7, early-9.1, early-9.1-likelihood, early-example-2]
  exclude: row.pooled && background == ""

summary:
  overview:
    use: rows
    table: sweep
    columns: [variant, images, templates, purity, clusters, cluster_purity]
    caption: The templates that each variant's settings find on these images.
