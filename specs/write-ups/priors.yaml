extends: ../density/priors.yaml
name: docs-priors
documents: [../../docs/experiments/density.md]
