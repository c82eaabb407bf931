"""A scan's results as tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from mien.annotations import Mark, spans
from mien.annotations.results import EVENT_COLUMNS, ScanResult
from mien.detection.action import Action
from mien.detection.recordings import Scanned, ScannedFace, report_failures
from mien.errors import ClipError
from mien.labels import MISSING
from mien.support.arrays import Bools, Floats

EVENT_TYPES = {"path": str, "face": int, "label": str, "start": float, "end": float, "confidence": float}


@dataclass(frozen=True)
class Scan(ScanResult):
    """A `ScanResult`, with what `Model.suggest` chooses from and what could not be read.

    Attributes
    ----------
    failures : list of ClipError
        One for each recording that could not be read in full.
    candidates : DataFrame or None
        Every event and near miss: ``path,face,label,start,end,confidence``.
    """

    failures: list[ClipError] = field(default_factory=list)
    candidates: pd.DataFrame | None = None


def tabulate(scanned: Scanned, actions: Sequence[Action], with_frames: bool, with_candidates: bool) -> Scan:
    """One recording's result."""
    recording = scanned.recording
    rows = [
        (recording.given, number, *row)
        for number, face in scanned.faces.items()
        for row in sorted(_rows(scanned, face, actions), key=lambda row: (row[1], row[0]))
    ]
    events = pd.DataFrame(rows, columns=[*EVENT_COLUMNS, "status", "action"]).astype(EVENT_TYPES).round(3)
    frames = [_frames(recording.given, *face, actions) for face in scanned.faces.items() if with_frames]
    candidates, labels = (
        _candidates(scanned, actions) if with_candidates else None,
        [one.label for one in actions],
    )
    return Scan(events, [recording], labels, _joined(frames), scanned.failures, candidates)


def joined_scans(scans: Iterable[Scan], marks: Sequence[Mark]) -> Scan:
    """Several recordings' results as one, in the marks' order. Raises MienError if none could be read."""
    order = {path: place for place, path in enumerate(dict.fromkeys(mark.path for mark in marks))}
    scans = sorted(scans, key=lambda scan: order[scan.recordings[0].path])
    failures = [error for scan in scans for error in scan.failures]
    read = [scan for scan in scans if not scan.recordings[0].is_unread]
    report_failures(failures, bool(read))
    events = pd.concat([scan.events for scan in read], ignore_index=True)
    frames, candidates = _joined([scan.frames for scan in read]), _joined([scan.candidates for scan in read])
    return Scan(
        events, [scan.recordings[0] for scan in scans], scans[0].actions, frames, failures, candidates
    )


def _joined(tables: Sequence[pd.DataFrame | None]) -> pd.DataFrame | None:
    given = [table for table in tables if table is not None]
    return pd.concat(given, ignore_index=True) if given else None


def _candidates(scanned: Scanned, actions: Sequence[Action]) -> pd.DataFrame:
    names, hills = [], [np.zeros((3, 0))]
    for number, face in scanned.faces.items():
        for action, (_, (starts, ends, strengths), _) in zip(actions, face.traces, strict=True):
            names += [(scanned.recording.given, number, action.label)]
            hills += [
                np.array(
                    [starts.clip(0), ends.clip(max=scanned.recording.duration), action.confidence(strengths)]
                )
            ]
    named = np.array(names, object).reshape(-1, 3).repeat([own.shape[1] for own in hills[1:]], axis=0)
    return pd.DataFrame(dict(zip(EVENT_COLUMNS, [*named.T, *np.hstack(hills)], strict=True))).astype(
        EVENT_TYPES
    )


def _rows(scanned: Scanned, face: ScannedFace, actions: Sequence[Action]) -> Iterable[tuple[Any, ...]]:
    """``label, start, end, confidence, status, action``."""
    duration = scanned.recording.duration
    end = min([start for start, _, error in scanned.unread if error.status == "cut-short"], default=duration)
    for action, trace in zip(actions, face.traces, strict=True):
        events = action.events(trace.hills)
        for start, stop, confidence in zip(*events[:2], action.confidence(events.strengths), strict=True):
            yield action.label, max(start, 0), min(stop, end), confidence, None, None
    hidden = [_unseen(face.course.times, np.isnan(trace.scores), end, duration) for trace in face.traces]
    for start, stop in (everything := reduce(spans.intersection, hidden)).tolist():
        causes = [error.status for first, last, error in scanned.unread if first < stop and last > start]
        yield MISSING, start, stop, np.nan, causes[-1] if causes else None, None
    for action, own in zip(actions, hidden, strict=True):
        for start, stop in spans.difference(own, everything).tolist():
            yield MISSING, start, stop, np.nan, None, action.label


def _unseen(times: Floats, is_unseen: Bools, end: float, duration: float) -> Floats:
    """The spans from each unseen frame to the next that is seen, and from the last frame's end onwards."""
    borders = np.r_[0, times[1:], end, duration]
    frames = np.column_stack([borders[:-1], borders[1:]])[np.r_[is_unseen if len(times) else True, True]]
    has_length = frames[:, 1] > frames[:, 0]
    return spans.union(frames[has_length])


def _frames(path: str, number: int, face: ScannedFace, actions: Sequence[Action]) -> pd.DataFrame:
    course = face.course
    columns = {"path": path, "face": number, "time": course.times.round(3), "visible": course.present}
    columns |= dict(
        zip(("left", "top", "right", "bottom"), course.boxes.T.astype(float).round(1), strict=True)
    )
    scores = {
        f"score_{action.label}": action.confidence(own.scores).round(3)
        for action, own in zip(actions, face.traces, strict=True)
    }
    return pd.DataFrame(columns | scores)
