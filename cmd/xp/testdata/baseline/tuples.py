"""The search for aligned tuples of docs/methods/tuples.md, with a histogram for each candidate."""

import heapq

import numpy as np
from scipy.special import gammaln


def search(images, shuffled, max_volume, beam, keep, rounds):
    """Returns the best (score, pixels) of each round, `keep` of them a round."""
    levels = int(images.max()) + 1
    samples = [np.ascontiguousarray(s.reshape(len(s), -1).T, dtype=np.intp) for s in (images, shuffled)]
    log_factorial = gammaln(np.arange(len(images) + 1) + 1)

    def prefixes(pixels):
        """Numbers each image's state in both samples, and leaves room for one more pixel."""
        weights = levels ** np.arange(len(pixels), 0, -1)
        return [weights @ sample[list(pixels)] for sample in samples]

    def grow(parents, free):
        """Returns the best of the distinct sets that a parent and one more pixel make."""
        scores = {}
        for parent in parents:
            real, chance = prefixes(parent)
            for pixel in free:
                child = tuple(sorted({*parent, pixel}))
                if len(child) > len(parent) and child not in scores:
                    counts, by_chance = np.bincount(real + samples[0][pixel]), np.bincount(chance + samples[1][pixel])
                    scores[child] = log_factorial[counts].sum() - log_factorial[by_chance].sum()
        return best(beam, [(score, child) for child, score in scores.items()])

    free, listed = np.flatnonzero(np.ptp(samples[0], axis=1)).tolist(), []
    for _ in range(rounds):
        parents, found = [(pixel,) for pixel in free], []
        while parents and levels ** (len(parents[0]) + 1) <= max_volume:
            grown = grow(parents, free)
            found += grown
            parents = [pixels for _, pixels in grown]
        if not found:
            break
        found = best(keep, found)
        listed += found
        free = [pixel for pixel in free if pixel not in found[0][1]]
    return listed


def best(count, scored):
    return heapq.nsmallest(count, scored, key=lambda item: (-item[0], item[1]))
