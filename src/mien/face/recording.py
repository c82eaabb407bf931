"""Follow the faces through a span of a video, a folder of frames or a still, as appearances."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from mien.face.ahead import read_ahead
from mien.face.appearances import Lane
from mien.face.roster import Roster
from mien.face.sightings import STEADY_SECONDS, signatures
from mien.face.skipping import follow
from mien.face.track import Track
from mien.face.tracker import FaceTracker, absent
from mien.media.frame import Frame
from mien.support.arrays import Floats
from mien.support.threads import one_thread

# At a cut, every frame of the moments before is this unlike every frame of those after. A blink passes.
CUT_LOOKS, CUT_SECONDS = 0.15, 0.3

Rows = list[tuple[int, Track]]
"""A face's one-frame tracks, each with the index of its frame."""


def track_frames(frames: Iterable[Frame], may_skip: bool = True) -> list[Lane]:
    """Every appearance of a face, in as few lanes as will hold them; one empty lane if there is no face."""
    tracker = FaceTracker(roster=Roster(lone_face_stays=False))
    times: list[float] = []
    faces: dict[int, Rows] = defaultdict(list)
    with read_ahead(frames) as coming, one_thread():
        steps = follow(tracker, coming) if may_skip else ((one.time, tracker.step(one)) for one in coming)
        for time, found in steps:
            for number, row in found.items():
                faces[number].append((len(times), row))
            times.append(time)
    appearances = []
    for number in list(faces):
        rows = [(index, tracker.in_hindsight(number, row)) for index, row in faces.pop(number)]
        present = np.flatnonzero(np.concatenate([row.seen for _, row in rows]).any(axis=1))
        appearances += _unbroken([rows[place] for place in present])
    return _packed(sorted(appearances, key=lambda rows: rows[0][0]), np.array(times, float))


def _unbroken(rows: Rows) -> list[Rows]:
    """Part what the tracker took for one face wherever it may have become another: it has no hindsight."""
    if not rows:
        return []
    times = np.concatenate([row.times for _, row in rows])
    looks = signatures(np.concatenate([row.crops for _, row in rows]))

    def is_break(at: int) -> bool:
        first, last = np.searchsorted(times, [times[at - 1] - CUT_SECONDS, times[at] + CUT_SECONDS])
        likeness = (looks[first:at] @ looks[at:last].T).max()
        return bool(times[at] - times[at - 1] > STEADY_SECONDS or 1 - likeness > CUT_LOOKS)

    # Nearly every frame is like the one just before it, which settles the matter.
    is_doubtful = (np.diff(times) > STEADY_SECONDS) | (1 - np.vecdot(looks[1:], looks[:-1]) > CUT_LOOKS)
    edges = [0, *filter(is_break, (np.flatnonzero(is_doubtful) + 1).tolist()), len(rows)]
    return [rows[first:last] for first, last in pairwise(edges)]


def _packed(appearances: list[Rows], times: Floats) -> list[Lane]:
    ends: list[int] = []
    lanes = []
    for number, rows in enumerate(appearances or [[]]):
        free = next((index for index, end in enumerate(ends) if end < rows[0][0]), len(ends))
        if free == len(ends):
            lanes.append(Lane(absent(times), np.full(len(times), -1)))
        ends[free : free + 1] = [rows[-1][0] if rows else 0]
        track, owners = lanes[free]
        while rows:
            index, row = rows.pop()
            owners[index], track.seen[index] = number, row.seen
            track.landmarks[index], track.pose[index], track.crops[index] = row.landmarks, row.pose, row.crops
    return lanes
