extends: ../categorize/layers.yaml
name: docs-layers
documents: [../../docs/experiments/layers.md]

metrics:
  first_percent: 100 * first_layer
