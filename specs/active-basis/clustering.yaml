extends: _sample.yaml
name: active-basis-clustering
title: Clustering digits from local templates, or from random starts
description: >
  Wu, Si, Gong and Zhu first started their mixtures of active basis templates from local representative templates, and
  came to prefer random starts. Here each seed draws 200 digits, which k-means and EM cluster from the trimmed local
  templates, from one random start, and from the best scoring of five. Purity is the share of images that have their
  cluster's commonest label. It rises with the number of clusters, so random starts get 20, about as many as trimming leaves.

params:
  seed: 1
  method: kmeans
  mode: '${method == "em" ? "likelihood" : "correlation"}'
  clusters: 20
  starts: 5
  iterations: 4

stages:
  sample:
    seed: ${seed}
  templates:
    use: local-templates
    images: enlarged
    mode: ${mode}
  trimmed:
    use: representatives
    templates: templates
  from_local:
    use: cluster-templates
    images: enlarged
    templates: trimmed
    method: ${method}
    iterations: ${iterations}
  from_random: &random
    use: cluster-templates
    images: enlarged
    clusters: ${clusters}
    seed: ${seed}
    method: ${method}
    iterations: ${iterations}
    mode: ${mode}
  from_restarts:
    <<: *random
    starts: ${starts}
  local_clusters:
    use: sketches
    if: seed == 1
    templates: from_local
    images: enlarged
    caption: Clusters that started from local templates, each beside its best members.
  random_clusters:
    use: sketches
    if: seed == 1
    templates: from_restarts
    images: enlarged
    caption: Clusters from the best of the random starts, each beside its best members.

metrics:
  local: from_local.purity
  random: from_random.purity
  restarts: from_restarts.purity
  lead: from_local.purity - from_restarts.purity
  score_lead: (from_local.score - from_restarts.score) / enlarged.count
  local_count: from_local.count
  restarts_count: from_restarts.count

sweep:
  grid:
    method: [kmeans, em]
    seed: ${1..5}

summary:
  spread:
    use: summarize
    table: sweep
    by: [method]
    columns: [local, random, restarts, lead, score_lead, local_count, restarts_count]
  purity:
    use: rows
    table: spread
    columns: [method, n, local_mean, random_mean, restarts_mean, lead_mean, lead_ci95, local_count_mean, restarts_count_mean]
    caption: Mean purity by start. The lead is that of local templates over the best random start on the same images, with half its 95% interval.
  chart:
    use: plot
    table: sweep
    kind: bar
    x: method
    y: [local, random, restarts]
    band: ci95
    y_title: purity
    y_max: 1
    caption: Purity from local templates, from one random start and from the best of several, with 95% intervals over the seeds.

findings:
  kmeans_local: find(spread.table, .method == "kmeans")?.local_mean
  kmeans_random: find(spread.table, .method == "kmeans")?.random_mean
  kmeans_restarts: find(spread.table, .method == "kmeans")?.restarts_mean
  kmeans_lead: find(spread.table, .method == "kmeans")?.lead_mean
  em_local: find(spread.table, .method == "em")?.local_mean
  em_random: find(spread.table, .method == "em")?.random_mean
  em_restarts: find(spread.table, .method == "em")?.restarts_mean
  em_lead: find(spread.table, .method == "em")?.lead_mean
