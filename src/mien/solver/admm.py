"""One round of ADMM on a batch of clips.

‖R‖_* is the least ½ tr(Rᵀ S⁻¹ R) + ½ tr S over S ≻ 0. With S fixed at its value for the last residual,
the least-squares step is diagonal in the bases of S and V, so a step costs two products with V.
"""

from typing import NamedTuple

import numpy as np

from mien.solver.anderson import Anderson
from mien.solver.certificate import Problem
from mien.solver.spectrum import Spectrum, gram, inner
from mien.support.arrays import Floats, Ints

# Extrapolating and estimating the gap each cost most of a step, so they happen only this often.
CYCLE = 3
# In thresholds: an entry of the state this large has usually brought its group in.
STARTING_PEAK = 3
# Steps after which a guessed ρ is chosen afresh. Each is the end of a cycle.
TUNING_STEPS = (3, 12, 24)


class Iterate(NamedTuple):
    """All that one round hands to the next, with a leading axis of clips."""

    X: Floats
    dual: Floats
    residual_gram: Floats
    rho: Floats

    def select(self, clips: Ints) -> Iterate:
        """Return a copy for some clips."""
        return Iterate(*(field[clips] for field in self))

    def assign(self, clips: Ints, values: Iterate) -> None:
        """Overwrite some clips."""
        for field, value in zip(self, values, strict=True):
            field[clips] = value


class Limits(NamedTuple):
    """When each clip's round ends, and the least singular value that S may take.

    A singular S keeps every later residual in its range. ``inertia`` raises the floor so that the range can
    turn, and adds a pull towards the last Λ (the method of multipliers) that leaves the optimum in place.
    """

    gap: float
    steps: Ints
    floor: Floats
    inertia: Floats


def balanced_rho(rho: Floats, X: Floats, correlations: Floats, lambda_g: float) -> Floats:
    """Move ρ towards the ratio of the dual's size to the primal's, which makes both converge alike."""
    # Fitted to face data. The group penalty adds curvature, which favours a stiffer ρ.
    stiffness = 0.7 * min(0.3 + 0.1 * lambda_g, 0.75)
    primal, dual = (np.sqrt(inner(part, part))[:, None, None] for part in (X, correlations))
    balanced = np.where(primal > 0, stiffness * dual / (primal + 1e-10), 2 * rho)
    return np.asarray(balanced.clip(rho / 4, 4 * rho).clip(1e-6, 1e9))


def run_admm(problem: Problem, point: Iterate, limits: Limits, tune: bool) -> Ints:
    """Advance ``point`` in place and return each clip's number of steps. With ``tune``, ρ is only a guess."""
    admm = _Admm(problem, point, limits)
    clips, taken = np.arange(len(point.X)), np.zeros(len(point.X), np.intp)
    for step in range(1, limits.steps.max() + 1):
        admm.step()
        running, stop = taken[clips] == 0, limits.steps[clips] <= step
        # The dual point is at its best just after extrapolating. A guessed ρ needs two cycles at least.
        if step % CYCLE == 1 and step > CYCLE * (1 + tune) and not stop.all():
            stop |= admm.estimated_gap() <= limits.gap
        if (done := np.flatnonzero(running & stop)).size:
            point.assign(clips[done], admm.iterate(done))
            taken[clips[done]] = step
        left = np.flatnonzero(running & ~stop)
        if not len(left):
            break
        admm.steer(step, tune)
        # Dropping finished clips copies the history, so it waits until that pays.
        if len(left) <= 0.8 * len(clips):
            admm.keep(left)
            clips = clips[left]
    return taken


