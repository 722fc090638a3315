"""Fits one model, and scores it on the fold that was held out, if any."""
import json
import pickle
import sys

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC

path, family, settings = sys.argv[1:4]
fold, folds, seed = map(int, sys.argv[4:7])

data = np.load(path)
x, y = data["x"], data["y"]
held_out = np.arange(len(y)) % folds + 1 == fold

make = {"svm": SVC, "forest": RandomForestClassifier}[family]
model = make(random_state=seed, **json.loads(settings))
model.fit(x[~held_out], y[~held_out])

with open("model.pkl", "wb") as file:
    pickle.dump(model, file)
with open("score.json", "w") as file:
    json.dump({"accuracy": model.score(x[held_out], y[held_out]) if fold else None}, file)
