extends: ../active-basis/digits.yaml
name: docs-templates
documents: [../../docs/experiments/active-basis.md]

params:
  source_templates: 21

stages:
  representatives:
    rows: 6

metrics:
  purity_percent: 100 * purity
