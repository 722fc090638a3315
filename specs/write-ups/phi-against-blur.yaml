extends: ../categorize/phi-against-blur.yaml
name: docs-phi-against-blur
documents: [../../docs/experiments/categorize.md]

findings:
  phi_percent: 100 * phi_similar
  blur_percent: 100 * blur_similar
  plain_percent: 100 * plain_similar
