extends: ../density/priors.yaml
name: docs-priors
documents: [../../docs/experiments/density.md]

metrics:
  blank_percent: 100 * blank_share
