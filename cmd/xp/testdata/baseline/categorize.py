"""Average-categorize and the phi-transform of docs/methods/categorize.md, comparing with every prototype."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.spatial.distance import cdist

TIE = 1e-12


def shapes(vectors):
    """Scales each vector to sum 1, and leaves those that are all zero."""
    totals = vectors.sum(axis=-1, keepdims=True)
    return vectors / np.where(totals > 0, totals, 1)


def similarities(these, those):
    """Σ min(x, y) for each pair of shapes. Both sum to 1, so it is 1 − ½ Σ |x − y|."""
    return 1 - cdist(these, those, "cityblock") / 2


def categorize(patches, threshold):
    """Returns the prototypes, a row each."""
    patches = patches.reshape(len(patches), -1).astype(float)
    patches = patches[patches.any(axis=1)]
    sums, known, count = np.empty_like(patches), np.empty_like(patches), 0
    for patch, shape in zip(patches, shapes(patches)):
        scores = similarities(shape[None], known[:count])[0]
        if count and scores[k := scores.argmax()] >= threshold - TIE:
            sums[k] += scores[k] * patch
            known[k] = shapes(sums[k])
        else:
            sums[count], known[count] = patch, shape
            count += 1
    return 255 * sums[:count] / sums[:count].max(axis=1, keepdims=True)


def phi(images, prototypes):
    """Redraws each image from the prototypes."""
    count, height, width = prototypes.shape
    known, ink = shapes(prototypes.reshape(count, -1)), 255 - prototypes
    redrawn = np.full(images.shape, 255, np.uint8)
    for image, result in zip(images, redrawn):
        windows = sliding_window_view(image.astype(float), (height, width))
        down, across = windows.shape[:2]
        windows = shapes(windows.reshape(down * across, -1))
        scores = similarities(windows, known)
        weights = scores.max(axis=1) * windows.any(axis=1)
        strokes = (ink[scores.argmax(axis=1)] * weights[:, None, None]).reshape(down, across, height, width)
        canvas = np.zeros(image.shape)
        for y, x in np.ndindex(height, width):
            canvas[y : y + down, x : x + across] -= strokes[:, :, y, x]
        if np.ptp(image) and np.ptp(canvas):
            result[:] = np.rint(255 * (canvas - canvas.min()) / np.ptp(canvas))
    return redrawn
