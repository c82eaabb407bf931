"""Add marks to a store, and read the tracks that they call for."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mien.annotations import Mark, spans
from mien.annotations.marks import exists, overrun
from mien.errors import ClipError, MienError
from mien.examples.corrections import standing, with_people
from mien.examples.excerpts import POINT_SECONDS, actions_in, frames_in, is_example, is_timed, times_of
from mien.examples.pieces import PiecedTrack
from mien.examples.store import ExampleStore, TrackKey
from mien.examples.surroundings import wanted_time
from mien.face.chunks import Chunk, plan_chunks, plan_of
from mien.face.sightings import SAME_PLACE, apart_while_together, sighting
from mien.face.subject import read_face
from mien.face.track import Track
from mien.inputs import InputReader, ReadClip, check_length, failure
from mien.labels import MISSING
from mien.support.arrays import Floats
from mien.support.parallel import run_jobs

logger = logging.getLogger(__name__)

MAX_EXAMPLES = 20_000
# Timed marks may be as brief as a blink.
TIMED_RATE = 30.0
# One file read twice, at any rate and by any version, gives tracks that differ by less than this share.
SAME_FILE = 0.02


class _Job(NamedTuple):
    """A mark's clip or, with a ``chunk`` of its recording, the ``kept`` spans of that."""

    key: TrackKey
    mark: Mark
    chunk: Chunk | None = None
    kept: Floats | None = None


def gather(
    store: ExampleStore, marks: Sequence[Mark], reader: InputReader, read: ReadClip
) -> tuple[ExampleStore, list[ClipError]]:
    """The store with these later marks as well, and the errors of those that had to be left out."""
    if (count := sum(map(is_example, [*store.marks, *marks]))) > MAX_EXAMPLES:
        raise MienError(f"There are {count:,} examples, and the limit is {MAX_EXAMPLES:,}. Use fewer.")
    new, errors = with_times(marks, reader)
    fresh, failures = _read(_jobs(store, new, reader), reader, read)
    store = _with_paths_of(fresh, store)
    tracks = dict(store.tracks)
    for key, own in fresh.items():
        tracks[key] = tracks[key].joined(own) if key in tracks and key.clip is None else own
    both = _with_faces_merged(replace(store, marks=[*store.marks, *new], tracks=tracks))
    usable = []
    for mark in both.marks:
        track = both.tracks.get(key := both.key_of(mark))
        if not is_example(mark) or (track and track.present[frames_in(mark, track.times)].any()):
            usable.append(mark)
        else:
            problem = "{}: no face is visible from {:g} to {:g} s.".format(mark.given, *times_of(mark))
            errors.append(failures.get(key) or ClipError(problem, "no-face"))
    errors = list({str(error): error for error in errors}.values())
    for error in errors:
        logger.warning("Left out %s", error)
    if lost := sorted(set(actions_in(marks)) - set(actions_in(usable))):
        raise MienError(f"No usable example is left of {', '.join(map(repr, lost))}. {errors[0]}")
    kept = standing(with_people(usable))
    if count := sum(map(is_example, usable)) - sum(map(is_example, kept)):
        logger.info("Later marks of the same spans replace %d earlier %s.", count, "one" + "s" * (count > 1))
    return both.with_marks([replace(mark, given=str(mark.path)) for mark in kept]), errors


def with_times(marks: Sequence[Mark], reader: InputReader) -> tuple[list[Mark], list[ClipError]]:
    """Give each timed mark a start and an end that its recording has, and each point event a length."""
    durations: dict[Path, float] = {}
    usable, errors = [], []
    for mark in marks:
        try:
            if is_timed(mark) and mark.path not in durations:
                durations[mark.path] = (
                    plan_of(mark.path, reader.fps).duration if exists(mark.path) else np.inf
                )
            usable.append(_within(mark, durations[mark.path]) if is_timed(mark) else mark)
        except Exception as error:  # Whatever is wrong with one file, the others are still read.
            errors += [failure(error, mark.given)] * (mark.label != MISSING)
    return usable, errors


def _within(mark: Mark, duration: float) -> Mark:
    if problem := overrun(mark, duration):
        raise ClipError(problem)
    start, end = times_of(mark)
    if end == duration == np.inf:
        raise ClipError(f"{mark.given}: is gone, so its marks need an end.", "not-found")
    if not is_example(mark):
        return replace(mark, start=min(start, duration), end=min(end, duration))
    check_length(mark, duration)
    if start == (end := duration if mark.end is None else end):
        return replace(
            mark, start=max(start - POINT_SECONDS / 2, 0), end=end + POINT_SECONDS / 2, is_point=True
        )
    return replace(mark, start=start, end=end)


