"""What every kind of clip offers, and which of its frames a reader gets."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from mien.errors import ClipError, MienError
from mien.media.machine import machine_failures
from mien.support.arrays import Floats
from mien.support.messages import note

if TYPE_CHECKING:
    from mien.media.frame import Frame

MAX_PIXELS = 150_000_000
MAX_SIDE = 32_000
# Containers round times to a millisecond, so a frame this near a border counts as on it.
CLOCK_SLACK = 0.0011
# A stretch with no frames is marked by at most this many empty ones at each end.
EDGE_FRAMES = 150


@dataclass(frozen=True)
class Selection:
    """The frames from ``start`` up to ``end``; with a ``rate``, the first of each 1 / rate seconds.

    The slots count from time zero, so spans read apart hold the same frames as one whole read.
    """

    start: float = -math.inf
    end: float = math.inf
    rate: float | None = None

    def slot(self, time: float) -> float:
        return math.floor((time + CLOCK_SLACK) * self.rate) if self.rate else time

    def is_early(self, time: float) -> bool:
        return time + CLOCK_SLACK < self.start

    def is_late(self, time: float) -> bool:
        return time + CLOCK_SLACK >= self.end

    def covers(self, time: float) -> bool:
        return not self.is_early(time) and not self.is_late(time)

    def wants(self, time: float, previous: float | None) -> bool:
        """Whether to take the frame at ``time``, given the time of the frame before it."""
        opens_slot = previous is None or self.slot(time) > self.slot(previous)
        return opens_slot and self.covers(time)

    @property
    def lead_in(self) -> float:
        """Frames before this time have no bearing on which are taken."""
        return self.start - (1 / self.rate if self.rate else 0) - 2 * CLOCK_SLACK


class Clip(ABC):
    """An open clip. Its ``duration`` is the seconds that the file states, if it does."""

    #: The seconds from one frame to the next, as the clip states them. 0 if it does not.
    period = 0.0

    def __init__(self, path: Path, duration: float | None) -> None:
        self.path = path
        self.duration = duration
        self._noted: set[str] = set()

    def frames(
        self, start: float | None = None, end: float | None = None, rate: float | None = None
    ) -> Iterator[Frame]:
        """The frames from ``start`` up to but not including ``end``, at most ``rate`` a second.

        Time that is lost to damage, or that the clock jumps over, comes as blank frames.
        """
        if rate is not None and not 0 < rate < math.inf:
            raise MienError(f"The rate must be a positive number of frames a second, not {rate}.")
        with machine_failures(self.path):
            yield from self._read(Selection(start or -math.inf, math.inf if end is None else end, rate))

    def measure_duration(self) -> float:
        """Seconds to the end of the last frame, whatever the file states."""
        return self.duration or 0.0

    def stated_duration(self) -> float:
        """As `measure_duration`, unless the file is cut short. Then, where it should have ended."""
        return self.measure_duration()

    @abstractmethod
    def sample_times(self) -> Floats:
        """The times of the frames, or of enough of them to show where the clock jumps."""

    def key_times(self) -> Floats:
        """Times from which reading can start with no earlier frame decoded, as far as the file lists them."""
        return np.zeros(0)

    @abstractmethod
    def _read(self, selection: Selection) -> Iterator[Frame]: ...

    def _note(self, level: int, text: str) -> None:
        if text not in self._noted:
            self._noted.add(text)
            note(level, text)

    def close(self) -> None:  # noqa: B027 - a folder holds no file open
        """Let go of the file."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def frames_between(before: float, after: float, period: float) -> list[float]:
    """The times of the frames that are absent between two others. A long stretch has only its ends."""
    count = round((after - before) / period)
    numbers = np.union1d(np.arange(1, min(count, EDGE_FRAMES)), np.arange(max(count - EDGE_FRAMES, 1), count))
    return list(np.round(before + (after - before) * numbers / max(count, 1), 9).tolist())


def check_size(path: Path, width: int, height: int) -> None:
    """Refuse a picture past the size limit, before it is decoded."""
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise ClipError(
            f"{path}: a picture of {width}×{height} is over the limit of {MAX_PIXELS // 10**6} megapixels "
            f"and {MAX_SIDE} pixels a side. Scale it down.",
            "too-large",
        )
