"""Scores a fitted model on the test images."""
import json
import pickle
import sys

import numpy as np

with open(sys.argv[1], "rb") as file:
    model = pickle.load(file)
data = np.load(sys.argv[2])
with open("score.json", "w") as file:
    json.dump({"accuracy": model.score(data["x"], data["y"])}, file)
