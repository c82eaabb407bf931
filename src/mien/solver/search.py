"""Bring a batch of clips to a certified gap, in rounds that grow more careful as they go.

Every choice is made from a clip's own history, so its answer does not depend on the other clips.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from mien.solver import working_set
from mien.solver.admm import Iterate, Limits, balanced_rho, run_admm
from mien.solver.basis import Basis
from mien.solver.certificate import Problem
from mien.solver.newton import Newton
from mien.solver.penalty import nuclear_norm
from mien.solver.sketch import run_in_sketch
from mien.solver.spectrum import Spectrum, gram
from mien.support.arrays import Floats, Ints

FIRST_ROUND, ROUND_GROWTH, LONGEST_ROUND = 30, 9, 240
# Steps that bound each sketch. A clip's second knows its X. A single frame only chooses its working set.
SKETCH_STEPS, SCOUTING_STEPS = (0, 14, 66), (0, 24)
# Newton's steps cost the cube of the non-zero entries, so ADMM first takes a step for every few of them.
NEWTON_STEPS, ENTRIES_PER_STEP = 60, 3
# Float32 serves until the gap is this small, or has failed to close for this many steps.
SINGLE_GAP, SINGLE_STEPS = 3e-5, 300
# Sizes of V: float32 saves a small one too little to be worth its rounding, and a large one needs a sketch.
SMALL, LARGE = 2**13, 2**17
# A sketch is of use if it leaves out less than this share of the atoms' energy.
SKETCH_LOSS = 0.25


class Search:
    """The best answer and the best lower bound so far for each clip. Clips have unit norm."""

    def __init__(self, problem: Problem, basis: Basis, error: Floats, tol: float) -> None:
        self.problem, self.basis, self.tol = problem, basis, tol
        count, frames, _ = problem.Y.shape
        self.n, self.r = basis.single.V.shape
        self.X = np.zeros((count, frames, self.n))
        self.upper, self.lower = problem.lambda_l * nuclear_norm(problem.Y), np.zeros(count)
        self.gap: Floats = np.ones(count)
        self.steps: Ints = np.zeros(count, np.intp)
        self._rounding = 2 * problem.lambda_l * error
        rho = np.full((count, 1, 1), 3 * np.sqrt(self.n * frames))
        self._point = Iterate(np.zeros(self.X.shape), np.zeros(problem.Y.shape), gram(problem.Y), rho)
        self._correlations: Floats = np.zeros(self.X.shape, np.float32)
        self._inertia = np.zeros((count, 1, 1))
        # The step at which Newton's method was last tried. If it fails, it waits for twice as many.
        self._newton_tried = np.zeros(count, np.intp)

    def run(self, max_iter: int, guess: Floats | None) -> Iterator[Ints]:
        """Work until every clip is certified or out of steps. After each round, yield the clips it moved."""
        clips = np.arange(len(self.X))
        sketched = guess is None and self.n * self.r > LARGE and self.basis.sketch_loss < SKETCH_LOSS
        if guess is not None:
            self._start_from(guess)
            yield clips
        for number in range(max_iter):
            clips = clips[(self.gap[clips] > self.tol) & (self.steps[clips] < max_iter)]
            if not len(clips):
                return
            if sketched and not number:
                self._sketch_round(clips, max_iter)
            else:
                self._admm_round(clips, number, max_iter)
            self._correlations[clips] = self._certify(clips, self._point.X[clips], self._point.dual[clips])
            # Early on, ADMM closes a small gap sooner than Newton's method can start.
            for clip in clips[self.gap[clips] > (10 if number < 2 else 1) * self.tol]:
                entries = np.count_nonzero(self._point.X[clip])
                if self.steps[clip] >= max(entries / ENTRIES_PER_STEP, 2 * self._newton_tried[clip]):
                    self._newton_tried[clip] = self.steps[clip]
                    self._polish(int(clip), max_iter)
            yield clips

    def _start_from(self, guess: Floats) -> None:
        problem = self.problem
        guess = np.maximum(guess, 0) if problem.penalty.nonnegative else guess
        # A guess whose entries alone cost more than X = 0 does is of no use, and might overflow.
        guess[np.abs(guess).max(axis=(1, 2)) > self.upper] = 0
        residual = problem.residual(problem.atoms.combine(guess))
        useful = np.flatnonzero(problem.objective(guess, residual) < self.upper)
        guess, residual = guess[useful], residual[useful]
        spectrum = Spectrum(gram(residual))
        dual = spectrum.scale(
            residual, problem.lambda_l / np.maximum(spectrum.values, self._floor(useful, self.tol))
        )
        correlations = self._certify(useful, guess, dual)
        dual *= problem.penalty.feasible_scales(correlations)
        self._point.assign(useful, Iterate(guess, dual, gram(residual), self._point.rho[useful]))

    def _sketch_round(self, clips: Ints, max_iter: int) -> None:
        bounds = SKETCH_STEPS if self.X.shape[1] > 1 else SCOUTING_STEPS
        for first, last in pairwise(np.minimum(bounds, max_iter)):
            if first < last and len(clips := clips[self.steps[clips] == first]):
                point, limits = self._point.select(clips), self._limits(clips, last - self.steps[clips])
                self.steps[clips] += run_in_sketch(self.problem.select(clips), self.basis, point, limits)
                self._point.assign(clips, point)

    def _adapt(self, clips: Ints) -> None:
        point, lambda_g = self._point, self.problem.penalty.lambda_g
        point.rho[clips] = balanced_rho(point.rho[clips], point.X[clips], self._correlations[clips], lambda_g)
        values = Spectrum(point.residual_gram[clips]).values
        lost_rank = (values[:, :1] < 1e-3 * values[:, -1:]) | (self._inertia[clips] > 0)
        # Inertia slows a clip that is not stuck, as one that has left its sketch early is not.
        is_slow = self.steps[clips, None, None] >= FIRST_ROUND
        self._inertia[clips] = 0.05 * values[:, -1:] * (lost_rank & is_slow)

    def _admm_round(self, clips: Ints, number: int, max_iter: int) -> None:
        """Advance each clip in the cheapest form of the problem that can still help it."""
        sizes = np.full(len(self.X), self.n)
        if number:
            self._adapt(clips)
            # Sets grow from round to round, so a clip that keeps missing atoms ends with them all.
            sizes[clips] = working_set.set_sizes(self._point.X[clips], growth=1.25 + 0.25 * number)
        steps = np.minimum(min(FIRST_ROUND + ROUND_GROWTH * number, LONGEST_ROUND), max_iter - self.steps)
        precise = (self.gap < SINGLE_GAP) | (self.steps > SINGLE_STEPS) | (self.n * self.r <= SMALL)
        for single in (True, False):
            for batch in working_set.batches(clips[precise[clips] != single], sizes, self.n, self.r):
                self.steps[batch] += self._advance(batch, single, sizes[batch], steps[batch], tune=not number)

    def _advance(self, clips: Ints, single: bool, sizes: Ints, steps: Ints, tune: bool) -> Ints:
        problem, point = self.problem.select(clips), self._point.select(clips)
        limits = self._limits(clips, steps)
        if single:
            Y, sigma = problem.Y.astype(np.float32), problem.sigma.astype(np.float32)
            problem = replace(problem, Y=Y, atoms=self.basis.single, sigma=sigma)
        if sizes[0] == self.n:
            taken = run_admm(problem, point, limits, tune)
        else:
            taken = working_set.run_on_working_sets(problem, point, limits, self._correlations[clips], sizes)
        self._point.assign(clips, point)
        return taken

    def _limits(self, clips: Ints, steps: Ints) -> Limits:
        # The margin saves a second round when the estimate is a little hopeful.
        return Limits(0.97 * self.tol, steps, self._floor(clips, min(self.tol, 1e-2)), self._inertia[clips])

    def _polish(self, clip: int, max_iter: int) -> None:
        """Try to finish with Newton's method. ADMM's iterate is left as it is, in case that fails."""
        clips = np.array([clip])
        point, correlations = self._point, self._correlations[clips]
        newton = Newton(self.problem.select(clips), point.X[clip], point.dual[clip], point.rho[clip].item())
        for _ in range(min(NEWTON_STEPS, max_iter - self.steps[clip])):
            # Smoothing in step with the gap keeps Newton's model good where the residual loses rank.
            if not newton.step(correlations[0], self._floor(clips, 3 * self.gap[clip]).item()):
                return
            self.steps[clip] += 1
            correlations = self._certify(clips, newton.X[None], newton.dual[None])
            if self.gap[clip] <= self.tol:
                return

    def _floor(self, clips: Ints, gap: float) -> Floats:
        """Return a smoothing of the nuclear norm that costs a tenth of ``gap`` at most."""
        share = 0.1 * max(gap, 1e-12) / (self.problem.lambda_l * self.X.shape[1])
        return np.asarray(share * self.upper[clips, None, None])

    def _certify(self, clips: Ints, X: Floats, dual: Floats) -> Floats:
        """Score a primal and a dual point in float64 on the whole dictionary, and return the correlations."""
        problem = self.problem.select(clips)
        upper = problem.objective(X, problem.residual(problem.atoms.combine(X)))
        better = upper < self.upper[clips]
        self.X[clips[better]], self.upper[clips[better]] = X[better], upper[better]
        correlations = problem.correlations(dual)
        self.lower[clips] = np.fmax(self.lower[clips], problem.lower_bound(dual, correlations))
        self.gap = (np.maximum(self.upper - self.lower, 0) + self._rounding) / self.upper
        return correlations
