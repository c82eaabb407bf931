"""Sums over each group's atoms, and the reverse."""

import numpy as np

from mien.support.arrays import Floats, Ints

# Up to this many groups, a product with a matrix of zeros and ones is faster than indexing.
FEW_GROUPS = 32


class Grouping:
    """Each atom's group: ``index`` has one entry per atom, or a row per clip for working sets."""

    def __init__(self, index: Ints, count: int) -> None:
        self.index, self.count = index, count
        self._members: dict[type, Floats] = {}
        self._by_product = index.ndim == 1 and count <= FEW_GROUPS

    @classmethod
    def of(cls, index: Ints) -> Grouping:
        """Return the grouping of atoms whose groups are numbered from zero."""
        return cls(index, int(index.max()) + 1)

    def select(self, clips: Ints) -> Grouping:
        """Return the grouping of some clips."""
        return self if self.index.ndim == 1 else Grouping(self.index[clips], self.count)

    def totals(self, per_atom: Floats) -> Floats:
        """Sum clips × atoms values into clips × groups, in float64."""
        if self._by_product:
            return np.asarray(per_atom @ self._membership(per_atom.dtype.type), np.float64)
        clips = len(per_atom)
        sums = np.bincount(self._cells(clips).ravel(), per_atom.ravel(), clips * self.count)
        return np.asarray(sums, dtype=np.float64).reshape(clips, self.count)

    def spread(self, per_group: Floats) -> Floats:
        """Give each atom its group's value."""
        if self._by_product:
            return np.asarray(per_group @ self._membership(per_group.dtype.type).T)
        return per_group.take(self._cells(len(per_group)), mode="wrap")

    def _cells(self, clips: int) -> Ints:
        return self.index + self.count * np.arange(clips)[:, None]

    def _membership(self, dtype: type) -> Floats:
        if dtype not in self._members:
            self._members[dtype] = np.eye(self.count, dtype=dtype)[self.index]
        return self._members[dtype]
