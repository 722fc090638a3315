# The author's categories: 10×10 windows of the first 100 training images, dark on white. Your own pictures are not inverted.
extends: _data.yaml

params:
  image_size: 64
  images: 100
  size: 10
  threshold: 0.5
  dark_on_white: '${own ? "ordered" : "dark"}'
  as_published: ${!own && dataset == "mnist" && images == 100 && size == 10}

stages:
  first:
    use: select
    images: digits
    take: ${images}
    seed: '${own ? 1 : nil}' # a folder is in the order of its labels
  ordered:                       # as their files were listed: 1, 10, 100, 11, …
    use: select
    images: first
    sort_by: string(index + 1)
  dark:
    use: invert
    images: ordered
  windows:
    use: ngrams
    images: ${dark_on_white}
    height: ${size}
    width: ${size}
    skip_last: true
  learned:
    use: categorize
    images: windows
    threshold: ${threshold}
  prototypes:
    use: sheet
    images: learned.prototypes
    caption: The prototypes, in the order in which their categories began.

metrics:
  categories: learned.count
