extends: ../categorize/study.yaml
name: docs-categorize
documents: [../../docs/experiments/categorize.md]

params:
  source_counts: {"0.5": 18, "0.6": 58, "0.65": 103, "0.7": 205, "0.8": 1238}
  source_percent: 94.6

stages:
  counts:
    use: rows
    table: thresholds.sweep
    compute: {published: 'source_counts[string(threshold)]'}
  # A page shows one point of a sweep at a time. These are found in the cache.
  at_50: {use: spec, path: ../categorize/thresholds.yaml, set: {threshold: 0.5}}
  at_60: {use: spec, path: ../categorize/thresholds.yaml, set: {threshold: 0.6}}
  at_65: {use: spec, path: ../categorize/thresholds.yaml, set: {threshold: 0.65}}
  at_70: {use: spec, path: ../categorize/thresholds.yaml, set: {threshold: 0.7}}
  at_80: {use: spec, path: ../categorize/thresholds.yaml, set: {threshold: 0.8}}
  from_100: {use: spec, path: ../categorize/more-images.yaml, set: {images: 100, seed: 1}}
  from_1000: {use: spec, path: ../categorize/more-images.yaml, set: {images: 1000, seed: 1}}

metrics:
  patches: thresholds.sweep[0].patches
  phi_percent: 100 * blur.findings.phi_similar
  blur_percent: 100 * blur.findings.blur_similar
  plain_percent: 100 * blur.findings.plain_similar
  percent: 100 * test_accuracy
  window_percent: 100 * windows.findings.best_accuracy
  published_window_percent: 100 * windows.findings.published_accuracy
  one_layer_percent: 100 * second_layer.findings.one_layer
  two_layers_percent: 100 * second_layer.findings.two_layers
  two_fine_layers_percent: 100 * second_layer.findings.two_layers_fine
