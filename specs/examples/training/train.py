"""Trains a small neural network to tell the inside of a circle from the outside, and writes its learning curve."""

import argparse
import csv
import json
import math
import os
import pickle
import random

HIDDEN = 8


def sample(rng, count):
    points = [(rng.uniform(-1, 1), rng.uniform(-1, 1)) for _ in range(count)]
    return [((x, y, 1.0), float(x * x + y * y < 0.6)) for x, y in points]


def dot(a, b):
    return sum(x * y for x, y in zip(a, b))


class Network:
    def __init__(self, rng):
        self.inner = [[rng.gauss(0, 1) for _ in range(3)] for _ in range(HIDDEN)]
        self.outer = [rng.gauss(0, 0.3) for _ in range(HIDDEN + 1)]

    def forward(self, point):
        hidden = [math.tanh(dot(weights, point)) for weights in self.inner] + [1.0]
        return hidden, (1 + math.tanh(dot(self.outer, hidden) / 2)) / 2

    def learn(self, point, label, rate):
        hidden, chance = self.forward(point)
        step = rate * (label - chance)
        for weights, outer, value in zip(self.inner, self.outer, hidden):
            for i, coordinate in enumerate(point):
                weights[i] += step * outer * (1 - value * value) * coordinate
        self.outer = [weight + step * value for weight, value in zip(self.outer, hidden)]

    def score(self, examples):
        chances = [1 - abs(label - self.forward(point)[1]) for point, label in examples]
        return {
            "loss": -sum(math.log(max(chance, 1e-12)) for chance in chances) / len(chances),
            "accuracy": sum(chance > 0.5 for chance in chances) / len(chances),
        }


def save(path, state):
    """Writes beside the checkpoint and then renames, so that a kill never leaves half of one."""
    with open(path + ".new", "wb") as file:
        pickle.dump(state, file)
    os.replace(path + ".new", path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rate", type=float, required=True)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--epochs", type=int, required=True)
    options = parser.parse_args()

    held_out = sample(random.Random("held out"), 200)
    rng = random.Random(options.seed)
    examples, network, curve = sample(rng, 200), Network(rng), []

    # xp keeps this folder if the training is stopped, and hands it to the next try.
    folder = os.environ.get("XP_CHECKPOINT")
    checkpoint = folder and os.path.join(folder, "state.pickle")
    if checkpoint and os.path.exists(checkpoint):
        with open(checkpoint, "rb") as file:
            rng, examples, network, curve = pickle.load(file)
        print(f"going on after epoch {len(curve)}")

    for epoch in range(len(curve) + 1, options.epochs + 1):
        rng.shuffle(examples)
        for point, label in examples:
            network.learn(point, label, options.rate)
        curve.append({"epoch": epoch, **network.score(held_out)})
        if checkpoint:
            save(checkpoint, (rng, examples, network, curve))
        print(f"epoch {epoch}: loss {curve[-1]['loss']:.4f}")

    with open("curve.csv", "w", newline="") as file:
        table = csv.DictWriter(file, ["epoch", "loss", "accuracy"])
        table.writeheader()
        table.writerows(curve)
    with open("score.json", "w") as file:
        json.dump(network.score(held_out), file)
    with open("weights.json", "w") as file:
        json.dump(vars(network), file)


if __name__ == "__main__":
    main()
