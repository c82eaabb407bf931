"""A long track in pieces, so that a model with one more mark shares nearly all its frames with the last."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mien.face.track import FrontEnd, Track, joined
from mien.support.arrays import Bools, Floats, Ints

PIECE_SECONDS = 20.0


@dataclass(frozen=True, eq=False)
class PiecedTrack:
    """It reads as a `Track` does, but for the large arrays, which `take` gives.

    ``pieces`` is in order. Each is numbered by its place in time, so the frames alone decide the cuts.
    """

    front_end: FrontEnd
    pieces: Mapping[int, Track]

    @classmethod
    def of(cls, track: Track) -> PiecedTrack:
        """Its pieces share the track's arrays."""
        numbers, firsts = np.unique(track.times // PIECE_SECONDS, return_index=True)
        stretches = map(slice, firsts, [*firsts[1:], None], strict=False)  # A track may be empty.
        return cls(track.front_end, dict(zip(map(int, numbers), map(track.take, stretches), strict=True)))

    def __len__(self) -> int:
        return sum(map(len, self.pieces.values()))

    @cached_property
    def times(self) -> Floats:
        return np.concatenate([piece.times for piece in self.pieces.values()])

    @cached_property
    def present(self) -> Bools:
        return np.concatenate([piece.present for piece in self.pieces.values()])

    @cached_property
    def visible(self) -> Bools:
        return np.concatenate([piece.visible for piece in self.pieces.values()])

    def take(self, frames: slice | Ints | Bools) -> Track:
        """Some of its frames, in order of time. They must only be read."""
        is_wanted = np.zeros(len(self.times), bool)
        is_wanted[frames] = True
        parts = [piece.take_shared(own) for _, piece, own in self._with(is_wanted)]
        parts = parts or [next(iter(self.pieces.values())).take(slice(0))]
        return joined(parts) if len(parts) > 1 else parts[0]

    def kept(self, is_wanted: Bools) -> PiecedTrack:
        """With no other frames in memory."""
        pieces = {number: one if own.all() else one.take(own) for number, one, own in self._with(is_wanted)}
        return PiecedTrack(self.front_end, pieces)

    def joined(self, later: PiecedTrack) -> PiecedTrack:
        """With another's frames as well. Where both have a frame, the later stands."""
        pieces = {**self.pieces, **later.pieces}
        for number in self.pieces.keys() & later.pieces.keys():
            pieces[number] = joined([self.pieces[number], later.pieces[number]])
        return PiecedTrack(self.front_end, dict(sorted(pieces.items())))

    def _with(self, is_wanted: Bools) -> list[tuple[int, Track, Bools]]:
        """The pieces that hold wanted frames, each with its number and its share of ``is_wanted``."""
        numbers = np.unique(self.times[is_wanted] // PIECE_SECONDS)
        firsts = np.searchsorted(self.times, numbers * PIECE_SECONDS).tolist()
        return [
            (number, piece, is_wanted[first : first + len(piece)])
            for number, first in zip(map(int, numbers), firsts, strict=True)
            for piece in [self.pieces[number]]
        ]
