extends: _by-pixels.yaml
name: categorize-phi-against-blur
title: Is the phi-transform better than a blur?
description: >
  Images are left as they are, phi-transformed, blurred or edge-enhanced, and then classified by their pixels, with a vote of
  the five most similar and with ridge regression. `phi` has the published settings, 10×10 windows at a threshold of 0.5, and
  `fine_phi` has 5×5 windows at 0.7.

params:
  gain: 3

stages:
  edges:
    use: edges
    images: plain
    sigma: ${sigma}
    gain: ${gain}

sweep:
  grid:
    preparation: [plain, phi, fine_phi, blur, edges]
    method: [similar, ridge]
    seed: ${1..4}

summary:
  by_preparation:
    use: summarize
    table: sweep
    by: [method, preparation]
    columns: [accuracy]
  ranking:
    use: rows
    table: by_preparation
    sort_by: [method, -accuracy_mean]
    columns: [method, preparation, accuracy_mean, accuracy_sd]
  chart:
    use: plot
    table: sweep
    kind: scatter
    x: preparation
    y: accuracy
    series: method
    caption: Held-out accuracy, with a dot for each of four samples.

findings:
  best_for_similar: find(ranking.table, .method == "similar")?.preparation
  best_for_ridge: find(ranking.table, .method == "ridge")?.preparation
  plain_similar: find(ranking.table, .method == "similar" && .preparation == "plain")?.accuracy_mean
  phi_similar: find(ranking.table, .method == "similar" && .preparation == "phi")?.accuracy_mean
  fine_phi_similar: find(ranking.table, .method == "similar" && .preparation == "fine_phi")?.accuracy_mean
  blur_similar: find(ranking.table, .method == "similar" && .preparation == "blur")?.accuracy_mean
  edges_similar: find(ranking.table, .method == "similar" && .preparation == "edges")?.accuracy_mean
  plain_ridge: find(ranking.table, .method == "ridge" && .preparation == "plain")?.accuracy_mean
  phi_ridge: find(ranking.table, .method == "ridge" && .preparation == "phi")?.accuracy_mean
  fine_phi_ridge: find(ranking.table, .method == "ridge" && .preparation == "fine_phi")?.accuracy_mean
  blur_ridge: find(ranking.table, .method == "ridge" && .preparation == "blur")?.accuracy_mean
  edges_ridge: find(ranking.table, .method == "ridge" && .preparation == "edges")?.accuracy_mean
