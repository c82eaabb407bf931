"""Read the one face that a mark means. Who that is depends on the rest of the recording."""

import math
from collections.abc import Callable, Sequence
from dataclasses import astuple
from functools import lru_cache
from pathlib import Path

import numpy as np

from mien.errors import ClipError
from mien.face.appearances import face_track
from mien.face.choice import check_frames, choose_face, choose_number
from mien.face.chunks import plan_of
from mien.face.read import front_end_version, read_appearances, read_tracks
from mien.face.roster import number_faces, numbered
from mien.face.sightings import SAME_PLACE, Sighting, apart_while_together, sighting
from mien.face.stored import cached_faces
from mien.face.track import FaceChoice, Track
from mien.media.files import is_table
from mien.support import cache

# A side, or the main face, is told from short glances spread over the recording.
GLANCES, GLANCE_SECONDS, GLANCE_RATE = 16, 1.5, 4.0

Spans = tuple[tuple[float, float], ...]


def read_face(
    path: Path,
    start: float | None,
    end: float | None,
    face: FaceChoice,
    rate: float | None,
    mirror: bool = False,
    fps: float | None = None,
    may_skip: bool = True,
) -> Track:
    """One face in a span of a recording, the same person whichever the span.

    A number is the one that a scan at this rate gives. Anyone who appears at any time can change it, so it
    takes one pass over the whole recording, which a scan will have cached.

    Raises
    ------
    ClipError
        As `choose_face` does, and with status ``no-face`` if that person is away for all of the span.
    """
    plan = plan_of(path, fps) if start or end else None
    rate = plan.needed(rate) if plan else rate
    is_whole = plan and (not plan.duration or (not start and (end or math.inf) >= plan.duration))
    if not plan or is_whole or (isinstance(face, int) and is_table(path)):
        tracks = read_tracks(path, start, end, rate, mirror, fps, may_skip)
        return choose_face(tracks, face, path, mirror, fps)
    appearances = read_appearances(path, start, end, rate, mirror, fps, may_skip)
    check_frames(appearances, path)
    own, version = [sighting(track) for track in appearances], plan.identity
    if isinstance(face, int):
        spans = tuple(chunk.read_span for chunk in plan.chunks)
        faces = _faces(path, version, spans, rate, mirror, fps)
        number = choose_number(faces, face, path)
        numbers = [number * _is_part_of(seen, faces[number]) for seen in own]
    else:
        glances = _sightings(path, version, _glances(plan.duration), GLANCE_RATE, mirror, fps)
        *elsewhere, numbers = number_faces([*glances, own])
        number = choose_number(numbered(glances, elsewhere) or numbered([own], [numbers]), face, path)
    if number not in numbers:
        who = f"face {face}" if face else "the main face"
        raise ClipError(f"{path}: {who} is not visible from {start or 0:g} s. Check it.", "no-face")
    return face_track(appearances, numbers, number)


def _glances(duration: float) -> Spans:
    count = min(GLANCES, math.ceil(duration / GLANCE_SECONDS))
    return tuple(
        (index * duration / count, index * duration / count + GLANCE_SECONDS) for index in range(count)
    )


def _is_part_of(seen: Sighting, face: Sighting) -> bool:
    return bool(np.sum(apart_while_together(seen, face) < SAME_PLACE) > len(seen.times) / 2)


@lru_cache(maxsize=4)
def _faces(
    path: Path, version: str, spans: Spans, rate: float | None, mirror: bool, fps: float | None
) -> dict[int, Sighting]:
    chunks = _sightings(path, version, spans, rate, mirror, fps)
    return numbered(chunks, number_faces(chunks))


@lru_cache(maxsize=4)
def _sightings(
    path: Path, version: str, spans: Spans, rate: float | None, mirror: bool, fps: float | None
) -> list[list[Sighting]]:
    def of_span(span: tuple[float, float]) -> list[Sighting]:
        def read() -> list[Track]:
            with cache.rationed(0.5 / len(spans)):
                return read_appearances(path, *span, rate, mirror, fps)

        try:
            return cached_sightings(path, version, span, rate, mirror, fps, read)
        except ClipError:  # A scan, too, numbers the faces in what it can read.
            return []

    return [of_span(span) for span in spans]


def cached_sightings(
    path: Path,
    identity: str,
    span: tuple[float, float],
    rate: float | None,
    mirror: bool,
    fps: float | None,
    read: Callable[[], Sequence[Track]],
) -> list[Sighting]:
    """Of the appearances that ``read()`` gives. They are cached apart from those, which may not fit."""

    def measure() -> list[list[np.ndarray]]:
        # Joined, since each array takes time to load, and a span may have hundreds of appearances.
        times, places, signatures, motions = zip(*(astuple(sighting(track)) for track in read()), strict=True)
        return [[own for rows in (times, places, signatures) for own in _joined(rows)] + [np.array(motions)]]

    key = "sightings", front_end_version(), [float(value or 0) for value in (*span, rate, mirror, fps)]
    ((*arrays, motions),) = cached_faces(path, key, measure, identity)
    fields = [np.split(rows, ends) for rows, ends in zip(arrays[::2], arrays[1::2], strict=True)]
    return list(map(Sighting, *fields, motions.tolist(), strict=True))


def _joined(arrays: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """One array, and the places at which `np.split` parts it again."""
    return np.concatenate(arrays), np.cumsum([len(own) for own in arrays[:-1]], dtype=int)
