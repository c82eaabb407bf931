"""Measure one chunk of a recording. This is the job that runs on every core, or on a cluster.

It looks at each frame alone, so nothing that it gives depends on where the chunk ends. What it measures is
cached apart from any model, so that a stopped scan carries on, and a new model has only to project it.
"""

import logging
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mien.detection.detector import Detector
from mien.detection.features import as_columns, details_of, measure_details
from mien.face.chunks import Chunk, Plan
from mien.face.read import front_end_version, read_appearances
from mien.face.sightings import Sighting
from mien.face.stored import cached_faces
from mien.face.subject import cached_sightings
from mien.face.track import FrontEnd, Track
from mien.inputs import InputReader
from mien.media.files import is_table
from mien.signals.channels import Channel
from mien.signals.named import measure_signals, split_signals
from mien.support import cache
from mien.support.arrays import Bools, Floats, Ints
from mien.support.messages import taken_notes
from mien.support.threads import one_thread

# A scan's tracks may fill this much of the cache, and so may each channel, which is a tenth of their size.
# The rest is room for its signals, so a scan never evicts what lets it resume.
TRACKS_SHARE, CHANNEL_SHARE = 0.8, 0.4
# A fraction is kept as a byte. The one value left over stands for NaN.
LEVELS = 254


class ChunkJob(NamedTuple):
    """A chunk of a recording, and the share of the whole scan that it makes up."""

    path: Path
    plan: Plan
    chunk: Chunk
    share: float


class MeasuredChunk(NamedTuple):
    """A chunk's times, and a row for each face in each frame that shows it.

    Attributes
    ----------
    sightings : list of Sighting
        One for each unbroken appearance of a face.
    owners, frames, boxes, measures : (rows, ...)
        Each row's appearance, its place in ``times``, and its box and measures.
    damage : str or None
        Why some of its time could not be read, if any could not.
    """

    times: Floats
    sightings: list[Sighting]
    owners: Ints
    frames: Ints
    boxes: Floats
    measures: Floats
    damage: str | None = None

    def lost_at(self, time: float) -> MeasuredChunk:
        """A chunk like this one that could not be read: one frame, with no face."""
        rows = self.owners[:0], self.frames[:0], self.boxes[:0], self.measures[:0]
        return MeasuredChunk(np.array([time]), [], *rows)


@dataclass(frozen=True, eq=False)
class ChunkContents:
    """What can be measured in a chunk. Its tracks are read once at most, and only for what is not cached."""

    job: ChunkJob
    reader: InputReader
    rate: float | None

    @property
    def front_end(self) -> FrontEnd:
        return "openface" if is_table(self.job.path) else "mesh"

    def signals(self) -> MeasuredChunk:
        """With the named signals, side by side, as its measures."""
        path, plan, chunk, _ = self.job
        with taken_notes() as notes:
            seen = cached_sightings(
                path, plan.identity, chunk.read_span, *self._options, lambda: self._tracks
            )
        times, owners, frames, boxes, signals = self.cached("signals", self._signals)
        damage = next((text for text, level in notes.items() if level >= logging.ERROR), None)
        return MeasuredChunk(times, seen, owners, frames, boxes, signals, damage)

    def details(self, wanted: Collection[int]) -> dict[int, Floats]:
        """Some of `details_of`, by their places in it, in each row of `signals`."""
        every = details_of(self.front_end)
        details: dict[int, Floats] = {}
        for channel in dict.fromkeys(every[index].channel for index in wanted):
            with cache.rationed(CHANNEL_SHARE * self.job.share):
                parts = self.cached(channel.name, partial(self._details, channel))
            places = [index for index, detail in enumerate(every) if detail.channel is channel]
            details |= {
                index: _unpacked(own) for index, own in zip(places, parts, strict=True) if index in wanted
            }
        return details

    def cached(self, name: object, measure: Callable[[], Iterable[np.ndarray]]) -> list[np.ndarray]:
        path, plan, chunk, _ = self.job
        code = cache.code_version("signals", "detection/chunks.py", "detection/features.py")
        key = name, front_end_version(), code, chunk, self._options
        return cached_faces(path, key, lambda: [measure()], plan.identity)[0]

    @property
    def _options(self) -> tuple[float | None, bool, float | None]:
        return self.job.plan.needed(self.rate), self.reader.mirror, self.reader.fps

    @cached_property
    def _tracks(self) -> list[Track]:
        with cache.rationed(TRACKS_SHARE * self.job.share):
            start, end = self.job.chunk.read_span
            return read_appearances(self.job.path, start, end, *self._options)

    @cached_property
    def _is_own(self) -> Bools:
        times = self._tracks[0].times
        return (times >= self.job.chunk.start) & (times < self.job.chunk.end)

    @cached_property
    def _faces(self) -> list[Track]:
        return [track.take_shared(self._is_own & track.present) for track in self._tracks]

    def _signals(self) -> list[np.ndarray]:
        owners, frames = np.nonzero(np.array([track.present[self._is_own] for track in self._tracks]))
        boxes = [
            face.boxes() if face.landmarks.shape[1] else np.full((len(face), 4), np.nan, np.float32)
            for face in self._faces
        ]
        signals = [np.hstack([*measure_signals(face).values()], dtype=np.float32) for face in self._faces]
        return [self._tracks[0].times[self._is_own], owners, frames, np.vstack(boxes), np.vstack(signals)]

    def _details(self, channel: Channel) -> list[np.ndarray]:
        wanted = [detail for detail in details_of(self.front_end) if detail.channel is channel]
        parts = zip(*(measure_details(face, wanted) for face in self._faces), strict=True)
        return [np.vstack([_packed(own) if channel.is_fraction else own for own in part]) for part in parts]


@dataclass(frozen=True, eq=False)
class ChunkScanner:
    """Gives a chunk with `Detector.measure` as its measures."""

    detector: Detector
    reader: InputReader
    rate: float | None

    def __call__(self, job: ChunkJob) -> MeasuredChunk:
        contents, detector = ChunkContents(job, self.reader, self.rate), self.detector
        chunk, used = contents.signals(), detector.details_used
        columns = as_columns(split_signals(chunk.measures, detector.front_end))

        @one_thread()
        def project() -> list[Floats]:
            return [detector.project(columns, contents.details(used))]

        # Where the cache may have no room for the details, this model's projections of them let it resume.
        widest = max((details_of(detector.front_end)[index].channel.width for index in used), default=0)
        has_room = columns[:, :1].nbytes * widest <= CHANNEL_SHARE * job.share * cache.limit()
        (measures,) = project() if has_room else contents.cached(detector.identity, project)
        return chunk._replace(measures=measures)


def _packed(fractions: Floats) -> np.ndarray:
    levels = fractions * LEVELS
    levels += 0.5
    return np.asarray(np.fmin(levels, LEVELS + 1, out=levels).astype(np.uint8))


def _unpacked(values: np.ndarray) -> Floats:
    if values.dtype != np.uint8:
        return values
    fractions: Floats = np.multiply(values, 1 / LEVELS, dtype=np.float32)
    fractions[values[:, 0] > LEVELS] = np.nan  # A part is unseen as a whole.
    return fractions
