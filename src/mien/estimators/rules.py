"""Score each class from a batch of decompositions. Scores are at most 1 and ignore a clip's scale."""

import numpy as np

from mien.estimators.clips import clip_norms, multiply
from mien.solver import Dictionary
from mien.solver.penalty import group_norms
from mien.support.arrays import Floats

# Keeps the scores of a clip that no atom explains close together, so that its probabilities are nearly flat.
UNEXPLAINED_WEIGHT = 0.01


def residual_scores(dictionary: Dictionary, X: Floats, target: Floats) -> Floats:
    """Return 1 − ‖target − D_c X_c‖ / ‖target‖ for each class c: section 3.3, with target = Y − L."""
    D = dictionary.atoms
    members = (dictionary.group_index == group for group in range(len(dictionary.labels)))
    misfits = [clip_norms(target - multiply(D[:, own], X[:, own])) for own in members]
    return np.asarray(1 - np.hstack(misfits) / _nonzero(clip_norms(target)))[..., 0]


def coefficient_scores(dictionary: Dictionary, X: Floats) -> Floats:
    """Return each class's summed coefficients, as a share of ‖X‖₁."""
    membership = dictionary.group_index[:, None] == np.arange(len(dictionary.labels))
    shares: Floats = X.sum(axis=2) @ membership / _nonzero(np.abs(X).sum(axis=(1, 2)))[:, None]
    return shares


def nearness_scores(dictionary: Dictionary, Y: Floats, nonnegative: bool) -> Floats:
    """Rank the classes of clips whose coefficients are all zero, by their atoms' cosines with the frames."""
    cosines = multiply(dictionary.atoms.T, Y / _nonzero(np.linalg.norm(Y, axis=1, keepdims=True)))
    if nonnegative:
        cosines = np.maximum(cosines, 0)
    counts = np.bincount(dictionary.group_index) * Y.shape[2]
    scores: Floats = UNEXPLAINED_WEIGHT * group_norms(cosines, dictionary.group_index) / np.sqrt(counts)
    return scores


def _nonzero(sizes: Floats) -> Floats:
    return np.where(sizes > 0, sizes, 1)
