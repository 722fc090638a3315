# Variant 9.4 of active basis local learning, from pixels to trimmed templates.
xp: 1
name: bench-templates

params:
  dataset: mnist

stages:
  digits:
    use: dataset
    name: ${dataset}
  sample:
    use: select
    images: digits
    take: 200
  timed_resize:
    use: resize
    images: sample
    height: 60
    width: 60
  timed_local:
    use: local-templates
    images: timed_resize
  timed_trim:
    use: representatives
    templates: timed_local

metrics:
  templates: timed_trim.count

expect:
  - dataset != "mnist" || templates == 19
