# Adds the preparations `phi`, with the published settings, `fine_phi`, with smaller and sharper prototypes, and `blur`.
extends: _held-out.yaml

params:
  sigma: 1.5
  phi_images: 100                # how many training images the prototypes of phi come from

branches:                        # each runs only where `preparation` needs it
  preparation: [phi, phi_learned, fine_phi, fine_learned, blur]

stages:
  phi_sources:
    use: select
    images: plain
    where: '!own || (index + seed) % 5 != 0'
    take: ${phi_images}
    seed: '${own ? 1 : nil}'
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
    check_background: ${!own}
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
    check_background: ${!own}
  blur:
    use: blur
    images: plain
    sigma: ${sigma}
