"""Lets BenchmarkAgainstOptuna drive Optuna's default sampler, so that both search the same Go functions.

The first line of input is a search as JSON: its space, seed and number of trials. For each trial this prints a
setting and reads its loss. Then the next search follows.
"""

import json
import sys

import optuna
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

UNIFORM, LOG_UNIFORM, INTEGER, CHOICE = range(4)


def distribution(dimension):
    kind, low, high = dimension["Kind"], dimension["Low"], dimension["High"]
    if kind == CHOICE:
        return CategoricalDistribution(range(low, high + 1))
    if kind == INTEGER:
        return IntDistribution(low, high)
    return FloatDistribution(low, high, log=kind == LOG_UNIFORM)


optuna.logging.set_verbosity(optuna.logging.ERROR)
print(json.dumps(optuna.__version__), flush=True)
for line in sys.stdin:
    search = json.loads(line)
    space = {f"x{i}": distribution(dimension) for i, dimension in enumerate(search["Space"])}
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=search["Seed"]))
    for _ in range(search["Trials"]):
        trial = study.ask(space)
        print(json.dumps([trial.params[name] for name in space]), flush=True)
        # A failure arrives as infinity. Optuna learns to avoid that, whereas it ignores a trial marked as failed.
        study.tell(trial, float(sys.stdin.readline()))
