"""Read whole recordings, a chunk at a time, and give each face's course through them."""

import logging
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import cast

from mien.annotations import Mark
from mien.annotations.marks import absolute
from mien.annotations.results import Recording
from mien.detection.chunks import ChunkJob, MeasuredChunk
from mien.detection.detector import Frames, Trace
from mien.detection.timeline import Course, Timeline
from mien.errors import ClipError, MienError
from mien.examples.excerpts import frames_of
from mien.face.chunks import Chunk, Plan, plan_of
from mien.inputs import failure, prepare_for
from mien.labels import REST
from mien.media.files import is_table
from mien.support import cache
from mien.support.arrays import Bools
from mien.support.messages import report_progress, without_repeats
from mien.support.parallel import run_jobs
from mien.support.workers import attempt

logger = logging.getLogger(__name__)

Rate = float | str | None
Check = Callable[[Sequence[Mark], Plan], None]
"""Raises if a recording, given by its marks, is not to be read."""


@dataclass
class ScannedFace:
    """``resting`` is the frames that the input marks ``(rest)``. ``traces`` has one for each action."""

    course: Course
    resting: Bools
    traces: list[Trace] = field(default_factory=list)

    @property
    def frames(self) -> Frames:
        return Frames(self.course.times, self.course.measures, self.resting)


@dataclass
class Scanned:
    """One recording. ``unread`` has the start, the end and the error of each time that could not be read."""

    recording: Recording
    faces: dict[int, ScannedFace] = field(default_factory=dict)
    unread: list[tuple[float, float, ClipError]] = field(default_factory=list)

    @property
    def failures(self) -> list[ClipError]:
        """One error, if any time is unread."""
        return [error for *_, error in self.unread[-1:]]


def parse_rate(rate: Rate, default: float | None) -> float | None:
    """Frames a second, or None for every frame."""
    if rate is None:
        return default
    if str(rate).strip().lower() == "all":
        return None
    try:
        if 0 < float(rate) < math.inf:
            return float(rate)
    except ValueError:
        pass
    raise MienError(f"The rate is {rate!r}. Give a positive number of frames a second, or all.")


def read_recordings(
    marks: Sequence[Mark],
    measure: Callable[[ChunkJob], MeasuredChunk],
    fps: float | None,
    task: str,
    check: Check | None = None,
    scheduler: str | None = None,
) -> Generator[Scanned]:
    """The whole of each recording that the marks name, once and in order, with no traces yet."""
    rows: dict[Path, list[Mark]] = defaultdict(list)
    for mark in marks:
        rows[mark.path].append(mark)
    plans, unread = {}, {}
    for path, own in rows.items():
        try:
            plan = plan_of(path, fps)
            if check:
                check(own, plan)
            plans[path] = plan if plan.duration else plan._replace(chunks=[Chunk(0, math.ulp(0))])
        except Exception as error:  # Whatever is wrong with one file, the others are still read.
            unread[path] = left_unread(own[0], error)
    if not scheduler and not all(map(is_table, plans)):
        prepare_for("mesh")
    count = sum(len(plan.chunks) for plan in plans.values())
    jobs = [ChunkJob(path, plan, one, 1 / count) for path, plan in plans.items() for one in plan.chunks]
    with closing(_outcomes(measure, jobs, task, scheduler)) as outcomes:
        for path, own in rows.items():
            with without_repeats(set()):
                scanned = unread.get(path) or _assemble(own, plans[path], outcomes)
            yield scanned


def _outcomes(
    measure: Callable[[ChunkJob], MeasuredChunk], jobs: list[ChunkJob], task: str, scheduler: str | None
) -> Generator[MeasuredChunk | Exception]:
    """As `run_jobs`, but no worker is started for as long as the chunks are cached."""
    for done, job in enumerate(jobs):
        with cache.hits_only():
            outcome = cache.MissError() if scheduler else attempt(measure, job)
        if isinstance(outcome, Exception):
            yield from run_jobs(measure, jobs[done:], task, scheduler)
            return
        report_progress(task, done + 1, len(jobs))
        yield outcome


def report_failures(failures: Sequence[ClipError], is_any_read: bool) -> None:
    """Log what could not be read, or raise it if nothing could."""
    if not is_any_read:
        raise MienError("\n".join(map(str, failures)) or "The input has only stills. Use predict.")
    for error in failures:
        if error.status not in ("damaged", "cut-short"):  # Reading the file has said those.
            logger.warning("%s", error)


def name_given(mark: Mark) -> str:
    """A name by which a recording can be found from the working folder."""
    return mark.given if absolute(mark.given) == mark.path else str(mark.path)


def left_unread(mark: Mark, cause: Exception) -> Scanned:
    """A recording of which nothing is known."""
    error = failure(cause, name := name_given(mark))
    people = {1: mark.person} if mark.person else {}
    return Scanned(
        Recording(mark.path, name, math.nan, (1,), people, error.status), {}, [(0, math.nan, error)]
    )


def _assemble(rows: Sequence[Mark], plan: Plan, coming: Iterator[MeasuredChunk | Exception]) -> Scanned:
    path, name, outcomes = rows[0].path, name_given(rows[0]), dict(zip(plan.chunks, coming, strict=False))
    if not (read := [one for one in outcomes.values() if not isinstance(one, Exception)]):
        return left_unread(rows[0], cast(Exception, outcomes[plan.chunks[0]]))
    unread, chunks = [], []
    for chunk, outcome in outcomes.items():
        if isinstance(outcome, Exception):
            unread.append((*chunk, failure(outcome, name)))
            outcome = read[0].lost_at(chunk.start)
        elif outcome.damage:
            unread.append((*chunk, ClipError(outcome.damage, "damaged")))
        chunks.append(outcome)
    timeline, end, stated = Timeline(chunks), round(plan.duration, 9), plan.stated
    try:
        meant = [(mark, timeline.faces(mark.face, name)) for mark in rows]
    except ClipError as error:
        return left_unread(rows[0], error)
    if stated > end + 1e-6:
        unread.append((end, stated, ClipError(f"{name}: is cut short, at {end:.1f} s.", "cut-short")))
    if not timeline.has_a_face:
        logger.warning("%s: no face is visible in any of it.", name)
    faces, people = _faces_meant(timeline, meant)
    recording = Recording(path, name, max(end, stated), tuple(faces), people)
    return Scanned(replace(recording, status=unread[-1][2].status) if unread else recording, faces, unread)


def _faces_meant(
    timeline: Timeline, meant: Sequence[tuple[Mark, Collection[int]]]
) -> tuple[dict[int, ScannedFace], dict[int, str]]:
    """The faces that the input's rows mean, and whose they are."""
    courses = {face: timeline.course(face) for face in sorted({face for _, own in meant for face in own})}
    faces, people = {}, {}
    for face, course in courses.items():
        rows = [(mark, len(own)) for mark, own in meant if face in own]
        faces[face] = ScannedFace(course, frames_of((mark for mark, _ in rows), course.times, REST))
        # With several faces, a person who is named without one could be any of them.
        if len(names := {mark.person for mark, count in rows if mark.person and count == 1}) == 1:
            people[face] = names.pop()
    return faces, people
