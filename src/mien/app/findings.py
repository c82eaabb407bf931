"""What mien found in a recording, and what is left of that once a person has had their say."""

import logging
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mien.annotations.results import EVENT_COLUMNS, Recording
from mien.app.contents import Contents, moment
from mien.app.remainders import CONTINUES, counted, joined, origin, remainders
from mien.detection.hills import overlap
from mien.detection.tables import EVENT_TYPES, Scan
from mien.face.track import FaceChoice
from mien.labels import CODED, MISSING, NONE, RESERVED, REST
from mien.support.arrays import Bools, Floats

BOX = ["left", "top", "right", "bottom"]
COLUMNS = [*EVENT_COLUMNS, "status", "action"]
REPLACED = ["replaced_start", "replaced_end"]
# Of a recording that is not open, one box in this many is kept.
THINNING = 15


@dataclass(frozen=True, eq=False)
class Finding:
    """One recording's scan. ``boxes`` has rows of ``time,left,top,right,bottom`` for each face."""

    recording: Recording
    scan: Scan | None
    problem: str | None
    made_from: object
    events: pd.DataFrame
    boxes: dict[int, Floats] = field(default_factory=dict)
    warning: str = ""
    is_thinned: bool = False
    serial: int = field(default_factory=moment)

    @classmethod
    def of(
        cls, name: str, path: Path, scan: Scan | str, notes: Mapping[str, int], made_from: object
    ) -> Finding:
        """From a scan, or the reason why there is none, and what was noted as it was read."""
        if isinstance(scan, str):
            unread = Recording(path, name, math.nan, (1,), status="unreadable")
            return cls(unread, None, scan, made_from, _as_events(None))
        faces = () if scan.frames is None else scan.frames.groupby("face")
        boxes = {int(str(face)): own[["time", *BOX]].to_numpy(np.float32) for face, own in faces}
        problem = " ".join(map(str, scan.failures)) or None
        if not problem and not (scan.frames is not None and scan.frames["visible"].any()):
            problem = "No face was seen in it."
        own = [
            text for text, level in notes.items() if level == logging.WARNING and text.startswith(f"{path}: ")
        ]
        warning = " ".join(text.removeprefix(f"{path}: ") for text in own)
        recording, events = replace(scan.recordings[0], given=name), _as_events(scan.events.assign(path=name))
        return cls(recording, scan, problem, made_from, events, boxes, warning)

    @cached_property
    def seen(self) -> dict[int, Floats]:
        """`boxes`, in the frames where each face is seen."""
        return {face: own[np.isfinite(own[:, 1])] for face, own in self.boxes.items()}

    def thinned(self) -> Finding:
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
            left, right = self.seen[face][:, [1, 3]].T
            middle = (left + right).sum() / max(len(left), 1)
            return float({"left": -middle, "right": middle, None: (right - left).sum()}[choice])

        return max(self.boxes, key=claim)


#: Some recordings by name, each with its finding if it has one. They share tables, as each table costs time.
Chosen = Mapping[str, Finding | None]


def _as_events(rows: Any) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=COLUMNS).astype(EVENT_TYPES)


def marks_table(contents: Contents, chosen: Chosen) -> pd.DataFrame:
    """The recordings' marks as events, each with a face's number, a start, an end and its `origin`."""
    cells, origins = [], []
    for name, finding in chosen.items():
        rows, duration = contents.rows_of[name], np.nan_to_num(finding.recording.duration) if finding else 0
        faces = {one: finding.face_of(one) if finding else 1 for one in {row.face for row in rows}}
        faces |= {one: one for one in faces if isinstance(one, int)}
        for row in rows:
            start, end = row.start or 0, duration if row.end is None else row.end
            cells.append((name, faces[row.face], row.label, start, end, np.nan, None, row.action))
            origins.append(origin(row))
    starts, ends, continues = np.array(origins, float).reshape(-1, 3).T
    return _as_events(cells).assign(replaced_start=starts, replaced_end=ends, continues=continues > 0)


def found_events(contents: Contents, chosen: Chosen) -> pd.DataFrame:
    """The model's events and ``(missing)`` time, with an opened scan's events in place of its own."""
    own = [finding.events for finding in chosen.values() if finding and len(finding.events)]
    table = pd.concat(own, ignore_index=True) if own else _as_events(None)
    if scanned := [event for name in chosen for event in contents.scanned.get(name, ())]:
        is_replaced = table["path"].isin(list(contents.scanned)) & table["label"].isin(
            contents.scanned_actions
        )
        table = pd.concat([table[~is_replaced], _as_events(scanned)], ignore_index=True)
    return table[table["label"].isin([*contents.actions, MISSING])]


