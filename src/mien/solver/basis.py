"""Coordinates in which no step of the solver depends on the number of features."""

import numpy as np

from mien.solver.spectrum import Spectrum, gram
from mien.support.arrays import Floats, Ints

# How far rounding can move an eigenvalue of the Gram matrix of a unit-norm clip.
GRAM_NOISE = 1e-14


class Atoms:
    """The n × r matrix V, shared by all clips, or a stack with each clip's own rows of it."""

    def __init__(self, V: Floats, transposed: Floats | None = None) -> None:
        self.V, self.transposed = V, V.mT if transposed is None else transposed

    def combine(self, X: Floats) -> Floats:
        """Return X V."""
        return _product(X, self.V)

    def correlate(self, rows: Floats) -> Floats:
        """Return rows Vᵀ."""
        return _product(rows, self.transposed)

    def select(self, clips: Ints) -> Atoms:
        """Return the atoms of some clips."""
        return self if self.V.ndim == 2 else Atoms(self.V[clips])


class Basis:
    """D = scale · U diag(sigma) Vᵀ with r = min(d, n) columns.

    U is orthonormal and the product is exact, both to rounding, which is all that the certificate needs.
    V is orthonormal except along singular values lost in rounding, where it has no effect on a step.
    """

    def __init__(self, D: Floats) -> None:
        peak = max(D.max(), -D.min()) or 1.0
        span, inside = np.linalg.qr(D / peak) if D.shape[0] > D.shape[1] else (None, D / peak)
        squares, vectors = np.linalg.eigh(inside @ inside.T)
        vectors = vectors[:, ::-1].copy()
        self.U: Floats = vectors if span is None else (vectors.T @ span.T).T
        V = inside.T @ vectors
        lengths = np.sqrt(np.einsum("nr,nr->r", V, V))
        V /= np.where(lengths > 0, lengths, 1)
        typical_atom = np.sqrt(squares.sum() / len(V)) or 1.0
        self.scale = float(peak * typical_atom)
        self.n_atoms = len(V)
        self.longest_atom = float(np.sqrt(np.einsum("dn,dn->n", inside, inside).max()) / typical_atom)
        self.sigma: Floats = lengths / typical_atom
        self.double, self.single = Atoms(V), _in_float32(V)
        leading = max(1, len(lengths) // 4)
        # The leading part of the basis, the rest of it, and the share of the atoms' energy in the rest.
        self.sketch = _in_float32(V[:, :leading])
        self.tail = Atoms(self.single.V[:, leading:], self.single.transposed[leading:])
        self.sketch_loss = float(np.sum(self.sigma[leading:] ** 2) / len(V))

    def project(self, clips: Floats, grams: Floats, tol: float) -> tuple[Floats, Floats, Floats]:
        """Return clips (clips × τ × d) in this basis at unit norm, their norms, and a bound on rounding.

        What lies outside the span of the atoms matters only through its τ × τ Gram matrix, so it
        becomes τ more coordinates.
        """
        norms = np.sqrt(grams.trace(axis1=1, axis2=2))
        divisors = norms[:, None, None]
        inside = _product(clips, self.U) / divisors
        error = np.full(len(clips), GRAM_NOISE)
        if len(self.U) == len(self.sigma):
            return inside, norms, error
        rest = Spectrum(grams / divisors**2 - gram(inside))
        outside = rest.root()
        # Subtracting Gram matrices saves a product with U, but loses digits where the rest is small.
        cancellation = (GRAM_NOISE / np.sqrt(rest.values**2 + GRAM_NOISE)).sum(axis=(1, 2))
        rough = cancellation > 0.01 * tol * rest.values.sum(axis=(1, 2))
        if rough.any():
            exact = clips[rough] / divisors[rough] - _product(inside[rough], self.U.T)
            factor = np.asarray(np.linalg.qr(exact.mT, mode="r")).mT
            outside[rough] = 0
            outside[rough, :, : factor.shape[2]] = factor
        return np.concatenate([inside, outside], axis=2), norms, error + np.where(rough, 0, cancellation)


def _in_float32(V: Floats) -> Atoms:
    # A product with a few rows is faster when its matrix is not a transposed view.
    single = V.astype(np.float32, order="C")
    return Atoms(single, single.T.copy())


def _product(rows: Floats, matrix: Floats) -> Floats:
    if matrix.ndim == 3:
        return np.asarray(rows @ matrix)
    # One tall product is several times faster than a product per clip.
    return np.asarray(rows.reshape(-1, rows.shape[-1]) @ matrix).reshape(*rows.shape[:-1], matrix.shape[1])
