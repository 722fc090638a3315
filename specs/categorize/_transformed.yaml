# Adds the preparations `phi`, with the published settings, `fine_phi`, with smaller and sharper prototypes, and `blur`.
extends: _held-out.yaml

params:
  sigma: 1.5
  phi_images: 100                # how many training images the prototypes of phi come from
  prepared: '${preparation in ["phi", "fine_phi"] ? preparation + ".redrawn.images" : preparation}'

branches:                        # each runs only where `preparation` needs it
  preparation: [phi, fine_phi, blur]

stages:
  phi_sources:
    use: select
    images: plain
    where: '!own || (index + seed) % 5 != 0'
    take: ${phi_images}
    seed: '${own ? 1 : nil}'
  phi: &transform
    use: spec
    path: _phi.yaml
    inputs: {sources: phi_sources, originals: plain}
    set: {size: 10, threshold: 0.5, check_background: '${!own}'}
  fine_phi:
    <<: *transform
    set: {size: 5, threshold: 0.7, check_background: '${!own}'}
  blur:
    use: blur
    images: plain
    sigma: ${sigma}
