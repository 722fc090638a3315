extends: ../active-basis/study.yaml
name: docs-active-basis
documents: [../../docs/experiments/active-basis.md]

params:
  source_templates: 21

metrics:
  purity_percent: 100 * purity
