extends: ../categorize/classify.yaml
name: docs-classify
documents: [../../docs/experiments/categorize.md]

params:
  source_percent: 94.6

metrics:
  percent: 100 * accuracy
