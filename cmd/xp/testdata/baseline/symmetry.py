"""The ranking of docs/methods/symmetry.md for patches of two levels, scoring every permutation in full."""

from itertools import permutations

import numpy as np

BATCH = 128  # permutations at a time, so that their patterns stay in the processor's cache


def symmetries(patches, keep):
    """Returns the best permutations, with pixels counted from 0, and their divergences."""
    patches = patches.reshape(len(patches), -1)
    size = patches.shape[1]
    codes = patches @ (1 << np.arange(size, dtype=np.uint16))
    shares = np.bincount(codes, minlength=2**size) / len(codes)
    bits = (np.arange(2**size) >> np.arange(size)[:, None] & 1).astype(np.float32)  # a column for each pattern

    orders = np.array(list(permutations(range(size))))
    weights = (1 << orders).astype(np.float32)
    mixed = np.empty(len(orders))
    for start in range(0, len(orders), BATCH):
        moved = (weights[start : start + BATCH] @ bits).astype(np.intp)
        mixed[start : start + BATCH] = entropy((shares + shares[moved]) / 2)
    # Permuting keeps the entropy, so the Jensen–Shannon divergence is H(m) − H(p).
    divergences = mixed - entropy(shares)
    best = np.argsort(divergences.round(12), kind="stable")[:keep]
    return orders[best], divergences[best]


def entropy(shares):
    return -np.einsum("...i,...i", shares, np.log2(np.maximum(shares, np.finfo(float).tiny)))
