extends: ../active-basis/clutter.yaml
name: docs-clutter
documents: [../../docs/experiments/clutter.md]
