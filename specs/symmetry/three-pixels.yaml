extends: _base.yaml
name: three-pixels
title: Which rearrangement of three pixels is real?
description: >
  Three pixels, one above another, are cut from the same place in 99 digits. Turned upside down, their patterns are about as
  frequent as before. With the top two swapped they are not, so the data itself tells a real transformation from an unlikely one.
  This is the experiment of the R notebook "Convolution", with a divergence in place of the eye.

params:
  top: 14
  column: 13
  as_published: ${!own && dataset == "mnist" && threshold == 100 && top == 14 && column == 13}

stages:
  sample:                    # the notebook's CSV reader took image 0 for a header
    use: select
    images: digits
    skip: '${own ? 0 : 1}'
    take: 99
    seed: '${own ? 1 : nil}' # a folder is in the order of its labels
  binary:
    use: bucket
    images: sample
    above: ${threshold}
  patches:
    use: crop
    images: binary
    top: ${top}
    left: ${column}
    height: 3
    width: 1
  flipped:
    use: permute
    images: patches
    order: [3, 2, 1]
  swapped:
    use: permute
    images: patches
    order: [2, 1, 3]
  ranking:
    use: symmetries
    images: patches
    despite_noise: true      # the metrics give the noise beside the divergences
    caption: All six orders of three pixels, the closest to the original frequencies first.

  counts: {use: patterns, images: patches, unseen: true, caption: The share of each pattern in the patches as they are.}
  flipped_counts: {use: patterns, images: flipped, unseen: true, caption: The shares upside down.}
  swapped_counts: {use: patterns, images: swapped, unseen: true, caption: The shares with the top two pixels swapped.}

  marked:
    use: sheet
    images: binary
    take: 6
    mark: ${[[top, column], [top + 1, column], [top + 2, column]]}
    caption: The first six digits, with the three measured pixels marked.
  as_they_are:
    use: sheet
    images: patches
    title: As they are
    group_by: pattern
    columns: 42
    caption: Every digit's patch, grouped by pattern.
  upside_down:
    use: sheet
    images: flipped
    title: Upside down
    group_by: pattern
    columns: 42
    caption: Upside down, the groups keep nearly the same sizes.
  unlikely:
    use: sheet
    images: swapped
    title: Top two swapped
    group_by: pattern
    columns: 42
    caption: With the top two pixels swapped, patterns that hardly occur become common.
  frequencies:
    use: plot
    kind: bar
    table:
      as they are: counts.patterns
      upside down: flipped_counts.patterns
      top two swapped: swapped_counts.patterns
    x: pattern
    y: count
    x_title: pattern, read downwards
    caption: The three sets of frequencies side by side.

metrics:
  flipped_divergence: find(ranking.symmetries, .permutation == "3 2 1").divergence
  swapped_divergence: find(ranking.symmetries, .permutation == "2 1 3").divergence
  noise: ranking.noise
  frequencies_seen: join(map(sortBy(counts.patterns, .pattern), string(.count)), " ")

expect:
  - if: as_published
    that:
      - frequencies_seen == "42 6 0 12 8 1 12 18"
      - near(flipped_divergence, 0.002088950, 1e-9)
      - near(swapped_divergence, 0.160745795, 1e-9)
      - flipped_divergence < noise && noise < swapped_divergence
