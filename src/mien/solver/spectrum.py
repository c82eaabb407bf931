"""The eigenbasis of each clip's frames. Arrays here are clips × τ × anything."""

import numpy as np

from mien.support.arrays import Floats


def gram(rows: Floats) -> Floats:
    """Return the τ × τ inner products of the rows."""
    return np.asarray(rows @ rows.mT)


def inner(left: Floats, right: Floats) -> Floats:
    """Return one Frobenius inner product per clip."""
    return np.asarray(np.vecdot(left, right).sum(axis=-1))


class Spectrum:
    """The singular values (τ × 1) and left singular vectors of rows whose Gram matrix is given.

    One frame needs no rotation, and skipping it speeds up that common case.
    """

    def __init__(self, gram: Floats, dtype: type[np.floating] | np.dtype[np.floating] = np.float64) -> None:
        self.vectors: Floats | None = None
        if gram.shape[-1] > 1:
            squares, self.vectors = np.linalg.eigh(gram)
            self._rotation = self.vectors.astype(dtype, copy=False)
            gram = squares[..., None]
        self.values: Floats = np.sqrt(np.abs(gram))

    def rotate(self, rows: Floats) -> Floats:
        """Express rows in the eigenbasis."""
        return rows if self.vectors is None else self._rotation.mT @ rows

    def restore(self, rows: Floats) -> Floats:
        """Undo `rotate`."""
        return rows if self.vectors is None else self._rotation @ rows

    def restore_gram(self, gram: Floats) -> Floats:
        """Turn the Gram matrix of rotated rows into that of the restored rows."""
        return gram if self.vectors is None else self.vectors @ gram @ self.vectors.mT

    def root(self) -> Floats:
        """Return τ × τ rows with the same Gram matrix."""
        return self.values if self.vectors is None else self.vectors * self.values.mT

    def scale(self, rows: Floats, factors: Floats) -> Floats:
        """Multiply each singular direction of the rows by its factor."""
        if self.vectors is None:
            return rows * factors.astype(rows.dtype)
        return np.asarray(((self._rotation * factors.mT.astype(rows.dtype)) @ self._rotation.mT) @ rows)
