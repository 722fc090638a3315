extends: ../active-basis/digits.yaml
name: docs-templates
documents: [../../docs/experiments/active-basis.md]

params:
  source_templates: 21

metrics:
  purity_percent: 100 * purity
