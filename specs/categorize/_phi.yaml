# Learns prototypes from `sources`, and redraws `originals` with them. The spec that uses this supplies both as `inputs`.
xp: 1

params:
  size: 10
  threshold: 0.5
  check_background: true

stages:
  windows:
    use: ngrams
    images: sources
    height: ${size}
    width: ${size}
  learned:
    use: categorize
    images: windows
    threshold: ${threshold}
  redrawn:
    use: phi
    images: originals
    prototypes: learned.prototypes
    check_background: ${check_background}
