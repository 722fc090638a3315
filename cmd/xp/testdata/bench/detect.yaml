# A template of 40 elements, looked for in a cluttered picture of 512×512 at five scales.
xp: 1
name: bench-detect

params:
  dataset: mnist

stages:
  digits:
    use: dataset
    name: ${dataset}
  threes:
    use: select
    images: digits
    where: label == 3
    take: 20
  examples:
    use: resize
    images: threes
    height: 100
    width: 100
  learned:
    use: template
    images: examples
    mode: likelihood
    elements: 40
  object:
    use: select
    images: examples
    take: 1
  others:
    use: select
    images: digits
    take: 100
  clutter:
    use: resize
    images: others
    height: 50
    width: 50
  scene:
    use: scenes
    images: object
    clutter: clutter
    height: 512
    width: 512
    pieces: 60
  timed:
    use: detect
    templates: learned
    images: scene
    scales: [0.7, 0.85, 1, 1.2, 1.4]
    top: 3

metrics:
  best: timed.detections[0].score
