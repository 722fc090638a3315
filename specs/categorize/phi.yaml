extends: _published.yaml
name: categorize-phi
title: The phi-transform of 100 test digits
description: >
  Garry Morrison's published transform. Each window of an image is replaced by the most similar of 18 prototypes, and the
  overlapping copies are added up. A Gaussian blur and edge enhancement stand beside it for comparison.

params:
  threshold: '${own ? 0.7 : 0.5}' # windows of photographs are more alike
  originals: '${own ? "unseen" : "inverted"}'
  sigma: 1.5
  gain: 3
  expected_row: [252, 250, 249, 248, 247, 246, 244, 240, 235, 225, 221, 215, 207, 200,
                  185, 148, 79, 17, 30, 99, 175, 220, 238, 246, 251, 253, 253, 255]

stages:
  test_data:                     # with a folder, the same pictures again
    use: spec
    path: _data.yaml
    set:
      dataset: ${dataset}
      folder: ${folder}
      image_size: ${image_size}
      digits.split: '${own ? nil : "test"}'
  unseen:
    use: select
    images: test_data.digits.images
    take: 100
    seed: '${own ? 2 : nil}' # a folder is in the order of its labels
  inverted:
    use: invert
    images: unseen
  transformed:
    use: phi
    images: ${originals}
    prototypes: learned.prototypes
    skip_last: true
    check_background: ${!own}
    save: true
  blurred:
    use: blur
    images: ${originals}
    sigma: ${sigma}
  enhanced:
    use: edges
    images: ${originals}
    sigma: ${sigma}
    gain: ${gain}
  before:
    use: sheet
    images: ${originals}
    columns: 10
    caption: The first 100 images to transform.
  after:
    use: sheet
    images: transformed
    columns: 10
    caption: Their phi-transforms.
  comparison:
    use: sheet
    rows:
      original: ${originals}
      phi: transformed
      blur: blurred
      edges: enhanced
    take: 12
    caption: The phi-transform, beside a Gaussian blur and edge enhancement.

metrics:
  # How far row 15 of the first image is from its known values, in grey levels.
  row_error: 'own ? nil : max(map(1..28, abs(transformed.images.pixel(0, 15, #) - expected_row[# - 1])))'

expect:
  - if: as_published && threshold == 0.5
    that:
      - categories == 18
      - row_error <= 1
