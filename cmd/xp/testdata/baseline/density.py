"""The Laplace model of docs/methods/density.md, by SciPy's L-BFGS on whitened patches and a smoothed |z|."""

import numpy as np
from scipy.optimize import minimize

SMOOTHINGS = (1e-1, 1e-2, 1e-3)  # |z| is √(z² + s²), and each fit starts from the one before
TOLERANCE = 1e-6  # a fit ends when a step gains less than this share of the objective


def laplace(patches):
    """Returns the encoder and its mean log-likelihood, without smoothing."""
    x = patches.reshape(len(patches), -1) / 255
    count, size = x.shape
    variances, axes = np.linalg.eigh(x.T @ x / count)
    whitener = axes / np.sqrt(variances) @ axes.T
    white = whitener @ x.T  # a column for each patch

    def loss(flat, smoothing):
        matrix = flat.reshape(size, size)
        z = matrix @ white
        lengths = np.square(z)
        lengths += smoothing**2
        np.sqrt(lengths, out=lengths)
        z /= lengths
        gradient = z @ white.T / count - np.linalg.inv(matrix).T
        return lengths.sum() / count - np.linalg.slogdet(matrix)[1], gradient.ravel()

    flat = np.eye(size).ravel()
    for smoothing in SMOOTHINGS:
        flat = minimize(loss, flat, args=(smoothing,), jac=True, method="L-BFGS-B", options={"ftol": TOLERANCE}).x
    encoder = flat.reshape(size, size) @ whitener
    return encoder, np.linalg.slogdet(encoder)[1] - np.abs(x @ encoder.T).sum() / count - size * np.log(2)
