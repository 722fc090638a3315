extends: ../categorize/phi.yaml
name: docs-phi
documents: [../../docs/experiments/categorize.md]
