params: {setting: 1, fold: 1, seed: 1}
stages:
  fit: {use: command, run: echo $((setting + fold + seed)) > loss.json, outputs: {loss: loss.json}}
metrics: {loss: fit.loss}
