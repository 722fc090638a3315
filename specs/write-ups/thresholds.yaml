extends: ../categorize/thresholds.yaml
name: docs-thresholds
documents: [../../docs/experiments/categorize.md]

params:
  source_counts: {"0.5": 18, "0.6": 58, "0.65": 103, "0.7": 205, "0.8": 1238}

metrics:
  source_categories: source_counts[string(threshold)]
