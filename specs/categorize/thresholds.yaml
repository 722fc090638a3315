extends: _published.yaml
name: categorize-thresholds
title: Average-categorize at five thresholds
description: >
  Garry Morrison's published sweep. The 32,400 windows of 100 digits are taken in order, and each joins its most similar
  category, or begins a new one if none reaches the threshold. A low threshold leaves a few broad edges and strokes, and a high one
  many sharp fragments.

stages:
  sources:
    use: sheet
    images: ${dark_on_white}
    columns: 10
    caption: The training images, in the order in which they are read.

metrics:
  patches: windows.count

sweep:
  grid:
    threshold: [0.5, 0.6, 0.65, 0.7, 0.8]

summary:
  counts:
    use: rows
    table: sweep
    columns: [threshold, categories]
  growth:
    use: plot
    table: sweep
    x: threshold
    y: categories
    log_y: true
    caption: The number of categories at each threshold.

expect:
  - if: as_published
    that:
      - patches == 32400
      - {if: threshold == 0.5, that: categories == 18}
      - {if: threshold == 0.6, that: categories == 58}
      - {if: threshold == 0.65, that: categories == 103}
      - {if: threshold == 0.7, that: categories == 205}
      - {if: threshold == 0.8, that: categories == 1238}
