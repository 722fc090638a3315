extends: _windows.yaml
title: The thousand of 35 million windows whose middles are brightest

stages:
  timed: {use: select, images: windows, sort_by: '-pixel(3, 3)', take: 1000, save: false}
