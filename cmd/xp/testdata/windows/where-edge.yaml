extends: _windows.yaml
title: Those of 35 million windows of one digit that an edge crosses

stages:
  timed: {use: select, images: windows, where: 'label == 7 && abs(pixel(3, 2) - pixel(3, 4)) > 200', save: false}
