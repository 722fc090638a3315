xp: 1

stages:
  digits: {use: dataset, name: mnist}
  windows: {use: ngrams, images: digits, height: 5, width: 5}