def _jobs(store: ExampleStore, new: Sequence[Mark], reader: InputReader) -> list[_Job]:
    """Recordings are read in a scan's chunks, so that a frame's values do not depend on the marks."""
    new = [mark for mark in new if exists(mark.path)]
    clips = {store.key_of(mark): mark for mark in new if is_example(mark)}
    jobs = [_Job(key, mark) for key, mark in clips.items() if key.clip]
    if not store.keeps_surroundings:
        return jobs
    touched, held, marked = {mark.path: mark for mark in new}, wanted_time(store.marks), defaultdict(list)
    for mark in filter(is_timed, filter(is_example, new)):
        marked[mark.path, mark.face].append(times_of(mark))
    for (path, face), wanted in wanted_time(standing([*store.marks, *new])).items():
        lacking = spans.difference(wanted, held.get((path, face), wanted[:0]))
        # A mark's own time is read even if it is held, to notice a file that has been recorded over.
        needed = np.vstack([lacking, spans.as_spans(marked[path, face])])
        jobs += [
            _Job(TrackKey(path, face, None), touched[path], chunk, spans.intersection(wanted, own))
            for chunk in (plan_chunks(path, reader.fps) if path in touched else ())
            if len(spans.intersection(needed, own := spans.as_spans([chunk])))
        ]
    return jobs


def _read(
    jobs: Sequence[_Job], reader: InputReader, read: ReadClip
) -> tuple[dict[TrackKey, PiecedTrack], dict[TrackKey, ClipError]]:
    tracks, failures = dict[TrackKey, PiecedTrack](), {}
    for job, track in zip(jobs, run_jobs(partial(_run, reader, read), jobs, "Reading examples"), strict=True):
        if isinstance(track, Exception):
            failures[job.key] = failure(track, job.mark.given)
        elif len(track):
            own = deepcopy(PiecedTrack.of(track))  # So that no piece keeps a whole chunk in memory.
            tracks[job.key] = tracks[job.key].joined(own) if job.key in tracks else own
    return tracks, failures


def _run(reader: InputReader, read: ReadClip, job: _Job) -> Track:
    if job.chunk is None or job.kept is None:
        return reader.clip(job.mark, read)
    track = read_face(job.key.path, *job.chunk.read_span, job.key.face, TIMED_RATE, reader.mirror, reader.fps)
    return track.take(spans.covers(job.kept, track.times))


def _with_paths_of(fresh: Mapping[TrackKey, PiecedTrack], store: ExampleStore) -> ExampleStore:
    """A path does not tell one recording: a file can be recorded over, and a folder moved or copied."""
    namesakes: dict[object, list[TrackKey]] = defaultdict(list)
    held = {key.path for key in store.tracks}
    for key in store.tracks:
        # Copies of a clip in two actions' folders are two examples.
        namesakes[key.path.name, key.clip] += [key] * (key.clip is None or not exists(key.path))
    moved = {
        old.path: key.path
        for key, track in fresh.items()
        for old in (() if key.path in held else namesakes[key.path.name, key.clip])
        if _are_alike(track, store.tracks[old])
    }
    replaced = {
        key.path
        for key in fresh.keys() & store.tracks.keys()
        if _are_alike(fresh[key], store.tracks[key]) is False
    }
    return store.set_aside(replaced).renamed(moved)


def _are_alike(new: PiecedTrack, old: PiecedTrack) -> bool | None:
    """Whether two tracks show the same thing at the same times. None if they share no frame."""
    _, here, there = np.intersect1d(new.times[new.visible], old.times[old.visible], return_indices=True)
    shared = (own.take(np.flatnonzero(own.visible)[rows]) for own, rows in ((new, here), (old, there)))
    ours, theirs = ((own.landmarks if own.landmarks.shape[1] else own.crops) * 1.0 for own in shared)
    if ours.shape != theirs.shape:
        return False
    return bool(np.abs(ours - theirs).mean() < SAME_FILE * ours.std(axis=1).mean()) if ours.size else None


def _with_faces_merged(store: ExampleStore) -> ExampleStore:
    """Marks that name no face mean the only face that others name, unless their tracks lie apart."""
    named = defaultdict(set)
    for mark in store.marks:
        named[mark.path].update([mark.face] if mark.face else [])
    only = {path: faces.pop() for path, faces in named.items() if len(faces) == 1}
    tracks = dict(store.tracks)
    for key in [key for key in tracks if key.face is None and key.path in only]:
        other = tracks.get(key._replace(face=only.get(key.path)))
        if other and _lie_apart(tracks[key], other):
            only.pop(key.path, None)
    for key in [key for key in tracks if key.face is None and key.path in only]:
        named_key, own = key._replace(face=only[key.path]), tracks.pop(key)
        tracks[named_key] = own.joined(tracks[named_key]) if named_key in tracks else own
    marks = [replace(mark, face=only.get(mark.path, mark.face)) for mark in store.marks]
    return replace(store, marks=marks, tracks=tracks)


def _lie_apart(*both: PiecedTrack) -> bool:
    one, other = (sighting(track.take(slice(None))) for track in both)
    return bool((apart_while_together(one, other) >= SAME_PLACE).any())
