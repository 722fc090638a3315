extends: _windows.yaml
title: 35 million windows, shuffled

stages:
  timed: {use: shuffle, images: windows, save: false}
