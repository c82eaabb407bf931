"""Follow each action through each face in whole recordings."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial

import numpy as np

from mien.annotations import Mark
from mien.detection.chunks import ChunkScanner
from mien.detection.detector import Detector
from mien.detection.recordings import (
    Scanned,
    ScannedFace,
    left_unread,
    name_given,
    read_recordings,
)
from mien.errors import ClipError
from mien.face.chunks import Plan
from mien.inputs import check_kind
from mien.labels import REST
from mien.media.files import is_table
from mien.support.threads import one_thread

logger = logging.getLogger(__name__)

LACKS = "lacks the landmark, pose or action-unit columns that would show"
ALL_COLUMNS = "Run OpenFace with -2Dfp -pose -aus."


def scan_marks(
    marks: Sequence[Mark], scanner: ChunkScanner, scheduler: str | None = None
) -> Iterator[Scanned]:
    """Scan the whole of each recording that the marks name, once.

    A person's recordings share a resting face, so they are given together, once the last has been read.
    """
    detector, check = scanner.detector, partial(_check, scanner.detector)
    places = {path: place for place, path in enumerate(dict.fromkeys(mark.path for mark in marks))}
    last = {mark.person: mark.path for mark in sorted(marks, key=lambda one: places[one.path]) if mark.person}
    waiting: list[Scanned] = []
    with closing(read_recordings(marks, scanner, scanner.reader.fps, "Scanning", check, scheduler)) as read:
        for scanned in read:
            waiting.append(scanned)
            last = {person: final for person, final in last.items() if final != scanned.recording.path}
            if not any(last.keys() & one.recording.people.values() for one in waiting):
                _trace(waiting, detector)
                yield from (one for one in waiting if one.recording.duration != 0)
                waiting = []


def with_lacks_named(scans: Iterable[Scanned], actions: Sequence[str]) -> Iterator[Scanned]:
    """Say at the end which actions the tables' columns could not show. A table that shows none is unread."""
    tables = defaultdict(list)
    for scanned in scans:
        recording, seen = (
            scanned.recording,
            [one for one in scanned.faces.values() if one.course.present.any()],
        )
        lacking = [
            action
            for action, *traces in zip(actions, *(face.traces for face in seen), strict=True)
            if is_table(recording.path) and traces and all(np.isnan(one.scores).all() for one in traces)
        ]
        if len(lacking) == len(actions):
            error = ClipError(f"{recording.given}: {LACKS} {', '.join(lacking)}. {ALL_COLUMNS}")
            scanned = left_unread(
                Mark(recording.path, recording.given, person=recording.people.get(1)), error
            )
        elif lacking:
            tables[", ".join(lacking)].append(recording.given)
        yield scanned
    for names, (first, *others) in tables.items():
        more = f" (and {len(others)} more)" * bool(others)
        logger.warning(
            "%s%s: %s %s. That is (missing), not absent. %s", first, more, LACKS, names, ALL_COLUMNS
        )


def _check(detector: Detector, rows: Sequence[Mark], plan: Plan) -> None:
    check_kind(rows[0].path, detector.front_end)
    if not plan.duration and any(mark.label != REST for mark in rows):
        raise ClipError(f"{name_given(rows[0])}: is a still, and has no time to scan. Use predict.", "still")


@one_thread()
def _trace(recordings: Sequence[Scanned], detector: Detector) -> None:
    """Fill in each face's traces, from all of its person's recordings."""
    people: dict[object, list[ScannedFace]] = defaultdict(list)
    for one in recordings:
        for number, face in one.faces.items():
            people[one.recording.people.get(number) or (one.recording.path, number)].append(face)
    for person, faces in people.items():
        traces = detector.trace([face.frames for face in faces], person if isinstance(person, str) else None)
        for face, own in zip(faces, traces, strict=True):
            face.traces = own
