"""Detection of docs/methods/active-basis.md, with one template in likelihood mode, in 32 bits."""

import numpy as np
from scipy import fft

from active_basis import ORIENTATIONS, RADIUS, SHIFT, TURN, best_features, gabors


def rounded(value):
    return np.floor(value + 0.5).astype(int)


def triangle(inputs, outputs):
    """Returns the matrix that scales one axis with a bilinear filter."""
    centres = (np.arange(outputs)[:, None] + 0.5) * inputs / outputs - 0.5
    weights = np.maximum(0, max(1, inputs / outputs) - np.abs(np.arange(inputs) - centres))
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


def features(image, filters):
    """Returns the features by orientation, row and column. At this size Fourier transforms beat sliding windows."""
    height, width = image.shape
    padded = [fft.next_fast_len(side) for side in image.shape]
    spectrum = fft.fft2(image, padded, workers=-1)
    maps = np.zeros((ORIENTATIONS, height, width), np.float32)
    interior = maps[:, RADIUS : -RADIUS - 1, RADIUS : -RADIUS - 1]
    for energy, taps in zip(interior, filters):
        response = fft.ifft2(spectrum * fft.fft2(taps, padded, workers=-1), workers=-1, overwrite_x=True)
        response = response[2 * RADIUS : height - 1, 2 * RADIUS : width - 1]
        energy[:] = response.real**2 + response.imag**2
    interior[:] = 6 * np.tanh(interior / np.float32(6 * interior.mean(dtype=float)))
    return maps


def scores(maps, elements, size):
    """Returns SUM2 at each place where a template of that size fits."""
    peaks = best_features(maps[None], SHIFT, TURN, RADIUS)[0]
    rows, columns = np.subtract(maps.shape[1:], size) + 1
    total = np.full((rows, columns), -elements[:, 4].sum(), np.float32)
    for row, column, k, weight, _ in elements:
        y, x = int(row) - 1 - RADIUS, int(column) - 1 - RADIUS
        total += np.float32(weight) * peaks[int(k), y : y + rows, x : x + columns]
    return total


def detect(image, elements, size, scales, top, overlap):
    """Returns the top, left, height, width and score of the best boxes."""
    pairs = gabors()[..., ::-1, ::-1]
    filters = (pairs[:, 0] + 1j * pairs[:, 1]).astype(np.complex64)
    layers = []
    for scale in scales:
        scaled = rounded(scale * np.array(image.shape))
        down, across = (triangle(old, new) for old, new in zip(image.shape, scaled))
        total = scores(features(down @ image.astype(np.float32) @ across.T, filters), elements, size)
        ratios = np.divide(image.shape, scaled)
        lengths = rounded(ratios * size)
        starts = [np.minimum(rounded(r * np.arange(n)), last) for r, n, last in zip(ratios, total.shape, image.shape - lengths)]
        layers.append((total, starts, lengths))

    found = []
    for _ in range(top):
        total, starts, box = max(layers, key=lambda layer: layer[0].max())
        corner = [axis[i] for axis, i in zip(starts, np.unravel_index(total.argmax(), total.shape))]
        found.append([*np.add(corner, 1), *box, total.max()])
        for total, starts, lengths in layers:
            sides = (np.minimum(s + n, c + b) - np.maximum(s, c) for s, n, c, b in zip(starts, lengths, corner, box))
            shared = np.outer(*(np.maximum(side, 0) for side in sides))
            total[shared > overlap * (lengths.prod() + box.prod() - shared)] = -np.inf
    return found
