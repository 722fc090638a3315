# The author's categories: 10×10 windows of the first 100 training images, dark on white.
xp: 1

params:
  dataset: mnist
  folder: "" # your own pictures, in place of the dataset; they are not inverted
  own: ${folder != ""}
  image_size: 64 # your pictures are scaled and cropped to squares of this side
  images: 100
  size: 10
  threshold: 0.5
  dark_on_white: '${own ? "ordered" : "dark"}'
  as_published: ${!own && dataset == "mnist" && images == 100 && size == 10}

stages:
  digits:
    use: dataset
    name: '${own ? nil : dataset}'
    path: '${own ? folder : nil}'
    height: '${own ? image_size : nil}'
    width: '${own ? image_size : nil}'
    fit: '${own ? "crop" : nil}'
  first:
    use: select
    images: digits
    take: ${images}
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
