extends: symmetries-8.yaml
title: All 362,880 permutations of 6.76 million windows, at sixteen levels

params:
  levels: 16
