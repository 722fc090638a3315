# Gives `digits`: one split of a dataset, or all of your own pictures.
xp: 1

params:
  dataset: mnist
  folder: ""                     # your own pictures, in place of the dataset
  own: ${folder != ""}
  image_size: 28                 # your pictures are scaled and cropped to squares of this side

stages:
  digits:
    use: dataset
    name: '${own ? nil : dataset}'
    path: '${own ? folder : nil}'
    height: '${own ? image_size : nil}'
    width: '${own ? image_size : nil}'
    fit: '${own ? "crop" : nil}'
