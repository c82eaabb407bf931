"""What mien found in a recording, and what is left of that once a person has had their say."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mien.annotations import spans
from mien.annotations.results import EVENT_COLUMNS, Recording
from mien.app.contents import Contents, moment
from mien.app.rows import Row
from mien.detection.hills import overlap
from mien.detection.tables import EVENT_TYPES, Scan
from mien.face.track import FaceChoice
from mien.labels import CODED, MISSING, NONE, RESERVED, REST
from mien.support.arrays import Bools, Floats

BOX = ["left", "top", "right", "bottom"]
COLUMNS = [*EVENT_COLUMNS, "status", "action"]
# Of a recording that is not open, one box in this many is kept.
THINNING = 15


@dataclass(frozen=True, eq=False)
class Finding:
    """One recording's scan. ``boxes`` has rows of ``time,left,top,right,bottom`` for each face."""

    recording: Recording
    scan: Scan | None
    problem: str | None
    made_from: object
    boxes: dict[int, Floats] = field(default_factory=dict)
    warning: str = ""
    is_thinned: bool = False
    serial: int = field(default_factory=moment)

    @classmethod
    def of(
        cls, name: str, path: Path, scan: Scan | str, notes: Mapping[str, int], made_from: object
    ) -> "Finding":
        """From a scan, or the reason why there is none, and what was noted as it was read."""
        if isinstance(scan, str):
            return cls(Recording(path, name, math.nan, (1,), status="unreadable"), None, scan, made_from)
        faces = () if scan.frames is None else scan.frames.groupby("face")
        boxes = {int(str(face)): own[["time", *BOX]].to_numpy(np.float32) for face, own in faces}
        problem = " ".join(map(str, scan.failures)) or None
        if not problem and not (scan.frames is not None and scan.frames["visible"].any()):
            problem = "No face was seen in it."
        own = [
            text for text, level in notes.items() if level == logging.WARNING and text.startswith(f"{path}: ")
        ]
        warning = " ".join(text.removeprefix(f"{path}: ") for text in own)
        return cls(replace(scan.recordings[0], given=name), scan, problem, made_from, boxes, warning)

    @cached_property
    def events(self) -> pd.DataFrame:
        return _as_events(self.scan.events.assign(path=self.recording.given) if self.scan else None)

    def thinned(self) -> "Finding":
        """Without what only an open recording needs."""
        if self.is_thinned:
            return self
        boxes = {face: own[::THINNING].copy() for face, own in self.boxes.items()}
        return replace(self, scan=self.scan and replace(self.scan, frames=None), boxes=boxes, is_thinned=True)

    def face_of(self, choice: FaceChoice) -> int:
        """The number of the face on that side or, with no choice, of the one that fills most."""
        if isinstance(choice, int) or len(self.boxes) < 2:
            return choice if isinstance(choice, int) else self.recording.faces[0]

        def claim(face: int) -> float:
            left, right = self.boxes[face][np.isfinite(self.boxes[face][:, 1])][:, [1, 3]].T
            middle = (left + right).sum() / max(len(left), 1)
            return float({"left": -middle, "right": middle, None: (right - left).sum()}[choice])

        return max(self.boxes, key=claim)


def _as_events(rows: Any) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=COLUMNS).astype(EVENT_TYPES)


def marks_table(rows: Sequence[Row], finding: Finding | None) -> pd.DataFrame:
    """A recording's marks as events, each with a face's number, a start and an end."""
    duration = np.nan_to_num(finding.recording.duration) if finding else 0.0
    faces = {one: finding.face_of(one) if finding else 1 for one in {row.face for row in rows}}
    faces |= {one: one for one in faces if isinstance(one, int)}
    cells = [
        (row.path, faces[row.face], row.label, row.start or 0, row.end, np.nan, None, row.action)
        for row in rows
    ]
    table = _as_events(cells)
    return table.assign(end=table["end"].fillna(table["start"].clip(lower=duration)))


