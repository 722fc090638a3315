extends: tuples.yaml
title: Nine rounds of the tuple search in 7,500 regions of 10×10, at four levels

params:
  levels: 4
