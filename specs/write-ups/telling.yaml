extends: ../regions/telling.yaml
name: docs-telling
documents: [../../docs/experiments/telling-pixels.md]

params: # as the source prints them
  source_entropies: {"<13,15>": 2.106715914339, "<14,15>": 2.112306029782, "<15,15>": 2.133257770531, "<22,10>": 2.134076004038, "<20,11>": 2.136893962468}

stages:
  compared:
    use: rows
    table: singles
    compute: {published: 'source_entropies[pixels]'}
