"""What a solver returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from mien.support.arrays import Floats, Ints


class ConvergenceWarning(UserWarning):
    """The solver stopped before the duality gap reached ``tol``."""


class Progress(NamedTuple):
    """The certified state of some clips, as a callback receives it. ``clips`` are positions in the batch."""

    clips: Ints
    n_iter: Ints
    objective: Floats
    gap: Floats


@dataclass(frozen=True, eq=False)
class Decomposition:
    """Clips split as Y = DX + L. For a batch, every attribute has a leading axis of clips.

    Attributes
    ----------
    coefficients : array of shape (n, τ)
        X, in the order of the dictionary's atoms.
    low_rank : array of shape (d, τ)
        L, computed when first read.
    objective : float
        ‖X‖₁ + λG Σ_g ‖X_g‖_F + λL ‖Y − DX‖_*.
    gap : float
        (objective − dual bound) / objective. The objective's relative error is at most this.
    n_iter : int
        Steps taken.
    converged : bool
        Whether the solver's stopping rule was met.
    """

    coefficients: Floats
    objective: Any
    gap: Any
    n_iter: Any
    converged: Any
    _low_rank: Callable[[], Floats] = field(repr=False)

    @cached_property
    def low_rank(self) -> Floats:
        """L, the part of the clip that the atoms do not explain."""
        return self._low_rank()

    def __getitem__(self, clip: int) -> Decomposition:
        """Return one clip of a batch."""
        numbers = (values[clip].item() for values in (self.objective, self.gap, self.n_iter, self.converged))
        objective, gap, n_iter, converged = numbers
        return Decomposition(
            self.coefficients[clip], objective, gap, n_iter, converged, partial(self._one, clip)
        )

    def _one(self, clip: int) -> Floats:
        return np.asarray(self.low_rank[clip])
