"""The problem as the solvers see it, and bounds on its optimum from both sides."""

from dataclasses import dataclass, replace

import numpy as np

from mien.solver.basis import Atoms
from mien.solver.penalty import SparseGroup, nuclear_norm
from mien.solver.spectrum import Spectrum, gram, inner
from mien.support.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Problem:
    """Minimise penalty(X) + λL ‖Y − X V diag(sigma)‖_* for each clip, with frames as rows.

    X is clips × τ × n. Y is clips × τ × (r or more): no atom reaches the coordinates after the first r.
    The dual is: maximise ⟨Λ, Y⟩ with ‖Λ‖₂ ≤ λL and ‖soft(C_g, 1)‖_F ≤ λG, where C = Λ diag(sigma) Vᵀ.
    A sketch has a row of sigma for each clip.
    """

    Y: Floats
    atoms: Atoms
    sigma: Floats
    penalty: SparseGroup
    lambda_l: float

    @property
    def rank(self) -> int:
        """The number r of coordinates that the atoms reach."""
        return int(self.sigma.shape[-1])

    def select(self, clips: Ints) -> Problem:
        """Return the problem of some clips, given in increasing order."""
        if len(clips) == len(self.Y):
            return self
        penalty = replace(self.penalty, groups=self.penalty.groups.select(clips))
        sigma = self.sigma if self.sigma.ndim == 1 else self.sigma[clips]
        return Problem(self.Y[clips], self.atoms.select(clips), sigma, penalty, self.lambda_l)

    def residual(self, combined: Floats) -> Floats:
        """Return the low-rank part, given X V."""
        residual = self.Y.copy()
        residual[..., : self.rank] -= combined * self.sigma
        return residual

    def correlations(self, dual: Floats) -> Floats:
        """Return C for the dual point Λ."""
        return self.atoms.correlate(dual[..., : self.rank] * self.sigma)

    def objective(self, X: Floats, residual: Floats) -> Floats:
        """Return the value at X: an upper bound on the optimum."""
        return self.penalty.value(X) + self.lambda_l * nuclear_norm(residual)

    def lower_bound(self, dual: Floats, correlations: Floats) -> Floats:
        """Make any Λ feasible and return its value: a lower bound on the optimum.

        Only the part of Λ that the atoms reach is scaled down. The other part is chosen afresh, to fill the
        room left under λL, so scaling costs a share of the penalty instead of a share of the objective.
        """
        inside, outside = dual[..., : self.rank], self.Y[..., self.rank :]
        spectrum = Spectrum(gram(inside), dual.dtype)
        clipped = self.lambda_l / np.maximum(spectrum.values, self.lambda_l or 1)
        scales = self.penalty.feasible_scales(spectrum.scale(correlations, clipped))
        inside = spectrum.scale(inside, clipped) * scales.astype(dual.dtype)
        bound = inner(inside, self.Y[..., : self.rank])
        if outside.size:
            room = Spectrum(self.lambda_l**2 * np.eye(dual.shape[1]) - gram(inside))
            bound = bound + nuclear_norm(room.root().mT @ outside)
        return np.asarray(np.maximum(bound, 0))
