"""Which time to keep around timed marks.

More marks only ever call for less time around the earlier ones, so adding marks never needs old recordings.
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mien.annotations import Mark, spans
from mien.examples.excerpts import is_example, is_timed, times_of
from mien.face.track import FaceChoice
from mien.labels import CODED, RESERVED
from mien.support.arrays import Floats

# This much is shared out as margins, within the bounds for each side of a mark. As much again is coded time.
BACKGROUND_SECONDS = 300.0
MARGIN_SECONDS = (3.0, 10.0)
CODED_PIECE_SECONDS = 15.0
# Multiples of this, modulo 1, are spread evenly however many are taken.
GOLDEN = 0.6180339887

Subject = tuple[Path, FaceChoice]


def wanted_time(marks: Sequence[Mark]) -> dict[Subject, Floats]:
    """The spans to keep of each face in each recording."""
    timed = [mark for mark in marks if is_timed(mark) and is_example(mark)]
    margin = float(np.clip(BACKGROUND_SECONDS / max(len(timed), 1), *MARGIN_SECONDS))
    wanted: dict[Path, dict[FaceChoice, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    for mark in timed:
        start, end = times_of(mark)
        wanted[mark.path][mark.face].append((max(start - margin, 0), end + margin))
    for path, face, start, end in _coded_pieces(marks):
        for one in [face] if face or not wanted[path] else list(wanted[path]):
            wanted[path][one].append((start, end))
    return {
        (path, face): spans.union(spans.as_spans(own))
        for path, faces in wanted.items()
        for face, own in faces.items()
    }


def attended_time(marks: Sequence[Mark]) -> Floats:
    """Where one face's marks say anything: everywhere, or else in coded time and around marks outside it."""
    if not len(coded := spans.union(spans.as_spans(times_of(one) for one in marks if one.label == CODED))):
        return spans.as_spans([(-np.inf, np.inf)])
    acted = spans.as_spans(times_of(mark) for mark in marks if mark.label not in RESERVED)
    outside = acted[~spans.covers(coded, acted.mean(axis=1))]
    return spans.union(np.vstack([coded, outside + max(MARGIN_SECONDS) * np.array([-1, 1])]))


def _coded_pieces(marks: Sequence[Mark]) -> list[tuple[Path, FaceChoice, float, float]]:
    """An even sample of the coded time."""
    ranked = {
        (mark.path, mark.face, start, min(start + CODED_PIECE_SECONDS, end)): (index + 1000 * end)
        * GOLDEN
        % 1
        for mark in marks
        if mark.label == CODED
        for first, end in [times_of(mark)]
        for index, start in enumerate(np.arange(first, end, CODED_PIECE_SECONDS).tolist())
    }
    pieces = sorted(ranked, key=lambda piece: (ranked[piece], piece[0]))
    seconds = np.cumsum([end - start for *_, start, end in pieces])
    return pieces[: np.searchsorted(seconds, BACKGROUND_SECONDS, side="right")]
