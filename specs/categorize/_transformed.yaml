# Adds the preparations `phi`, with the published settings, `fine_phi`, with smaller and sharper prototypes, and `blur`.
extends: _held-out.yaml

params:
  sigma: 1.5

branches:                        # each runs only where `preparation` needs it
  preparation: [phi, phi_learned, fine_phi, fine_learned, blur]

stages:
  phi_sources:
    use: select
    images: plain
    take: 100
  phi_windows:
    use: ngrams
    images: phi_sources
    height: 10
    width: 10
  phi_learned:
    use: categorize
    images: phi_windows
    threshold: 0.5
  phi:
    use: phi
    images: plain
    prototypes: phi_learned.prototypes
  fine_windows:
    use: ngrams
    images: phi_sources
    height: 5
    width: 5
  fine_learned:
    use: categorize
    images: fine_windows
    threshold: 0.7
  fine_phi:
    use: phi
    images: plain
    prototypes: fine_learned.prototypes
  blur:
    use: blur
    images: plain
    sigma: ${sigma}
