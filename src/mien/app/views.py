"""What the page is told, as JSON. `web/data/types.js` describes the same shapes."""

import json
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from mien.annotations.results import EVENT_COLUMNS, ScanResult
from mien.annotations.summary import summarise
from mien.app.contents import Contents, is_enrolment
from mien.app.findings import Chosen, Finding, by_recording, found_events, marks_table, undecided
from mien.app.learner import Learner
from mien.app.remainders import CONTINUES
from mien.app.rows import Json
from mien.app.study import Study
from mien.labels import NONE
from mien.viewer.colours import colours_of

SUGGESTIONS, MOST_LISTED = 10, 200
MOST_BINS = 20
BIN_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)


def records(table: pd.DataFrame) -> list[Json]:
    """With null for what is empty."""
    rows: list[Json] = json.loads(table.to_json(orient="records"))
    return rows


def state(study: Study, learner: Learner) -> Json:
    contents, history = study.contents, study.history
    labels = Counter(row.label for row in contents.rows)
    rejections = Counter(row.action for row in contents.rows if row.label == NONE)
    return {
        "ids": study.ids,
        "folder": str(study.folder),
        "revision": contents.revision,
        "recordings": [_recording(key, name, contents, learner) for key, name in contents.names.items()],
        "actions": [
            {
                "name": name,
                "marks": labels[name],
                "rejections": rejections[name],
                "colour": colour,
                "builtIn": name in contents.built_in_used,
            }
            for name, colour in zip(contents.actions, colours_of(contents.actions), strict=True)
        ],
        "unused": [name for name in contents.built_in if name not in contents.built_in_used],
        "codings": contents.listing.codings,
        "scan": (contents.settings.get("scan") or {}).get("name"),
        "reading": contents.reading,
        "undo": history.undoable[-1].name if history.undoable else None,
        "redo": history.redoable[-1].name if history.redoable else None,
        "isTaught": learner.is_taught(contents),
        "fileProblem": study.problem,
        "problems": [_plain(problem, contents) for problem in learner.problems],
    }


def _recording(key: str, name: str, contents: Contents, learner: Learner) -> Json:
    finding = learner.findings.get(name)
    is_known = finding is not None and not finding.recording.is_unread
    return {
        "id": key,
        "name": name,
        "marks": sum(row.label != NONE for row in contents.rows_of[name]),
        "people": contents.people[name],
        "faces": finding.recording.faces if finding and is_known else [],
        "duration": finding.recording.duration if finding and is_known else None,
        "problem": _plain(finding.problem, contents) if finding and finding.problem else None,
        "warning": _plain(finding.warning, contents) if finding else "",
        "progress": round(learner.reader.progress, 2) if name in learner.reading else None,
        "isCounted": not is_enrolment(name),
        "isRead": learner.is_read(name, contents),
        "isCurrent": learner.is_current(name, contents),
        "scanned": finding.serial if finding else 0,
        "hasFrames": finding is not None and not finding.is_thinned,
    }


def _plain(message: str, contents: Contents) -> str:
    """Without the folder's path, which the page shows once, and with the page's name for an option."""
    message = message.replace("with --fps", "under “How recordings are read”")
    return message.replace(str(contents.folder / "_")[:-1], "")


def timeline(name: str, contents: Contents, finding: Finding | None) -> Json:
    """A recording's marks, each with its place on the timeline, and the events that await an answer."""
    rows = contents.rows_of[name]
    marks = marks_table(contents, {name: finding})
    found = undecided(found_events(contents, {name: finding}), marks, contents)
    places = records(marks[["path", "face", "label", "start", "end", "action"]])
    return {
        "revision": contents.revision,
        "marks": [place | {"row": row.as_json()} for place, row in zip(places, rows, strict=True)],
        "found": records(found[["path", "face", "label", "start", "end", "confidence", "action", CONTINUES]]),
    }


def queue(contents: Contents, learner: Learner, action: str | None, is_every: bool, skipped: int) -> Json:
    """The spans most worth an answer or else, in order, every event that no one has answered."""
    findings = {name: learner.findings.get(name) for name in contents.rows_of}
    table = found_events(contents, findings) if is_every else _suggested(learner, findings, skipped)
    table = table[table["label"].isin([action] if action else contents.actions)]
    table = undecided(table, marks_table(contents, findings), contents)
    if is_every:
        table = by_recording(table, findings, "start")
    else:
        table = table.sort_values("confidence", key=lambda sure: (sure - 0.5).abs())
    spans = records(table[[*EVENT_COLUMNS, CONTINUES]].head(MOST_LISTED + skipped))
    return {
        "count": len(table),
        "spans": [one | {"box": box_of(findings.get(one["path"]), one)} for one in spans],
    }


def _suggested(learner: Learner, findings: Chosen, skipped: int) -> pd.DataFrame:
    model = learner.taught.model
    scans = {
        name: one.scan for name, one in findings.items() if one and one.scan and not one.recording.is_unread
    }
    if not scans or not model.actions:
        return pd.DataFrame(columns=EVENT_COLUMNS)
    names = {scan.recordings[0].given: name for name, scan in scans.items()}
    table = model.suggest(list(scans.values()), SUGGESTIONS + skipped)
    return table.assign(path=table["path"].map(names))


def summary(result: ScanResult, by: Any) -> Json:
    """The summary's rows, and each action's rate over time in all the recordings together."""
    longest = np.nanmax([1, *(recording.duration for recording in result.recordings)])
    seconds = next((one for one in BIN_SECONDS if one * MOST_BINS >= longest), longest / MOST_BINS)
    bins = summarise(result, bin_seconds=seconds).groupby(["label", "bin_start"], as_index=False)
    course = bins.agg({"bin_end": "max", "count": "sum", "visible_duration": "sum"})
    rate = 60 * course["count"].astype(float) / course["visible_duration"].where(lambda seen: seen > 0)
    return {"rows": records(summarise(result, by)), "course": records(course.assign(rate=rate))}


def box_of(finding: Finding | None, span: Json) -> Any:
    """Where a face usually is during a span or, if it is unseen then, when it is seen next to it."""
    boxes = finding.seen.get(span["face"]) if finding else None
    if boxes is None or not len(boxes):
        return None
    first, last = np.searchsorted(boxes[:, 0], np.array([span["start"], span["end"]], boxes.dtype))
    boxes = boxes[max(first - 1, 0) : last + 1]
    away = np.maximum(span["start"] - boxes[:, 0], boxes[:, 0] - span["end"]).clip(0)
    return np.median(boxes[away == away.min(), 1:], axis=0).round().tolist()
