"""Local learning of docs/methods/active-basis.md, variant 9.4, with features in 32 bits."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage

SCALE, ORIENTATIONS, ELEMENTS, SHIFT, TURN, NEIGHBORS, ITERATIONS = 0.7, 15, 15, 2, 1, 5, 3
RADIUS = round(12 * SCALE)
REACH = 2 * RADIUS  # the farthest that two filters can overlap


def gabors():
    """Returns the filters by orientation, cosine or sine, row and column."""
    y, x = np.mgrid[-RADIUS : RADIUS + 1, -RADIUS : RADIUS + 1]
    angles = np.pi * np.arange(ORIENTATIONS)[:, None, None, None] / ORIENTATIONS
    u = (y * np.cos(angles) + x * np.sin(angles)) / SCALE
    v = (x * np.cos(angles) - y * np.sin(angles)) / SCALE
    envelope = np.exp(-(4 * u**2 + v**2) / 100) * (y**2 + x**2 <= RADIUS**2)
    pairs = envelope * np.concatenate([np.cos(u), np.sin(u)], axis=1)
    pairs -= envelope * pairs.sum(axis=(2, 3), keepdims=True) / envelope.sum(axis=(2, 3), keepdims=True)
    return pairs / np.linalg.norm(pairs, axis=(2, 3), keepdims=True)


def energies(image, filters):
    """Returns the energy by orientation, row and column, wherever a filter fits."""
    windows = sliding_window_view(image, filters.shape[2:])
    return np.square(np.tensordot(filters, windows, axes=([2, 3], [2, 3]))).sum(axis=1)


def features(images, filters):
    """Returns the features by image, orientation, row and column."""
    maps = np.zeros((len(images), ORIENTATIONS, *images.shape[1:]), np.float32)
    for image, interior in zip(images, maps[..., RADIUS : -RADIUS - 1, RADIUS : -RADIUS - 1]):
        energy = energies(image[:-1, :-1], filters)
        if energy.mean() > 1e-6:
            energy /= energy.mean()
            interior[:] = np.sqrt(np.minimum(energy, 16)) * (energy >= 1e-8)
    return maps


def outwards(limit):
    return sorted(range(-limit, limit + 1), key=abs)


@cache
def slides(k, shift):
    angle = 3.1415926 * k / ORIENTATIONS
    return [(int(np.floor(d * np.cos(angle) + 0.5)), int(np.floor(d * np.sin(angle) + 0.5))) for d in outwards(shift)]


@cache
def moves(k, shift, turn):
    """Returns the orientations, and the steps down and across, in the order in which they are tried."""
    return np.array([((k + e) % ORIENTATIONS, dy, dx) for dy, dx in slides(k, shift) for e in outwards(turn)]).T


def best_features(maps, shift, turn, margin):
    """Returns the highest feature that each element can move to, for those that lie `margin` pixels from the edges."""
    rows, columns = maps.shape[2] - 2 * margin, maps.shape[3] - 2 * margin
    maps = maps[..., margin - shift : margin + rows + shift, margin - shift : margin + columns + shift]
    turned = maps
    for e in outwards(turn)[1:]:
        turned = np.maximum(turned, np.roll(maps, e, axis=1))
    best = turned[..., shift : shift + rows, shift : shift + columns].copy()
    for k in range(ORIENTATIONS):
        for dy, dx in slides(k, shift)[1:]:
            slid = turned[:, k, shift + dy : shift + dy + rows, shift + dx : shift + dx + columns]
            np.maximum(best[:, k], slid, out=best[:, k])
    return best


def learn(maps, spared, shift, turn):
    """Returns the places (k, y, x) and weights of the template that some images share."""
    # The padding lets an element near an edge erase a whole square.
    maps = np.pad(maps, [(0, 0), (0, 0), (RADIUS, RADIUS), (RADIUS, RADIUS)])
    margin = 2 * RADIUS + shift + 1
    places, means = [], []
    for _ in range(ELEMENTS):
        gains = best_features(maps, shift, turn, margin).sum(axis=0).transpose(1, 2, 0)
        y, x, k = np.unravel_index(gains.argmax(), gains.shape)
        if gains[y, x, k] == 0:
            break
        means.append(gains[y, x, k] / len(maps))
        y, x = y + margin, x + margin
        places.append((k, y - RADIUS, x - RADIUS))
        turned, down, across = moves(k, shift, turn)
        for own, move in zip(maps, maps[:, turned, y + down, x + across].argmax(axis=1)):
            top, left = y + down[move] - REACH, x + across[move] - REACH
            own[:, top : top + 2 * REACH + 1, left : left + 2 * REACH + 1] *= spared[turned[move]]
    return np.array(places, int).reshape(-1, 3), np.array(means) / np.linalg.norm(means)


def local_templates(images):
    """Returns the neighbours and the total of each image's template."""
    filters = gabors()
    maps = features(images, filters)
    # Whether an element of each orientation leaves a feature, by the feature's orientation and offset.
    spared = [sum(energies(np.pad(taps, REACH), filters) for taps in pair) < 0.1 for pair in filters]
    peaks = best_features(maps, SHIFT, TURN, RADIUS)

    @cache
    def step(members, shift, turn):
        places, weights = learn(maps[list(members)], spared, shift, turn)
        k, y, x = places.T
        scores = peaks[:, k, y - RADIUS, x - RADIUS] @ weights.astype(float)
        neighbors = np.argsort(-scores, kind="stable")[:NEIGHBORS]
        return tuple(sorted(neighbors.tolist())), scores[neighbors].sum()

    templates = []
    for seed in range(len(images)):
        neighbors, total = step((seed,), 0, 0)
        for _ in range(ITERATIONS):
            neighbors, total = step(neighbors, SHIFT, TURN)
        templates.append((neighbors, total))
    return templates


def representatives(images, height, width):
    """Resizes the images, learns a template from each, and returns the seeds of those that trimming keeps."""
    zoom = height / images.shape[1], width / images.shape[2]
    resized = np.array([ndimage.zoom(image, zoom, float, order=1, mode="nearest", grid_mode=True) for image in images])
    templates, seeds, taken = local_templates(resized), [], set()
    for seed in sorted(range(len(templates)), key=lambda seed: -templates[seed][1]):
        if taken.isdisjoint(templates[seed][0]):
            taken.update(templates[seed][0])
            seeds.append(seed)
    return seeds
