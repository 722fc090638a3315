extends: tuples.yaml
title: One round of the tuple search in 60,000 regions of 10×10

params:
  every: 1
  rounds: 1
