extends: _base.yaml
name: square-symmetries
title: The symmetries of the square, learned from digits
description: >
  All 362,880 permutations of a 3×3 window are ranked by how little they change the frequencies of its patterns, over all windows.
  In MNIST's 6.76 million, the best eight are the square's flips and turns, and a clear gap follows them. Translation is measured
  the same way: there it holds near the middle of the image, and fails towards the blank margins.

params:
  images: 10000
  side: 3
  image_size: 256
  as_shipped: ${!own && dataset == "mnist" && threshold == 100 && images == 10000 && side == 3}

stages:
  sample:
    use: select
    images: digits
    take: ${images}
    seed: '${own ? 1 : nil}' # a folder is in the order of its labels
  binary:
    use: bucket
    images: sample
    above: ${threshold}
  windows:
    use: ngrams
    images: binary
    height: ${side}
    width: ${side}
  common:
    use: patterns
    images: windows
    keep: 48
    caption: The commonest patterns are blank, full, or an edge at some angle.
  ranking:
    use: symmetries
    images: windows
    keep: 24
    caption: What the best permutations do to a patch of colours. The first eight keep it smooth, and the others tear it.
  gap:
    use: plot
    kind: bar
    table: ranking.symmetries
    x: rank
    y: divergence
    y_title: divergence (bits)
    caption: The divergence by rank. A gap after the eighth sets the symmetries of the square apart.
  translation:
    use: shifts
    images: binary
    height: ${side}
    width: ${side}
    radius: 12
    caption: How the patterns at each place differ from those in the middle of the image.
  reach:
    use: plot
    kind: scatter
    table: translation.shifts
    x: distance
    y: divergence
    x_title: distance from the middle (pixels)
    y_title: divergence (bits)
    caption: The same divergences by distance.

metrics:
  window_count: windows.count
  named_in_top_eight: count(ranking.symmetries[:8], .name != "")
  half_turn: find(ranking.symmetries, .name == "rotate 180")?.divergence
  eighth: get(ranking.symmetries, 7)?.divergence
  ninth: get(ranking.symmetries, 8)?.divergence
  noise: ranking.noise
  worst_one_pixel_shift: max(map(filter(translation.shifts, .distance == 1), .divergence))

expect:
  - if: not own
    that:
      - named_in_top_eight == 8
      - ninth > 1.5 * eighth
  - if: as_shipped
    that:
      - near(half_turn, 0.000196416, 1e-9) && noise < half_turn
      - near(eighth, 0.021454055, 1e-9) && near(ninth, 0.060536977, 1e-9)