def found_events(name: str, contents: Contents, finding: Finding | None) -> pd.DataFrame:
    """The model's events and ``(missing)`` time, with an opened scan's events in place of its own."""
    table = finding.events if finding else _as_events(None)
    if scanned := contents.scanned.get(name):
        theirs = _as_events(scanned)
        table = pd.concat([table[~table["label"].isin(contents.scanned_actions)], theirs], ignore_index=True)
    return table[table["label"].isin([*contents.actions, MISSING])]


def undecided(found: pd.DataFrame, name: str, contents: Contents, finding: Finding | None) -> pd.DataFrame:
    """The events of one recording of which no mark speaks.

    A mark of an action, or a rejection of it, settles every event of it that it touches. A ``(none)`` that
    names no action settles those of much the same span. ``(coded)`` and ``(rest)`` time settles only the
    actions that are being coded, so coding smiles deletes no blink.
    """
    if not contents.rows_of[name]:
        return found
    is_open, marks = np.ones(len(found), bool), marks_table(contents.rows_of[name], finding)
    times, marked = (table[["start", "end"]].to_numpy(float) for table in (found, marks))
    faces, labels, rejected = (marks[name].to_numpy(object) for name in ("face", "label", "action"))
    lanes: dict[Any, Any] = found.groupby(["face", "label"]).indices
    for (face, label), places in lanes.items():
        if label in RESERVED or not (is_own := faces == face).any():
            continue
        own, is_none = times[places], is_own & (labels == NONE)
        is_settled = _touches(own, marked[(is_own & (labels == label)) | (is_none & (rejected == label))])
        is_settled |= _is_same_span(own, marked[is_none & pd.isna(rejected)])
        if label in contents.marked_actions | contents.scanned_actions:
            is_settled |= spans.covers(marked[is_own & np.isin(labels, [CODED, REST])], own.mean(axis=1))
        is_open[places] = ~is_settled
    return found[is_open]


def _touches(events: Floats, marked: Floats) -> Bools:
    marked = spans.union(marked)
    return np.asarray(
        np.searchsorted(marked[:, 0], events[:, 1])
        > np.searchsorted(marked[:, 1], events[:, 0], side="right")
    )


def _is_same_span(events: Floats, marked: Floats) -> Bools:
    """Whether each shares half of the time that it and a mark beside its middle cover."""
    if not len(marked := marked[np.argsort(marked.mean(axis=1))]):
        return np.zeros(len(events), bool)
    after = np.searchsorted(marked.mean(axis=1), events.mean(axis=1))
    beside = (marked.take(after + step, axis=0, mode="clip") for step in (-1, 0))
    return np.maximum(*(overlap(*events.T, *own.T) for own in beside)) >= 0.5


def final_events(name: str, contents: Contents, finding: Finding) -> pd.DataFrame:
    """Every event with every correction, and whether a person ``confirmed`` it."""
    found = found_events(name, contents, finding).assign(confirmed=False)
    if not contents.rows_of[name]:
        return found
    marks = marks_table(contents.rows_of[name], finding)
    theirs = _joined(marks[~marks["label"].isin(RESERVED)]).assign(action=None, confirmed=True)
    hidden = marks[marks["label"] == MISSING].assign(confirmed=False)
    events = pd.concat([theirs, hidden, undecided(found, name, contents, finding)], ignore_index=True)
    return events.sort_values(["face", "start", "label"])


def _joined(marks: pd.DataFrame) -> pd.DataFrame:
    """Marks of one action that overlap are one event, which is also all that ELAN and BORIS can hold."""
    marks = marks.sort_values(["face", "label", "start"])
    lanes = [marks["face"], marks["label"]]
    reached = marks["end"].groupby(lanes).cummax().groupby(lanes).shift()
    events = (~(marks["start"] < reached)).cumsum()
    return marks.assign(end=marks["end"].groupby(events).transform("max"))[~events.duplicated()]