def undecided(found: pd.DataFrame, marks: pd.DataFrame, contents: Contents) -> pd.DataFrame:
    """The events, and the `remainders` of events, of which no mark in a `marks_table` speaks.

    A mark of an action, or a rejection of it, settles its own time and that of the event it was made from.
    A ``(none)`` that names no action settles events of much the same span. ``(coded)`` and ``(rest)`` time
    settles only the actions that are being coded, so coding smiles deletes no blink.
    The column ``continues`` says which are remainders.
    """
    is_whole, (times, all_marked) = np.ones(len(found), bool), (_times(one) for one in (found, marks))
    all_labels, all_rejected = (marks[name].to_numpy(object) for name in ("label", "action"))
    all_replaced = marks[REPLACED].to_numpy(float)
    faces: dict[Any, Any] = marks.groupby(["path", "face"]).indices
    lanes: dict[Any, Any] = found.groupby(["path", "face", "label"]).indices
    owners, parts = [], []
    for (name, face, label), places in lanes.items():
        if label in RESERVED or (rows := faces.get((name, face))) is None:
            continue
        marked, labels, rejected = all_marked[rows], all_labels[rows], all_rejected[rows]
        is_none = labels == NONE
        speaks = (labels == label) | (is_none & (rejected == label))
        if label in contents.marked_actions | contents.scanned_actions:
            speaks |= (labels == CODED) | (labels == REST)
        decided = np.concatenate([marked[speaks], all_replaced[rows][speaks]])
        is_whole[places] = ~_is_same_span(times[places], marked[is_none & pd.isna(rejected)])
        if len(decided := decided[decided[:, 0] < decided[:, 1]]):
            left = places[is_whole[places]]
            whose, own = remainders(times[left], decided)
            is_whole[places] = False
            owners.append(left[whose])
            parts.append(own)
    kept = np.concatenate([np.flatnonzero(is_whole), *owners])
    now = np.concatenate([times[is_whole], *parts])
    is_part = np.diff(now)[:, 0] < np.diff(times[kept])[:, 0]
    table = found.iloc[kept].assign(start=now[:, 0], end=now[:, 1], continues=is_part)
    return table.iloc[np.argsort(kept, kind="stable")].reset_index(drop=True)


def by_recording(table: pd.DataFrame, chosen: Chosen, *then: str) -> pd.DataFrame:
    """Sorted as the recordings are listed, and then by these columns."""
    places = {name: place for place, name in enumerate(chosen)}
    return table.assign(place=table["path"].map(places)).sort_values(["place", *then]).drop(columns="place")


def _times(table: pd.DataFrame) -> Floats:
    return table[["start", "end"]].to_numpy(float)


def _is_same_span(events: Floats, marked: Floats) -> Bools:
    """Whether each shares half of the time that it and a mark beside its middle cover."""
    if not len(marked := marked[np.argsort(marked.mean(axis=1))]):
        return np.zeros(len(events), bool)
    after = np.searchsorted(marked.mean(axis=1), events.mean(axis=1))
    beside = (marked.take(after + step, axis=0, mode="clip") for step in (-1, 0))
    return np.maximum(*(overlap(*events.T, *own.T) for own in beside)) >= 0.5


def final_events(contents: Contents, chosen: Chosen, is_for_counting: bool = False) -> pd.DataFrame:
    """Every event with every correction, and whether a person ``confirmed`` it.

    A mark and its remainders have a row each, unless they are to be `counted`.
    """
    marks = marks_table(contents, chosen)
    left = undecided(found_events(contents, chosen), marks, contents).assign(confirmed=False)
    theirs = joined(marks[~marks["label"].isin(RESERVED)]).assign(action=None, confirmed=True)
    hidden = marks[marks["label"] == MISSING].assign(confirmed=False)
    events = pd.concat([theirs, hidden, left], ignore_index=True)
    events = (counted(events) if is_for_counting else events).drop(columns=[*REPLACED, CONTINUES])
    return by_recording(events, chosen, "face", "start", "label").reset_index(drop=True)
