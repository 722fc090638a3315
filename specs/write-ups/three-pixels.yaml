extends: ../symmetry/three-pixels.yaml
name: docs-three-pixels
documents: [../../docs/experiments/symmetry.md]
