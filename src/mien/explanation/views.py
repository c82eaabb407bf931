"""Close-ups of a scanned face at chosen times."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mien.detection.timeline import Course
from mien.explanation.looks import looks_of
from mien.face.read import read_appearances
from mien.face.track import Track
from mien.inputs import InputReader
from mien.media import open_clip
from mien.media.files import is_table
from mien.signals.geometry import key_points
from mien.support.arrays import Floats, Pixels

SIDE, MARGIN = 192, 1.3


class View(NamedTuple):
    """A picture, unless the recording is a table, and the 68 key points in it, if the face is there."""

    time: float
    picture: Pixels | None
    points: Floats


def views_of(path: Path, course: Course, times: Floats, reader: InputReader) -> list[View]:
    """At the scanned frames that are nearest to some times."""
    if not len(course.times):
        return []
    frames = np.unique(np.abs(course.times - times[:, None]).argmin(axis=1))
    return [
        view
        for frame in frames
        for view in _view(path, float(course.times[frame]), course.boxes[frame], reader)
    ]


def _view(path: Path, time: float, box: Floats, reader: InputReader) -> Iterator[View]:
    tracks = read_appearances(path, time, time + 0.01, None, reader.mirror, reader.fps)
    there = [track.take(slice(1)) for track in tracks if track.present[:1].any() and np.isfinite(box).all()]
    face: Track | None = min(there, key=lambda track: np.abs(track.boxes() - box).sum(), default=None)
    if is_table(path):
        yield View(time, None, looks_of(face)[0] if face else np.zeros((0, 2)))
        return
    with open_clip(path, reader.mirror, reader.fps) as clip:
        for frame in clip.frames(time, time + 0.01):
            box = box if np.isfinite(box).all() else np.array([0, 0, frame.width, frame.height], float)
            step = MARGIN * (box[2:] - box[:2]).max() / SIDE
            corner = (box[:2] + box[2:] - step * SIDE) / 2
            picture = frame.warp(
                np.array([[step, 0, corner[0]], [0, step, corner[1]], [0, 0, 1]]), SIDE, SIDE
            )
            points = (
                (key_points(face.landmarks)[0, :, :2] - corner) / step - 0.5 if face else np.zeros((0, 2))
            )
            yield View(time, picture, points)
