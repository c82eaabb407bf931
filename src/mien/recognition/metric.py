"""The space in which faces are compared: features on one scale, with nuisance directions shrunk."""

from dataclasses import dataclass

import numpy as np

from mien.signals.layout import Layout
from mien.support.arrays import Floats

# Keeps a feature that hardly varied in the examples from being scaled up, as a share of its block's variance.
VARIANCE_FLOOR = 0.3
MAX_NUISANCE_DIRECTIONS = 160


def feature_scales(centred: Floats, weights: Floats, layout: Layout) -> Floats:
    """Factors that even out the features within each block, then give each block its weight."""
    variance = weights @ np.nan_to_num(centred) ** 2
    blocks = layout.blocks
    typical = (np.bincount(blocks, variance) / np.bincount(blocks))[blocks]
    # Rounding noise in a block that never varied must not become a signal.
    evened = np.where(typical > 1e-12, (variance + VARIANCE_FLOOR * typical + 1e-30) ** -0.5, 0)
    energy = np.bincount(blocks, variance * evened**2)[blocks] * np.maximum(
        1, layout.usual**2 / (typical + 1e-12)
    )
    return np.asarray(evened * layout.weights / np.sqrt(energy + 1e-30), np.float32)


@dataclass(frozen=True, eq=False)
class Whitening:
    """The map (I + C / floor)^-½, where C is the covariance within an action."""

    directions: Floats
    shrinkage: Floats

    @classmethod
    def learn(cls, residuals: Floats, floor: float) -> Whitening:
        """From rows whose Gram matrix ``residuals.T @ residuals`` is C."""
        is_wide = len(residuals) < residuals.shape[1]
        gram = residuals @ residuals.T if is_wide else residuals.T @ residuals
        variances, vectors = np.linalg.eigh(gram.astype(np.float64))
        kept = np.flatnonzero(variances > 1e-3 * floor)[-MAX_NUISANCE_DIRECTIONS:]
        variances, vectors = variances[kept], vectors[:, kept]
        directions = residuals.T @ (vectors / np.sqrt(variances)) if is_wide else vectors
        return cls(directions.astype(np.float32), (1 - (1 + variances / floor) ** -0.5).astype(np.float32))

    def __call__(self, rows: Floats) -> Floats:
        return np.asarray(rows - (rows @ self.directions * self.shrinkage) @ self.directions.T)
