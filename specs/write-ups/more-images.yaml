extends: ../categorize/more-images.yaml
name: docs-more-images
documents: [../../docs/experiments/categorize.md]
