"""Run the networks only on the frames of a recording that their neighbours do not explain.

Where a face's thumbnail changes evenly from one frame to a later one, so does its mesh. The frames between
get a mesh on the line between those two, and a crop of their own pixels.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Self

import cv2
import numpy as np

from mien.face.align import crop_bounds, crop_to_picture
from mien.face.mesh import Mesh
from mien.face.network import INPUT_SIDE
from mien.face.region import Region
from mien.face.search import CHANGED_LEVELS, LOOK_PERIOD, ticks
from mien.face.track import Track
from mien.face.tracker import JUMP, FaceTracker, measure
from mien.media.frame import Frame
from mien.support.arrays import Bools, Floats

THUMBNAIL_SIDE = 24
# How far any pixel may stray from an even change, in standard deviations of those of the eyes and nose.
# The rest of a thumbnail has some background, which would hide a dark face's movements.
TOLERANCE = 0.2
# A face may move by about a pixel of its thumbnail before that is placed anew. In sides of its region.
DRIFT = 0.03
# A mesh's error lasts until the next one, so a slight action must have several to average over.
LONGEST_RUN = 6
MAX_PIXELS_WAITING = 64_000_000

_EYES_AND_NOSE = np.arange(THUMBNAIL_SIDE**2).reshape(THUMBNAIL_SIDE, -1)[4:15, 4:20].ravel()


def follow(tracker: FaceTracker, frames: Iterable[Frame]) -> Iterator[tuple[float, dict[int, Track]]]:
    """Each frame's time, and its faces as `FaceTracker.step` gives them."""
    rows: dict[int, Track] = {}
    for (*skipped, last), shares in _runs(tracker, iter(frames)):
        meshes, earlier = tracker.meshes, rows
        rows = tracker.step(last)
        filled = {
            face: _between(
                meshes[face], tracker.meshes[face], skipped, own, earlier[face].seen & rows[face].seen
            )
            for face, own in zip(meshes, shares, strict=False)
            if face in rows
        }
        for frame in skipped:
            yield frame.time, {face: next(own) for face, own in filled.items()}
        yield last.time, rows


def _runs(tracker: FaceTracker, frames: Iterator[Frame]) -> Iterator[tuple[list[Frame], list[list[float]]]]:
    """Runs of frames in which only the last needs a mesh, with their `_Trend.shares`.

    The tracker must be given that frame before the next run is asked for.
    """
    thumbnails, meshed, frame = _Thumbnails(tracker), None, next(frames, None)
    while frame:
        run, frame, trend = [frame], next(frames, None), None
        while meshed and frame and not _is_due(meshed, run) and (trend or tracker.is_settled()):
            trend = trend or _Trend(thumbnails.placed(meshed), meshed, run[0])
            if not trend.extend(frame):
                break
            run.append(frame)
            frame = next(frames, None)
        yield run, trend.shares() if trend and len(run) > 1 else []
        meshed = run[-1]


def _is_due(meshed: Frame, run: Sequence[Frame]) -> bool:
    """The clock is the recording's own, so wherever reading starts, the same frames are soon meshed."""
    last = run[-1]
    longest = min(LONGEST_RUN, MAX_PIXELS_WAITING / (last.width * last.height))
    return ticks(meshed.time, last.time, LOOK_PERIOD) or len(run) >= longest


