"""A flat map of features, on which signatures that the engine finds alike lie together."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from paraph.signatures import Floats

DIMENSIONS, PERPLEXITY = 50, 30  # as in the vanilla paper
LEAST_POINTS = 5  # fewer have no neighbourhoods for t-SNE to keep


def project(features: Floats) -> Floats:
    """(n, 2) from (n, size): PCA, then t-SNE. The same features always give the same map."""
    count = len(features)
    if count < 2 or not np.ptp(features, axis=0).any():
        return np.zeros((count, 2))
    reduced = PCA(min(DIMENSIONS, *features.shape), random_state=0).fit_transform(features)
    plane = np.pad(reduced, ((0, 0), (0, 1)))[:, :2]
    if count < LEAST_POINTS:
        return plane
    start = plane / plane[:, 0].std() * 1e-4  # scikit-learn's own start, which it cannot make from one feature
    return TSNE(perplexity=min(PERPLEXITY, (count - 1) / 3), init=start, random_state=0).fit_transform(reduced)
