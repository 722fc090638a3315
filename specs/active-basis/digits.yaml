extends: _sample.yaml
name: active-basis-digits
title: Local representative templates of handwritten digits
description: >
  Experiment 9.4 of Wu, Si, Gong and Zhu. Each of 200 digits seeds an active basis template of 15 strokes, which is
  learned again from the five images that it matches best. Templates that share a neighbour with a better one are then
  trimmed away. The labels are used only to judge the result. The authors report 21 templates on 200 images that they
  do not name; the first 200 of MNIST give 19.

params:
  skip: 0 # 200, 400, 600 and 800 give 20, 20, 20 and 21 templates

stages:
  sample:
    skip: ${skip}
  local:
    use: local-templates
    images: enlarged
    mode: correlation
    scale: 0.7
    orientations: 15
    elements: 15
    shift: 2
    turn: 1
    neighbors: 5
    iterations: 3
  trimmed:
    use: representatives
    templates: local
    method: trim
    caption: The templates that share no neighbour with a better one. Seeds and neighbours are positions among the 200 images.
  representatives:
    use: sketches
    templates: trimmed
    images: enlarged
    rows: 200
    caption: The representative templates, and each beside its five neighbours and the sketch that it deforms into to fit them.
  all:
    use: sketches
    templates: local
    images: enlarged
    rows: 0
    caption: All 200 templates, by the total score of their neighbours. Many seeds arrive at the same template.

metrics:
  templates: trimmed.count
  purity: trimmed.purity
  best_seed: trimmed.chosen[0].seed
  best_total: trimmed.chosen[0].total

expect: # from an independent implementation, since the authors' images are not known
  - if: not own && dataset == "mnist" && skip == 0
    that:
      - templates == 19
      - near(purity, 92 / 95, 1e-9)
      - best_seed == 53 && near(best_total, 71.84902, 1e-4)
