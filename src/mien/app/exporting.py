"""The study's results, and the files that are made of them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path

import pandas as pd

import mien
from mien.annotations.events import event_outputs, write_with_paths
from mien.annotations.links import distinct_names
from mien.annotations.results import Recording, ScanResult
from mien.app.contents import EXPORTS, Contents, is_enrolment
from mien.app.findings import Finding, final_events
from mien.errors import MienError
from mien.model import Model
from mien.support.replacing import Kind, check_replaceable

EVENT_FILES = {"events": "events.csv", "elan": "events.eaf", "boris": "events.boris"}


def results(contents: Contents, findings: Mapping[str, Finding], is_for_counting: bool) -> ScanResult:
    """Of the study's recordings that have been scanned, with every correction."""
    if not (names := [name for name in contents.rows_of if not is_enrolment(name)]) and contents.rows_of:
        raise MienError("The camera's videos only teach. Add a recording to the folder, or export the model.")
    if not (found := {name: findings[name] for name in names if name in findings}):
        raise MienError("No recording has been read yet.")
    events = final_events(contents, found, is_for_counting)
    faces = {name: set(finding.recording.faces) for name, finding in found.items()}
    for name, face in events[["path", "face"]].drop_duplicates().itertuples(index=False):
        faces[name].add(face)
    recordings = [
        replace(finding.recording, faces=tuple(sorted(faces[name])), people=contents.people[name])
        for name, finding in found.items()
    ]
    # With no marks, an action that is not built in was never looked for, and a count of 0 would be false.
    sought = {*contents.built_in_used, *contents.marked_actions, *contents.scanned_actions}
    return ScanResult(events, recordings, [action for action in contents.actions if action in sought])


def export_events(contents: Contents, result: ScanResult, kind: str) -> list[Path]:
    def named(path: Path) -> Path:
        """A lone recording's ELAN file is named as it will be when there are more."""
        first, *others = result.recordings
        is_lone = kind == "elan" and not others
        return path.with_stem(f"{path.stem}-{distinct_names([first.path])[0]}") if is_lone else path

    path = _free_name(contents, EVENT_FILES[kind], lambda one: event_outputs(named(one), result.recordings))
    return mien.write_events(result, named(path))


def export_summary(
    contents: Contents, summary: pd.DataFrame, recordings: list[Recording], name: str
) -> list[Path]:
    write_with_paths(summary, path := _free_name(contents, name), recordings)
    return [path]


def export_model(contents: Contents, model: Model) -> list[Path]:
    if not model.actions:
        raise MienError("There is no model yet. Mark an action first.")
    model.save(path := _free_name(contents, "model.mien", kind="model"))
    return [path]


def _free_name(
    contents: Contents,
    name: str,
    outputs: Callable[[Path], list[Path]] = lambda path: [path],
    kind: Kind = "result",
) -> Path:
    """An earlier export is replaced only if no one has changed it. Otherwise the new one is numbered."""
    first = contents.folder / EXPORTS / name
    first.parent.mkdir(exist_ok=True)
    names = (first.with_stem(f"{first.stem}-{number}") if number > 1 else first for number in count(1))
    return next(path for path in names if all(_is_free(one, kind) for one in outputs(path)))


def _is_free(path: Path, kind: Kind) -> bool:
    try:
        check_replaceable(path, kind, force=False)
    except MienError:
        return False
    return True
