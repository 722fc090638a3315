extends: _windows.yaml
title: All 35 million windows, by their middles

stages:
  timed: {use: select, images: windows, sort_by: 'pixel(3, 3)', save: false}