class _Thumbnails:
    """One of each face, and one of the whole picture if a lost face may come back into it.

    They are cut from the same place for as long as the faces stay near it, so each frame is cut once.
    """

    tolerance: Floats

    def __init__(self, tracker: FaceTracker) -> None:
        self._tracker, self._placed_at, self._has_whole = tracker, -math.inf, False
        self._regions: list[Region] = []
        self._to_picture: list[Floats] = []
        self._cut: dict[float, Floats] = {}

    def placed(self, meshed: Frame) -> Self:
        """On the faces of the tracker's last frame."""
        meshes, has_whole = self._tracker.meshes.values(), self._tracker.expects_a_face()
        if (
            ticks(self._placed_at, meshed.time, LOOK_PERIOD)
            or (len(meshes), has_whole) != (len(self._regions), self._has_whole)
            or any(mesh.region.mismatch(was) > DRIFT for mesh, was in zip(meshes, self._regions, strict=True))
        ):
            places = [crop_to_picture(mesh.landmarks) for mesh in meshes]
            places += [np.diag([meshed.width, meshed.height, 1.0])] * has_whole
            self._to_picture = [place / (2 * THUMBNAIL_SIDE, 2 * THUMBNAIL_SIDE, 1) for place in places]
            self._placed_at, self._has_whole, self._cut = meshed.time, has_whole, {}
            self._regions = [mesh.region for mesh in meshes]
            self.tolerance = TOLERANCE * self.of(meshed)[:, _EYES_AND_NOSE].std(axis=1, keepdims=True)
            # The frame beside a step strays from the line by half of it, or more.
            self.tolerance[len(meshes) :] = CHANGED_LEVELS / 2
        return self

    def of(self, frame: Frame) -> Floats:
        """A row of pixels for each."""
        if frame.time not in self._cut:
            fine = (frame.cut(own, 2 * THUMBNAIL_SIDE, 2 * THUMBNAIL_SIDE).grey for own in self._to_picture)
            rows = [cv2.resize(one, None, fx=0.5, fy=0.5).ravel() for one in fine]
            self._cut[frame.time] = np.array(rows, np.float32)
        return self._cut[frame.time]


class _Trend:
    """How thumbnails have changed since the tracker's last frame, for as long as they do so evenly."""

    def __init__(self, thumbnails: _Thumbnails, first: Frame, second: Frame) -> None:
        self._thumbnails, self._began, self._first = thumbnails, first.time, thumbnails.of(first)
        change, speeds, leeway = self._course_to(second)
        self._changes = [change]
        # For each pixel, the range of steady speeds that pass near it in every frame so far.
        self._slowest, self._fastest = speeds - leeway, speeds + leeway

    def extend(self, frame: Frame) -> bool:
        """Take one more frame, if the straight line to it from the first passes near all the others."""
        change, speeds, leeway = self._course_to(frame)
        if np.count_nonzero((speeds < self._slowest) | (speeds > self._fastest)):
            return False
        self._slowest = np.maximum(self._slowest, speeds - leeway)
        self._fastest = np.minimum(self._fastest, speeds + leeway)
        self._changes.append(change)
        return True

    def shares(self) -> list[list[float]]:
        """For each thumbnail, how much of the last frame's change each earlier frame shows, from 0 to 1."""
        along = np.vecdot(self._changes, self._changes[-1])
        return list((along[:-1] / (along[-1] + 1)).clip(0, 1).T.tolist())

    def _course_to(self, frame: Frame) -> tuple[Floats, Floats, Floats]:
        """Each pixel's change since the first frame, its mean speed, and the tolerance as a speed."""
        change, seconds = self._thumbnails.of(frame) - self._first, frame.time - self._began
        return change, change / seconds, self._thumbnails.tolerance / seconds


def _between(
    start: Mesh, end: Mesh, frames: Sequence[Frame], shares: Sequence[float], seen: Bools
) -> Iterator[Track]:
    """A row for each frame, at its share of the way from one mesh to the other.

    Its crop is cut by way of the first mesh's patch, so as to be neither sharper nor softer than theirs.
    """
    if start.region.mismatch(end.region) > JUMP:  # The face has been fitted anew, and has not moved.
        end = start
    first, last = start.in_patch[:, :2], start.seen_in_patch(end.landmarks)
    bounds = np.vstack([crop_bounds(first), crop_bounds(last)]).astype(int)
    corner = bounds.min(axis=0) - 2
    width, height = (bounds.max(axis=0) + 2 - corner).tolist()
    to_picture = start.patch_region.to_picture(INPUT_SIDE)
    to_picture[:, 2] = to_picture @ (*corner, 1)
    in_part, slide, travel = first - corner.astype(np.float32), last - first, end.landmarks - start.landmarks
    for frame, share in zip(frames, shares, strict=True):
        patch = frame.cut(to_picture, width, height)
        yield measure(frame.time, start.landmarks + share * travel, patch, in_part + share * slide, seen)
