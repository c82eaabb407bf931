"""Decide when and where to run the detector, which costs as much as three meshes."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain, takewhile

import numpy as np

from mien.face.mesh import Mesh
from mien.face.region import OTHER_WAYS_UP, Region
from mien.media.frame import Frame
from mien.support.arrays import Pixels

GLIMPSE_SIDE = 32
CHANGED_LEVELS = 16
CHANGED_CELLS = 3
BLANK_LEVELS = 4
# Seconds between looks at the picture while every face is followed, and between searches of a still scene.
LOOK_PERIOD = 0.5
SEARCH_PERIOD = 2.0
EMPTY_SEARCH_PERIOD = 0.125
EXPECTED_BACK_SECONDS = 30.0
# The detector sees a face region down to about a twelfth of its window.
TILE_ZOOMS = (2.5, 6.0)
MIN_TILE_PIXELS = 200
TILE_STEP = 0.8
SMALL_FACE = 1 / 6


class Search:
    """Searches where the picture has changed, and a little at a time elsewhere.

    The schedule follows absolute time, so that chunks of a recording search at the same moments.
    """

    def __init__(self) -> None:
        self._searched: Pixels | None = None
        self._time = -math.inf
        self._lost: tuple[float, Region] | None = None
        self._quarters = 0

    def lose(self, region: Region, time: float) -> None:
        """Note that a face was lost here, or that its mesh is in doubt."""
        self._lost = time, region

    def recover(self) -> None:
        """Note that every face seen so far is followed again."""
        self._lost = None

    def expects_a_face(self, time: float) -> bool:
        """Whether one was lost so lately that every frame is watched for its return."""
        return self._lost is not None and time - self._lost[0] <= EXPECTED_BACK_SECONDS

    def windows(self, frame: Frame, found: Sequence[Mesh]) -> Iterator[Region]:
        """Where to look in this frame. The caller adds to ``found`` as it goes, which can end the search."""
        before, self._time = self._time, frame.time
        if found:
            # The next face is likely to be the same way up.
            self._quarters = round(found[0].region.angle / (math.pi / 2))
        return (window.turned(self._quarters) for window in self._windows(frame, found, before))

    def _windows(self, frame: Frame, found: Sequence[Mesh], before: float) -> Iterator[Region]:
        period = SEARCH_PERIOD if found else EMPTY_SEARCH_PERIOD
        if found and not (self.expects_a_face(frame.time) or ticks(before, frame.time, LOOK_PERIOD)):
            return
        glimpse = frame.glimpse(GLIMPSE_SIDE)
        if not found and np.ptp(glimpse) < BLANK_LEVELS:
            self._searched = None
            return
        earlier = self._searched
        if earlier is None:
            self._searched = glimpse
            yield from _thorough(frame, found)
            yield from _turned([_whole(frame)])
            yield from takewhile(lambda _: not found, _turned([_wide(frame), *chain(*_tilings(frame))]))
            return
        change = _changed_part(glimpse, earlier, frame, found)
        count = len(found)
        if change or (self._lost and self._lost[0] == frame.time):
            self._searched = glimpse
            yield from self._likely_windows(frame, found, change)
        if len(found) == count and ticks(before, frame.time, period):
            yield _in_turn(frame, math.floor(frame.time / period), any_face=bool(found))

    def _likely_windows(self, frame: Frame, found: Sequence[Mesh], change: Region | None) -> Iterator[Region]:
        """The whole picture, then close up where a small face was lost or something moved."""
        whole, count = _whole(frame), len(found)
        yield whole
        if self._lost and self._lost[0] == frame.time and len(found) == count:
            yield from _turned([whole])
        if len(found) > count:
            return
        if self._lost and self._lost[1].side < SMALL_FACE * whole.side:
            lost_at, region = self._lost
            yield Region(region.x, region.y, 5 * region.side)
            if lost_at == frame.time and len(found) == count:
                yield from _thorough(frame, found)
        elif change and change.side < whole.side / TILE_ZOOMS[0]:
            yield change._replace(side=max(1.5 * change.side, MIN_TILE_PIXELS))


def _in_turn(frame: Frame, turn: int, any_face: bool) -> Region:
    """The whole picture every other turn, each way up if it seems empty, and between those another window."""
    whole = _whole(frame)
    if turn % 2 == 0:
        return whole if any_face else whole.turned(turn // 2 % 4)
    others = [*(_turned([whole]) if any_face else [_wide(frame)]), *chain(*_tilings(frame))]
    return others[turn // 2 % len(others)]


def ticks(before: float, now: float, period: float) -> bool:
    """Whether a multiple of the period has passed between two times."""
    return before == -math.inf or math.floor(before / period) != math.floor(now / period)


def _changed_part(glimpse: Pixels, earlier: Pixels, frame: Frame, found: Sequence[Mesh]) -> Region | None:
    """The region in which anything has moved, other than the people already followed."""
    changed = np.abs(glimpse.astype(np.int16) - earlier) > CHANGED_LEVELS
    across, down = GLIMPSE_SIDE / frame.width, GLIMPSE_SIDE / frame.height
    for mesh in found:
        x, y, reach = mesh.region.x, mesh.region.y, 0.7 * mesh.region.side
        left, right, top = (x - reach) * across, (x + reach) * across + 1, (y - reach) * down
        changed[max(int(top), 0) :, max(int(left), 0) : max(int(right), 0)] = False
    rows, columns = np.nonzero(changed)
    if len(rows) < CHANGED_CELLS:
        return None
    left, right = columns.min() / across, (columns.max() + 1) / across
    top, bottom = rows.min() / down, (rows.max() + 1) / down
    return Region((left + right) / 2, (top + bottom) / 2, max(right - left, bottom - top))


def _thorough(frame: Frame, found: Sequence[Mesh]) -> Iterator[Region]:
    """The whole picture, then ever smaller tiles for as long as its faces are small or not yet found."""
    yield _whole(frame)
    for tiles in _tilings(frame):
        yield from tiles
        if found and min(mesh.region.side for mesh in found) > SMALL_FACE * tiles[0].side:
            break
    if not found:
        yield _wide(frame)


def _whole(frame: Frame) -> Region:
    return Region(frame.width / 2, frame.height / 2, max(frame.width, frame.height))


def _wide(frame: Frame) -> Region:
    """The window for a face that fills the picture."""
    whole = _whole(frame)
    return whole._replace(side=2.5 * whole.side)


def _turned(windows: list[Region]) -> list[Region]:
    """The detector sees a face up to about 60° from upright, so each other way up needs its own windows."""
    return [window.turned(quarters) for quarters in OTHER_WAYS_UP for window in windows]


def _tilings(frame: Frame) -> list[list[Region]]:
    sides = [_whole(frame).side / zoom for zoom in TILE_ZOOMS]
    return [
        [Region(x, y, side) for y in _centres(frame.height, side) for x in _centres(frame.width, side)]
        for side in sides
        if side >= MIN_TILE_PIXELS
    ]


def _centres(length: int, side: float) -> list[float]:
    steps = math.ceil((length - side) / (TILE_STEP * side))
    return [side / 2 + (length - side) * k / steps for k in range(steps + 1)] if steps > 0 else [length / 2]
