extends: ../symmetry/study.yaml
name: docs-symmetry
documents: [../../docs/experiments/symmetry.md]

metrics:
  millions: square.metrics.window_count / 1e6
