extends: ../active-basis/clustering.yaml
name: docs-clustering
documents: [../../docs/experiments/active-basis.md]