class _Admm:
    """The running iteration, on ρX so that every clip has the same thresholds.

    The state holds the point to be shrunk, that point times V, and Λ if any clip has inertia. The second
    part lets the problem hold only a working set of atoms: the steps are then those on the whole
    dictionary, for as long as the other atoms would stay at zero.
    """

    def __init__(self, problem: Problem, start: Iterate, limits: Limits) -> None:
        dtype = problem.Y.dtype
        self.problem, self.residual_gram = problem, start.residual_gram
        self.n, self.r = start.X.shape[2], problem.rank
        self.from_zero = not (start.dual.any() or start.X.any())
        self.inertia = limits.inertia.astype(dtype)
        self.floor, self.inert = limits.floor + self.inertia, self.inertia.any()
        self._set_rho(start.rho.astype(dtype))
        self.sparse, self.dual = self.rho * start.X.astype(dtype), start.dual.astype(dtype)
        if self.from_zero:
            self.state = np.zeros((*self.sparse.shape[:2], self.n + self.r), dtype)
        else:
            self.combined = problem.atoms.combine(self.sparse)
            self.state = self._image()
        self.history = Anderson(self.state, self.residual_gram)

    def step(self) -> None:
        """Shrink, solve the least-squares step for Λ, and refresh S."""
        penalty, n, r = self.problem.penalty, self.n, self.r
        self.sparse = penalty.shrink(self.state[..., :n], 1.0, penalty.lambda_g)
        self.combined = self.problem.atoms.combine(self.sparse)
        reflected = self.state[..., n : n + r] - self.combined
        reflected -= self.combined
        reflected *= self.weights
        target = self.problem.Y.copy()
        target[..., :r] += reflected
        if self.inert:
            target += self.state[..., n + r :] * (self.drag / self.rho)
        self._least_squares(target)
        self.state = self.history.advance(self.state, self._image(), self.residual_gram)

    def steer(self, step: int, tune: bool) -> None:
        """Do what is due between this step and the next."""
        if tune and step in TUNING_STEPS:
            self._rebalance()
        elif step % CYCLE == 0:
            self.state, self.residual_gram = self.history.extrapolate()
        elif tune and step < CYCLE and self.from_zero and self.state.shape[1] > 1:
            self._hasten()

    def estimated_gap(self) -> Floats:
        """Return the gaps on this problem, in working precision."""
        problem = self.problem
        upper = problem.objective(self.sparse / self.rho, problem.residual(self.combined / self.rho))
        return 1 - problem.lower_bound(self.dual, self.correlations) / upper

    def iterate(self, clips: Ints) -> Iterate:
        """Return where some clips have got to."""
        rho = self.rho[clips]
        return Iterate(self.sparse[clips] / rho, self.dual[clips], self.residual_gram[clips], rho)

    def keep(self, clips: Ints) -> None:
        """Stop working on all other clips."""
        self.problem = self.problem.select(clips)
        self.floor, self.inertia = self.floor[clips], self.inertia[clips]
        self.state, self.residual_gram = self.state[clips], self.residual_gram[clips]
        self._set_rho(self.rho[clips])
        self.history.keep(clips)

    def _hasten(self) -> None:
        """Skip ahead while X is still zero, where each step only adds a little more to the state."""
        peak = self.state[..., : self.n]
        peak = (peak if self.problem.penalty.nonnegative else np.abs(peak)).max(axis=(1, 2), keepdims=True)
        self.state = self.state * (STARTING_PEAK / peak.clip(STARTING_PEAK / 5, STARTING_PEAK))

    def _rebalance(self) -> None:
        """Choose ρ afresh, and start again from the current primal and dual points."""
        X = self.sparse / self.rho
        rho = balanced_rho(self.rho, X, self.correlations, self.problem.penalty.lambda_g)
        self.sparse, self.combined = X * rho, self.combined * (rho / self.rho)
        self._set_rho(rho)
        self.state = self._image(self.correlations)
        self.history.forget()

    def _set_rho(self, rho: Floats) -> None:
        self.rho = rho
        self.weights = self.problem.sigma / rho
        self.drag = np.sqrt(self.inertia * rho / self.problem.lambda_l)
        self.curvature = np.zeros((len(rho), 1, self.problem.Y.shape[2]), rho.dtype)
        self.curvature[..., : self.r] = self.weights * self.problem.sigma

    def _least_squares(self, target: Floats) -> None:
        spectrum = Spectrum(self.residual_gram, target.dtype)
        softness = np.maximum(spectrum.values, self.floor) / self.problem.lambda_l
        dual = spectrum.rotate(target)
        dual /= softness.astype(target.dtype) + self.curvature
        # The rows of Λ are all of a size, so their Gram matrix keeps small singular values even in float32.
        self.residual_gram = spectrum.restore_gram(softness * gram(dual) * softness.mT)
        self.dual = spectrum.restore(dual)

    def _image(self, correlations: Floats | None = None) -> Floats:
        """Return the state that the current primal and dual points stand for."""
        n, r = self.n, self.r
        push = self.dual[..., :r] * self.problem.sigma
        self.correlations = self.problem.atoms.correlate(push) if correlations is None else correlations
        image = np.empty((*push.shape[:2], n + r + self.inert * self.dual.shape[2]), push.dtype)
        np.add(self.sparse, self.correlations, out=image[..., :n])
        np.add(self.combined, push, out=image[..., n : n + r])
        if self.inert:
            np.multiply(self.dual, self.drag, out=image[..., n + r :])
        return image
