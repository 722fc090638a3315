"""The NumPy baseline of BenchmarkStages: python3 main.py RESULTS

RESULTS is a version folder of a spec in ../bench, with the timed stages and their inputs saved. This does the work of
those stages again, and prints its seconds as JSON. It fails if its result is not xp's. Loading and checking are not timed.
"""

import csv
import json
import sys
import time
from pathlib import Path

sys.dont_write_bytecode = True

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import active_basis
import categorize
import density
import detect
import symmetry
import tuples


class Run:
    """What xp saved of a run, and the times that the baseline takes."""

    def __init__(self, folder):
        self.folder, self.times = Path(folder), {}
        manifest = json.loads((self.folder / "manifest.json").read_text(encoding="utf-8"))
        (point,) = manifest["points"]
        runs = {run["key"]: run for run in manifest["runs"]}
        self.stages = {step["stage"]: runs[step["key"]] for step in point["steps"]}
        self.metrics = point["metrics"]

    def settings(self, stage, *names):
        return [self.stages[stage]["settings"][name] for name in names]

    def array(self, name):
        return np.load(self.folder / f"{name}.npy")

    def column(self, table, name):
        with open(self.folder / f"{table}.csv", encoding="utf-8") as file:
            return [float(row[name]) for row in csv.DictReader(file)]

    def timed(self, function, *arguments):
        wall, cpu = time.perf_counter(), time.process_time()
        result = function(*arguments)
        self.times = {"seconds": time.perf_counter() - wall, "cpu_seconds": time.process_time() - cpu}
        return result


def run_tuples(run):
    settings = run.settings("timed", "max_volume", "beam", "keep", "rounds")
    found = run.timed(tuples.search, run.array("sample/images"), run.array("noise/images"), *settings)
    assert_allclose([score for score, _ in found], run.column("timed/tuples", "alignment"), atol=1e-5, rtol=0)


def run_categorize(run):
    prototypes = run.timed(categorize.categorize, run.array("windows/images"), *run.settings("timed", "threshold"))
    assert_allclose(prototypes, run.array("timed/prototypes").reshape(-1, prototypes.shape[1]), atol=1e-6, rtol=0)


def run_phi(run):
    images = run.timed(categorize.phi, run.array("originals/images"), run.array("learned/prototypes"))
    # A pixel that is half way between two shades may round either way.
    assert_allclose(images.astype(int), run.array("timed/images"), atol=1, rtol=0)
    assert_allclose(images.mean(), run.array("timed/images").mean(), atol=1e-4, rtol=0)


def run_symmetries(run):
    _, divergences = run.timed(symmetry.symmetries, run.array("windows/images"), *run.settings("timed", "keep"))
    assert_allclose(divergences, run.column("timed/symmetries", "divergence"), atol=1e-10, rtol=0)


def run_density(run):
    patches = run.array("patches/images")
    _, likelihood = run.timed(density.laplace, patches)
    # The two fits end at different local maxima: on MNIST, 0.13 nats apart.
    assert_allclose(likelihood, run.metrics["log_likelihood"], atol=0.2, rtol=0)


def run_templates(run):
    size = run.settings("timed_resize", "height", "width")
    seeds = run.timed(active_basis.representatives, run.array("sample/images"), *size)
    assert_array_equal(seeds, run.column("timed_trim/chosen", "seed"))


def run_detect(run):
    elements = [run.column("learned/templates", name) for name in ("row", "column", "orientation", "weight", "log_z")]
    (scene,) = run.array("scene/images")
    size = run.settings("examples", "height", "width")
    found = run.timed(detect.detect, scene, np.transpose(elements), size, *run.settings("timed", "scales", "top", "overlap"))
    wanted = [run.column("timed/detections", name) for name in ("top", "left", "height", "width", "score")]
    assert_allclose(found, np.transpose(wanted), atol=2e-3, rtol=0)


# By the kind of the last timed stage.
STUDIES = {
    "tuples": run_tuples,
    "categorize": run_categorize,
    "phi": run_phi,
    "symmetries": run_symmetries,
    "density": run_density,
    "representatives": run_templates,
    "detect": run_detect,
}

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    run = Run(sys.argv[1])
    last = [stage for name, stage in run.stages.items() if name.startswith("timed")][-1]
    STUDIES[last["use"]](run)
    print(json.dumps(run.times))
