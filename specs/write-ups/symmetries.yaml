extends: ../symmetry/square.yaml
name: docs-symmetries
documents: [../../docs/experiments/symmetry.md]

metrics:
  millions: window_count / 1e6
