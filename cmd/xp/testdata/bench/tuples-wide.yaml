extends: tuples.yaml
title: One round of the tuple search in 7,500 whole images

params:
  size: 28
  rounds: 1
