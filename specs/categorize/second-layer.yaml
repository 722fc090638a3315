extends: _transformed.yaml
name: categorize-second-layer
title: Does a second layer help?
description: >
  A second layer categorizes the windows of phi-transformed images, and describes images by those prototypes. It is compared
  with one layer, on the plain images. `phi` has the published settings, 10×10 windows at a threshold of 0.5, and `fine_phi` has
  5×5 windows at 0.7.

stages:
  prototypes:
    use: sheet
    images: learned.prototypes
    take: 100
    caption: The first prototypes of the last layer.

# Smoother images need a higher threshold to give as many prototypes.
sweep:
  points:
    - {preparation: plain, threshold: 0.6}
    - {preparation: plain, threshold: 0.68}
    - {preparation: plain, threshold: 0.75}
    - {preparation: phi, threshold: 0.83}
    - {preparation: phi, threshold: 0.86}
    - {preparation: phi, threshold: 0.89}
    - {preparation: fine_phi, threshold: 0.68}
    - {preparation: fine_phi, threshold: 0.75}
    - {preparation: fine_phi, threshold: 0.81}

summary:
  by_setting:                    # so that `--set seed=[1,2,3]` compares means
    use: summarize
    table: sweep
    by: [preparation, threshold]
    columns: [accuracy, categories]
  ranking:
    use: rows
    table: by_setting
    sort_by: -accuracy_mean
    columns: [preparation, threshold, categories_mean, accuracy_mean]
  chart:
    use: plot
    table: by_setting
    x: categories_mean
    y: accuracy_mean
    series: preparation
    log_x: true
    x_title: prototypes in the last layer
    y_title: accuracy
    caption: Held-out accuracy with one layer (plain) and with two (phi, fine_phi).

findings:
  one_layer: find(ranking.table, .preparation == "plain")?.accuracy_mean
  two_layers: find(ranking.table, .preparation == "phi")?.accuracy_mean
  two_layers_fine: find(ranking.table, .preparation == "fine_phi")?.accuracy_mean
  second_layer_gain: max(two_layers, two_layers_fine) - one_layer
