extends: _windows.yaml
title: Those of 35 million windows whose middle is lit

stages:
  timed: {use: select, images: windows, where: 'pixel(3, 3) > 128', save: false}
