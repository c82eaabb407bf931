"""The work that goes on behind the page: reading recordings, learning, scanning and testing."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import accumulate
from pathlib import Path

import mien
from mien.annotations.marks import exists
from mien.app.contents import Contents
from mien.app.findings import Finding
from mien.app.quality import Quality
from mien.app.study import Study
from mien.app.teaching import Lesson, teach, untaught
from mien.app.worker import Job, Worker
from mien.detection.measuring import prepare
from mien.detection.tables import Scan
from mien.errors import MienError
from mien.support.messages import taken_notes

# One rate for every model, so that no new action makes a recording be read again.
RATE = 30
# Small files are read several at a time, to keep every core busy.
READ_TOGETHER, BYTES_TOGETHER = 16, 30e6
# The recordings opened last, whose scores are kept for every frame.
OPEN_KEPT = 3


class Learner:
    """Reading has a thread of its own, so a new mark never waits for it, nor it for a mark.

    Attributes
    ----------
    taught : Taught
    findings : dict of str to Finding
        The latest for each recording, which may be an older model's.
    reading : list of str
        The recordings being read now.
    """

    def __init__(self, study: Study) -> None:
        self._study = study
        self.taught = untaught(study.contents.built_in_used, study.contents.reading)
        self.findings: dict[str, Finding] = {}
        self.reading: Sequence[str] = ()
        self.quality = Quality(study.own_folder / "quality.json")
        self._read: dict[str, object] = {}
        self._open: list[str] = []
        self._scanning: Sequence[str] = ()
        self._known = study.contents
        self._lessons: tuple[object, Lesson] = (None, self.taught.lesson)
        self._is_test_wanted = False
        self.reader, self._teacher, self._tester = self._workers = [
            Worker(choose, self._wake) for choose in (self._next_read, self._next_lesson, self._next_test)
        ]
        for worker in self._workers:
            worker.start()

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()

    def notice(self) -> None:
        """Call this when the study's contents may have changed."""
        if self._known is not (contents := self._study.contents):
            self._known = contents
            self._put_open_first()

    def open(self, name: str) -> None:
        self._open = list(dict.fromkeys([name, *self._open]))[:OPEN_KEPT]
        if not self.is_read(name, self._study.contents) and list(self.reading) != [name]:
            self.reader.interrupt()
        self._put_open_first()

    def ask_for_test(self) -> None:
        self._is_test_wanted = True
        self._tester.wake()

    @property
    def problems(self) -> list[str]:
        failures = [f"mien's work has stopped: {one.failure}" for one in self._workers if one.failure]
        return [*failures, *(f"Not learned from: {problem}" for problem in self.taught.problems)]

    def is_read(self, name: str, contents: Contents) -> bool:
        return self._read.get(name) == self._source(name, contents)

    def is_taught(self, contents: Contents) -> bool:
        """Whether the model has learned from every mark."""
        is_read = all(self.is_read(name, contents) for name, rows in contents.rows_of.items() if rows)
        return is_read and self.taught.lesson == self._lesson(contents)

    def is_current(self, name: str, contents: Contents) -> bool:
        """Whether the recording's finding is the latest model's."""
        finding = self.findings.get(name)
        return finding is not None and finding.made_from == self._ingredients(name, contents)

    def _put_open_first(self) -> None:
        if self._scanning and not set(self._scanning) & set(self._open[:1]):
            self._teacher.interrupt()
        self._wake()

    def _wake(self) -> None:
        for worker in self._workers:
            worker.wake()

    def _source(self, name: str, contents: Contents) -> object:
        return contents.listing.recordings.get(name), *contents.reading.values()

    def _ingredients(self, name: str, contents: Contents) -> object:
        return self.taught.serial, self._source(name, contents), contents.context_of(name)

    def _next_read(self) -> Job | None:
        contents = self._study.contents
        unread = [name for name in contents.rows_of if not self.is_read(name, contents)]
        is_open = [name for name in self._open if name in unread]
        names = is_open[:1] or sorted(unread, key=lambda name: not contents.rows_of[name])[:READ_TOGETHER]
        sizes = accumulate(contents.listing.recordings.get(name, (0, 0))[0] for name in names)
        names = names[: max(1, sum(size < BYTES_TOGETHER for size in sizes))]
        self.reading = names
        return partial(self._read_now, names, contents) if names else None

    def _read_now(self, names: Sequence[str], contents: Contents) -> None:
        with suppress(MienError):  # The scan meets the same error, and files it under its recording.
            prepare([contents.inputs(name)[0] for name in names], rate=RATE, **contents.reading)
        self._read = self._read | {name: self._source(name, contents) for name in names}

    def _lesson(self, contents: Contents) -> Lesson:
        """Marks wait until their recording has been read, which teaching would otherwise do as well."""
        asked, lesson = self._lessons
        if asked != (now := (contents, self._read)):
            marks = {
                row.as_mark(contents.folder): contents.listing.recordings.get(name)
                for name, rows in contents.rows_of.items()
                if rows and self.is_read(name, contents) and exists(contents.path(name))
                for row in rows
            }
            self._lessons = now, (lesson := Lesson(contents.built_in_used, contents.reading, marks))
        return lesson

    def _next_lesson(self) -> Job | None:
        contents, self._scanning = self._study.contents, ()
        if (lesson := self._lesson(contents)) != self.taught.lesson:
            return partial(self._teach_and_show, lesson)
        return self._next_scan(contents, [*self._open, *contents.rows_of])

    def _teach_and_show(self, lesson: Lesson) -> None:
        """The open recording is scanned before any later mark is taught, or quick marking would starve it."""
        taught = teach(self.taught, lesson)
        _ = taught.model.rate  # It learns on first use.
        self.taught = taught
        if scan := self._next_scan(self._study.contents, self._open[:1]):
            scan()

    def _next_scan(self, contents: Contents, names: Sequence[str]) -> Job | None:
        for name in names:
            if name not in contents.rows_of or not self.is_read(name, contents):
                continue
            if not self.is_current(name, contents) or (name in self._open and self.findings[name].is_thinned):
                group = [one for one in sorted(contents.groups[name]) if self.is_read(one, contents)]
                # Another of the person's recordings is still to come, so only what is on screen is hurried.
                if name in self._open or len(group) == len(contents.groups[name]):
                    self._scanning = group
                    return partial(self._scan, group, contents)
        return None

    def _scan(self, names: Sequence[str], contents: Contents) -> None:
        made_from = {name: self._ingredients(name, contents) for name in names}
        # With no action at all, the faces and the length are still wanted.
        model = self.taught.model if self.taught.model.actions else mien.builtin()
        inputs = [mark for name in names for mark in contents.inputs(name)]
        scans: dict[Path, Scan | str] = dict.fromkeys(map(contents.path, names), "It has no frames.")
        with taken_notes() as notes:
            try:
                for scan in model.scan_each(inputs, RATE, with_frames=True, **contents.reading):
                    scans[scan.recordings[0].path] = scan
            except MienError as error:
                scans = dict.fromkeys(scans, str(error))
        paths = {name: contents.path(name) for name in names}
        found = {
            name: Finding.of(name, path, scans[path], notes, made_from[name]) for name, path in paths.items()
        }
        self.findings = {
            name: one if name in self._open else one.thinned()
            for name, one in (self.findings | found).items()
        }

    def _next_test(self) -> Job | None:
        contents, taught = self._study.contents, self.taught
        if not self._is_test_wanted or self.quality.model is taught.model or not self.is_taught(contents):
            return None
        self._is_test_wanted = False
        return partial(self.quality.measure, taught)
