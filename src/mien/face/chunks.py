"""Cut a recording into fixed chunks of time, which can be read in any order and anywhere."""

from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mien.face.read import clip_duration, front_end_version, stated_duration
from mien.face.stored import cached_faces
from mien.media import open_clip
from mien.media.files import is_table, require_local
from mien.media.machine import machine_failures
from mien.support import cache
from mien.support.arrays import Floats

CHUNK_SECONDS = 30.0
# Lets the tracker settle and the faces be matched across the border.
LEAD_IN_SECONDS = 0.8
# Enough to tell a cut from a blink in the chunk's last frame.
LEAD_OUT_SECONDS = 0.3
# Reading at a rate starts a frame early, and an index may list a key frame a little before it is shown.
KEY_MARGIN = 0.5


class Chunk(NamedTuple):
    """The frames from ``start`` up to ``end`` belong to this chunk. Its lead-in and lead-out do not."""

    start: float
    end: float

    @property
    def read_span(self) -> tuple[float, float]:
        return max(self.start - LEAD_IN_SECONDS, 0), self.end + LEAD_OUT_SECONDS


class Plan(NamedTuple):
    """A recording's chunks, `cache.file_identity`, `stated_duration` and `Clip.period`."""

    chunks: list[Chunk]
    identity: str
    stated: float
    period: float

    @property
    def duration(self) -> float:
        """As `clip_duration`."""
        return self.chunks[-1].end

    def needed(self, rate: float | None) -> float | None:
        """None for a rate that is the recording's own or more, so that all such rates share their cache."""
        return None if rate and rate * self.period > 1 - 1e-6 else rate


def plan_of(path: Path, fps: float | None = None) -> Plan:
    """It is cached, so that work on a cached recording need not open it."""

    def measure() -> list[list[np.ndarray]]:
        return [[np.array(_cut(path, fps)), np.array([stated_duration(path, fps), _period(path, fps)])]]

    identity = cache.file_identity(require_local(path))
    key = "plan", front_end_version(), CHUNK_SECONDS, fps
    ((chunks, seconds),) = cached_faces(path, key, measure, identity)
    return Plan([Chunk(*own) for own in chunks.tolist()], identity, *seconds.tolist())


def plan_chunks(path: Path, fps: float | None = None) -> list[Chunk]:
    """Chunks of about equal length, from the recording's start to its end. They depend on nothing else.

    A stretch with no frames is one chunk however long it is, so a wild timestamp costs nothing.
    """
    return plan_of(path, fps).chunks


def _cut(path: Path, fps: float | None) -> list[Chunk]:
    duration = clip_duration(path, fps)
    count = int(duration / CHUNK_SECONDS + 0.05)
    if count <= 1:
        return [Chunk(0.0, duration)]
    length = duration / count
    times, keys = _times(path, fps)
    filled = np.unique(times // length)
    borders = np.union1d(filled, filled + 1)
    inner = borders[(borders > 0) & (borders < count)] * length
    moved = (_after_key(border, keys, length / 6) for border in inner)
    return [Chunk(*pair) for pair in pairwise([0.0, *moved, duration])]


def _period(path: Path, fps: float | None) -> float:
    if is_table(path):
        return 0.0  # Its rows are quick to read again.
    with machine_failures(path), open_clip(path, fps=fps) as clip:
        return clip.period


def _after_key(border: float, keys: Floats, reach: float) -> float:
    """A border nearby whose lead-in starts just after a key frame, so that few frames are decoded twice."""
    shifts = keys + KEY_MARGIN + LEAD_IN_SECONDS - border
    return float(border + min(shifts[np.abs(shifts) <= reach], key=abs, default=0))


def _times(path: Path, fps: float | None) -> tuple[Floats, Floats]:
    """`Clip.sample_times` and `Clip.key_times`."""
    if is_table(path):
        from mien.face.openface import openface_times

        return openface_times(path, fps), np.zeros(0)
    with machine_failures(path), open_clip(path, fps=fps) as clip:
        return clip.sample_times(), clip.key_times()
