"""What a folder holds at one moment: recordings, marks and settings. None of it ever changes in place."""

import hashlib
import itertools
import os
import re
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TypedDict

from mien.annotations import Mark
from mien.annotations.folders import entries
from mien.annotations.manifest import is_coding_table
from mien.annotations.marks import absolute, fold
from mien.app.rows import Json, Row
from mien.errors import MienError
from mien.labels import RESERVED, REST
from mien.media.files import is_frame_folder, is_table
from mien.support.recordings import VIDEO_SUFFIXES, is_recording

MARKS, EXPORTS, CAMERA = "marks.csv", "exports", "camera"
# Ends the name of a video from the camera screen. It has a letter, so a user's date is never taken for it.
CAMERA_TAG = r"(?!\d{8})[0-9a-f]{8}"
_moments = itertools.count(time.time_ns() // 1000)


class Reading(TypedDict):
    """How the folder's recordings are read, as `mien.inputs.InputReader` takes it."""

    mirror: bool
    fps: float | None


@dataclass(frozen=True)
class Listing:
    """The recordings under a folder, each with what changes if it is replaced, and the codings."""

    recordings: dict[str, tuple[int, int]] = field(default_factory=dict)
    codings: tuple[str, ...] = ()


def list_folder(folder: Path) -> Listing:
    recordings, codings = {}, []
    for path in _files(folder, ()):
        name, suffix = path.relative_to(folder).as_posix(), path.suffix.lower()
        with suppress(OSError, MienError):
            if path.is_dir() or suffix in VIDEO_SUFFIXES or (is_table(path) and is_recording(path)):
                recordings[name] = path.stat().st_size, path.stat().st_mtime_ns
            elif name != MARKS and (suffix in (".eaf", ".boris") or is_coding_table(path)):
                codings.append(name)
    return Listing(recordings, tuple(codings))


def _files(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """Every file and folder of frames, but for the app's own exports. A folder's files come first."""
    if (real := folder.resolve()) in above:
        return
    for entry in sorted(entries(folder), key=Path.is_dir):
        with suppress(MienError):  # A subfolder that cannot be listed costs the others nothing.
            if entry.is_file() or is_frame_folder(entry):
                yield entry
            elif entry.is_dir() and (above or entry.name != EXPORTS):
                yield from _files(entry, (*above, real))


def is_enrolment(name: str) -> bool:
    """Whether the camera screen made a recording. Those teach, but are no part of the study's results."""
    return re.fullmatch(rf"{CAMERA}/[\w-]+-{CAMERA_TAG}\.mp4", name) is not None


def id_of(name: str) -> str:
    """What stands for a file's name in an address."""
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:16]


def moment() -> int:
    """A number that is higher each time, even after the server has been started again."""
    return next(_moments)


def person_key(name: str, face: int) -> str:
    return f"person {face} {name}"


@dataclass(frozen=True, eq=False)
class Contents:
    """The settings, each of which may be absent or None:

    ``actions``, those that the user made; ``off``, the built-in ones that are not wanted; ``reading``, with
    ``mirror`` and ``fps``; ``scan``, the ``name`` and ``events`` of an opened scan; and each `person_key`.
    """

    folder: Path
    built_in: Sequence[str]
    listing: Listing = field(default_factory=Listing)
    rows: Sequence[Row] = ()
    settings: Json = field(default_factory=dict)
    revision: int = field(init=False, default_factory=moment)

    @cached_property
    def rows_of(self) -> dict[str, list[Row]]:
        """The rows of every recording: those in the folder, then any other that a mark or the scan names."""
        rows: dict[str, list[Row]] = {name: [] for name in (*self.listing.recordings, *self.scanned)}
        for row in self.rows:
            rows.setdefault(row.path, []).append(row)
        return rows

    @cached_property
    def names(self) -> dict[str, str]:
        """The recordings, by their `id_of`."""
        return {id_of(name): name for name in self.rows_of}

    @cached_property
    def scanned(self) -> dict[str, list[Json]]:
        """The events of the opened scan, by recording."""
        events = defaultdict(list)
        for event in (self.settings.get("scan") or {}).get("events", ()):
            events[event["path"]].append(event)
        return dict(events)

    @cached_property
    def scanned_actions(self) -> set[str]:
        return {event["label"] for events in self.scanned.values() for event in events}

    @cached_property
    def marked_actions(self) -> set[str]:
        return {row.label for row in self.rows} - RESERVED

    @cached_property
    def built_in_used(self) -> list[str]:
        return [name for name in self.built_in if name not in (self.settings.get("off") or ())]

    @cached_property
    def actions(self) -> list[str]:
        """The built-in ones, then the user's own as they were added, so that a new one moves no key."""
        own = [*(self.settings.get("actions") or ()), *sorted(self.marked_actions | self.scanned_actions)]
        return list(dict.fromkeys([*self.built_in_used, *own]))

    @cached_property
    def people(self) -> dict[str, dict[int, str]]:
        """Whose each face is. The manifest has the last word, since a spreadsheet may have changed it."""
        people: dict[str, dict[int, str]] = {name: {} for name in self.rows_of}
        for key, person in self.settings.items():
            if key.startswith("person ") and person:
                _, face, name = key.split(" ", 2)
                people.get(name, {})[int(face)] = person
        for row in self.rows:
            if row.person and not isinstance(row.face, str):
                people[row.path][row.face or 1] = row.person
        return people

    @property
    def reading(self) -> Reading:
        chosen = self.settings.get("reading") or {}
        return {"mirror": bool(chosen.get("mirror")), "fps": chosen.get("fps")}

    def path(self, name: str) -> Path:
        return absolute(self.folder / name)

    def spelling(self, label: str) -> str:
        """A label as it is already written, if it differs from that only in case."""
        known = (*RESERVED, *self.actions, *self.built_in)
        return next((one for one in known if fold(one) == fold(label)), label)

    def inputs(self, name: str) -> list[Mark]:
        """What to scan for a recording: all its faces, whose they are, and the rest of those with no name.

        The model knows a named person's rest, and so finds the same events once it is exported.
        """
        path, nameless = self.path(name), (row for row in self.rows_of[name] if not row.person)
        return [
            Mark(path, name),
            *(Mark(path, name, person=person, face=face) for face, person in self.people[name].items()),
            *(row.as_mark(self.folder) for row in nameless if row.label == REST),
        ]

    @cached_property
    def groups(self) -> dict[str, frozenset[str]]:
        """For each recording, those that share a person with it, and so a resting face."""
        groups = {name: frozenset([name]) for name in self.rows_of}
        first: dict[str, str] = {}
        for name, people in self.people.items():
            for person in people.values():
                joined = groups[name] | groups[first.setdefault(person, name)]
                groups |= dict.fromkeys(joined, joined)
        return groups

    def context_of(self, name: str) -> int:
        """A number that changes with the `inputs` of any recording in this one's group."""
        return self._contexts[self.groups[name]]

    @cached_property
    def _contexts(self) -> dict[frozenset[str], int]:
        return {
            group: hash(tuple(mark for name in sorted(group) for mark in self.inputs(name)))
            for group in set(self.groups.values())
        }
