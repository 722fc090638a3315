"""Descends a narrow valley by gradient steps with momentum. It stands for any training whose length can be chosen."""
import json
import sys

rate, momentum, steps = float(sys.argv[1]), float(sys.argv[2]), int(sys.argv[3])

curvatures = [0.1, 1, 10]
position = [1.0, 1.0, 1.0]
velocity = [0.0, 0.0, 0.0]
for _ in range(steps):
    for i, curvature in enumerate(curvatures):
        velocity[i] = momentum * velocity[i] - rate * curvature * position[i]
        position[i] += velocity[i]

loss = sum(curvature * x * x for curvature, x in zip(curvatures, position)) / 2
with open("result.json", "w") as file:
    json.dump({"loss": loss}, file)
