extends: ../symmetry/three-pixels.yaml
name: docs-three-pixels
documents: [../../docs/experiments/symmetry.md]

params:
  source_frequencies: 42 6 0 12 8 1 12 18
