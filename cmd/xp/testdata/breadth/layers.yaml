# `apply` with each kind of model, and the stages that take its features. Those whose names begin with "timed" are
# measured at scale 1 and 10. The models are the same at both.
params:
  scale: 1

stages:
  clothes: {use: dataset, name: fashion-mnist}
  known: {use: select, images: clothes, take: 2000}
  many: {use: select, images: clothes, take: '${6000 * scale}'}
  some: {use: select, images: clothes, take: '${500 * scale}'}

  known_three: {use: bucket, images: known, levels: 3}
  many_three: {use: bucket, images: many, levels: 3}
  tuples: {use: tuples, images: known_three, target: label, max_volume: 81, rounds: 8}
  known_states: {use: apply, model: tuples, images: known_three}
  timed_apply_tuples: {use: apply, model: tuples, images: many_three}
  timed_apply_one_hot: {use: apply, model: tuples, images: many_three, one_hot: true}
  timed_ridge_states: {use: classify, train: timed_apply_tuples, test: known_states, method: ridge, save: false}
  timed_vote_states: {use: classify, train: timed_apply_tuples, test: known_states, save: false}

  known_patches: {use: regions, images: known, height: 4, width: 7}
  patches: {use: regions, images: many, height: 4, width: 7, per_image: 10}
  density: {use: density, images: known_patches, prior: laplace}
  known_codes: {use: apply, model: density, images: known_patches}
  timed_apply_density: {use: apply, model: density, images: patches}
  timed_ridge_codes: {use: classify, train: timed_apply_density, test: known_codes, method: ridge, save: false}
  timed_categorize_codes: {use: categorize, images: timed_apply_density, threshold: 0.4}

  thirty: {use: select, images: clothes, take: 30}
  wide: {use: resize, images: thirty, height: 50, width: 70}
  some_wide: {use: resize, images: some, height: 50, width: 70}
  templates: {use: local-templates, images: wide, mode: likelihood, elements: 20}
  timed_apply_templates: {use: apply, model: templates, images: some_wide}

  windows: {use: ngrams, images: thirty, height: 5, width: 7}
  prototypes: {use: categorize, images: windows, threshold: 0.6}
  known_features: {use: apply, model: prototypes, images: known, grid: 2, soft: true}
  timed_apply_prototypes: {use: apply, model: prototypes, images: some, grid: 2, soft: true}
  timed_vote_features: {use: classify, train: known_features, test: timed_apply_prototypes, save: false}
  timed_categorize_features: {use: categorize, images: timed_apply_prototypes, threshold: 0.6}
  second: {use: categorize, images: known_features, threshold: 0.6}
  timed_apply_second: {use: apply, model: second, images: timed_apply_prototypes, soft: true}
