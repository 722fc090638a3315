# Gives `enlarged`: 200 images of 60×60 pixels.
xp: 1

params:
  dataset: mnist
  folder: "" # your own pictures, in place of the dataset; subfolders are their labels
  own: ${folder != ""}

stages:
  digits:
    use: dataset
    name: '${own ? nil : dataset}'
    path: '${own ? folder : nil}'
    height: '${own ? 60 : nil}'
    width: '${own ? 60 : nil}'
    fit: '${own ? "crop" : nil}'
  sample:
    use: select
    images: digits
    take: 200
    seed: '${own ? 1 : nil}' # a folder is in the order of its labels
  enlarged: # the filters are 17×17, too large for 28×28
    use: resize
    images: sample
    height: 60
    width: 60
