"""How many events would pair if a coder had not looked: found by moving the marks, then pairing again."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mien.annotations.matching import count_pairs
from mien.support.arrays import Floats

TRIALS = 64
# Swaps among fewer stretches are mostly noise, which the largest count would take for chance agreement.
ENOUGH_TO_SWAP = 12
# If more of its events than this run into the end of a stretch, a coding starts them whether they fit or not.
CUT_SHARE = 0.1


class Stretch(NamedTuple):
    """Unbroken time that counts, on one face, with both codings' sorted events timed from its start."""

    recording: int
    start: float
    length: float
    events: tuple[Floats, Floats]


def chance_pairs(stretches: Sequence[Stretch], tolerance: float) -> Floats:
    """For each stretch, the mean number of pairs with the first coding slid, the second slid, and swaps.

    Sliding allows for a coder who knows how many events to expect but not when. Swapping allows for one
    who knows when they usually come, but not in which recording.
    """
    order = np.random.default_rng(0).permutation(len(stretches))
    # Neighbours on both sides of a shuffled ring, so that the two codings are treated alike.
    steps = np.unique(np.arange(-TRIALS // 2, TRIALS // 2 + 1) % max(len(order), 1))
    rooms = [_rooms(stretches, side, tolerance) for side in (0, 1)]
    if len(order) < ENOUGH_TO_SWAP and any(room is not None for room in rooms):
        steps = steps[:0]
    pairs = np.zeros((len(order), 3))
    for place, index in enumerate(order.tolist()):
        own = stretches[index]
        ring = [stretches[other] for other in order[(place + steps) % len(order)].tolist()]
        # Faces that are filmed together may well act together.
        others = [one for one in ring if (one.recording, one.start) != (own.recording, own.start)]
        for side, room in enumerate(rooms):
            if not len(fixed := own.events[1 - side][:, 0]):
                continue
            if room is not None:
                pairs[index, side] = _mean_pairs(fixed, _slid(own.events[side][:, 0], room[index]), tolerance)
            pairs[index, 2] += _mean_pairs(fixed, [one.events[side][:, 0] for one in others], tolerance) / 2
    return pairs


def _rooms(stretches: Sequence[Stretch], side: int, tolerance: float) -> Floats | None:
    """For each stretch, the seconds in which one coding's events could have started.

    None if most of them fill their clips, as labels of whole clips do: those have no timing to be tested.
    """
    lengths = np.array([stretch.length for stretch in stretches])
    rooms = lengths - [np.diff(one.events[side]).min(initial=one.length) for one in stretches]
    counts = [len(stretch.events[side]) for stretch in stretches]
    if not any(counts) or np.median(np.repeat(rooms, counts)) <= tolerance:
        return None
    starts, ends = np.concatenate([stretch.events[side] for stretch in stretches]).T
    is_cut = (starts > 0) & np.isclose(ends, np.repeat(lengths, counts), rtol=0, atol=0.001)
    return lengths if is_cut.mean() > CUT_SHARE else rooms


def _slid(onsets: Floats, room: float) -> list[Floats]:
    """The onsets moved together in even steps, wrapping around."""
    shifts = (np.arange(TRIALS) + 0.5) * room / TRIALS
    return list(np.sort((onsets + shifts[:, None]) % room)) if room > 0 else [onsets]


def _mean_pairs(onsets: Floats, trials: list[Floats], tolerance: float) -> float:
    """All the trials are paired at once, far apart on one time line."""
    if not trials:
        return 0.0
    moved = np.concatenate(trials)
    starts = np.arange(len(trials)) * (max(onsets[-1], moved.max(initial=0)) + tolerance + 1)
    moved += np.repeat(starts, [len(trial) for trial in trials])
    return count_pairs((onsets + starts[:, None]).ravel(), moved, tolerance) / len(trials)
