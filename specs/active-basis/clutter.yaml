xp: 1
name: active-basis-clutter
title: Finding a digit among clutter
description: >-
  A template is learned from 50 training images of one digit. Other images of that digit, from the test set, are then hidden
  at random in scenes that are strewn with pieces of the other digits. A scene counts as a hit when the best box and the true
  one share at least half of their union.

params:
  dataset: mnist
  folder: "" # your own aligned pictures, light on dark, with a subfolder for each label; every other one is held out
  own: ${folder != ""}
  object: '${own ? nil : 3}' # the label to look for; without one, every picture is both object and clutter
  split: test # the settings were chosen with `--set split=train`, on training images that the template had not seen
  mode: likelihood
  elements: 15
  window: 10 # clutter is uneven, so contrast is normalised locally
  shift: 1
  scenes: 100
  pieces: 20

stages:
  digits: &digits
    use: dataset
    name: '${own ? nil : dataset}'
    path: '${own ? folder : nil}'
    height: '${own ? 28 : nil}'
    width: '${own ? 28 : nil}'
  examples:
    use: select
    images: digits
    where: (object == nil || label == object) && index % 2 == 0
    take: 50
    seed: '${own ? 1 : nil}' # a folder is in the order of its labels
  enlarged: &enlarge # the filters are 17×17, too large for 28×28
    use: resize
    images: examples
    height: 60
    width: 60
  learned:
    use: template
    images: enlarged
    mode: ${mode}
    elements: ${elements}
    window: ${window}
    shift: ${shift}
  sketch:
    use: sketches
    templates: learned
    images: enlarged
    neighbors: 5
    caption: The template, and how it deforms to fit the examples that it matches best.

  unseen:
    <<: *digits
    split: '${own ? nil : split}'
  objects:
    use: select
    images: unseen
    where: (object == nil || label == object) && index % 2 == 1
    take: ${scenes}
    seed: '${own ? 1 : nil}'
  large_objects:
    <<: *enlarge
    images: objects
  others:
    use: select
    images: unseen
    where: (object == nil || label != object) && index % 2 == 1
    take: 500
    seed: '${own ? 1 : nil}'
  large_others:
    <<: *enlarge
    images: others
  clutter:
    use: regions
    images: large_others
    height: 17
    width: 17
  hidden:
    use: scenes
    images: large_objects
    clutter: clutter
    height: 150
    width: 150
    pieces: ${pieces}
  found:
    use: detect
    templates: learned
    images: hidden
    show: 8
    caption: The first scenes, each with its best box and the template as it deforms there.

metrics:
  tested: hidden.count
  # Both boxes are 60×60, so they share half of their union when they share two thirds of one.
  hit_rate: >-
    count(found.detections, max(0, 60 - abs(.top - hidden.places[.image].top))
    * max(0, 60 - abs(.left - hidden.places[.image].left)) >= 2400) / tested

sweep:
  grid:
    pieces: [0, 10, 20, 40]

summary:
  rates:
    use: rows
    table: sweep
    columns: [pieces, tested, hit_rate]
    caption: The share of scenes in which the best box is the object's.
