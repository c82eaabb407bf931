"""Frames × columns in pieces, which models and their folds share. Whole copies would fill the memory."""

from collections.abc import Iterable, Iterator

import numpy as np

from mien.support.arrays import Bools, Floats, Ints


class Stack:
    """One piece or more, each below the last. Frames are asked for in order."""

    def __init__(self, pieces: Iterable[Floats]) -> None:
        self.pieces = list(pieces)
        self._borders = np.cumsum([0, *map(len, self.pieces)])

    @classmethod
    def joined(cls, stacks: Iterable[Stack]) -> Stack:
        return cls(piece for stack in stacks for piece in stack.pieces)

    def __matmul__(self, directions: Floats) -> Floats:
        return np.concatenate([piece @ directions for piece in self.pieces])

    def whole(self) -> Floats:
        return np.concatenate(self.pieces)

    def rows(self, frames: Ints) -> Floats:
        return np.concatenate([self.pieces[0][:0], *self._parts(frames)])

    def mean(self, frames: Ints) -> Floats:
        return np.asarray(np.sum([part.sum(axis=0) for part in self._parts(frames)], axis=0) / len(frames))

    def take(self, is_wanted: Bools) -> Stack:
        return Stack([*self._parts(np.flatnonzero(is_wanted))] or [self.pieces[0][:0]])

    def filled(self, lacking: float) -> Stack:
        """With each column's mean in place of NaN, or ``lacking`` if it has none."""
        has_gaps = [np.isnan(piece.max(initial=0)) for piece in self.pieces]
        if not any(has_gaps):
            return self
        counts = np.sum([(~np.isnan(piece)).sum(axis=0) for piece in self.pieces], axis=0)
        sums = np.sum([np.nansum(piece, axis=0) for piece in self.pieces], axis=0)
        usual = np.where(counts > 0, sums / counts.clip(1), lacking).astype(sums.dtype)
        return Stack(
            np.where(np.isnan(piece), usual, piece) if is_gappy else piece
            for piece, is_gappy in zip(self.pieces, has_gaps, strict=True)
        )

    def _parts(self, frames: Ints) -> Iterator[Floats]:
        """Those of each piece. A piece that is wanted whole is not copied."""
        firsts = np.searchsorted(frames, self._borders)
        for place in np.flatnonzero(np.diff(firsts)).tolist():
            piece, own = self.pieces[place], frames[firsts[place] : firsts[place + 1]]
            yield piece if len(own) == len(piece) else piece[own - self._borders[place]]
