"""Pick the spans whose answers would teach most."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from mien.annotations import Mark, spans
from mien.annotations.marks import exists
from mien.annotations.results import Recording
from mien.detection.tables import Scan
from mien.examples.excerpts import times_of
from mien.labels import CODED, NONE, REST
from mien.support.arrays import Bools

# What a span is still worth, each time that another is taken from its recording and from its person.
SAME_RECORDING, SAME_PERSON = 0.5, 0.7


def suggest(
    scans: Sequence[Scan], actions: Collection[str], marks: Sequence[Mark], count: int
) -> pd.DataFrame:
    """For each action, the unmarked candidates nearest its threshold, spread over people and recordings."""
    recordings = {one.given: one for scan in scans for one in scan.recordings}
    table = pd.concat([scan.candidates for scan in scans], ignore_index=True)
    table = table[table["label"].isin(actions) & ~_is_answered(table, recordings, marks)]
    faces = table.groupby(["path", "face"], sort=False)
    people = [recordings[path].people.get(face) for path, face in faces.size().index]
    table = table.assign(person=np.array(people, object)[faces.ngroup()], action=table["label"])
    chosen = [index for _, own in table.groupby("label") for index in own.index[_most_worth(own, count)]]
    table = table.loc[chosen].round(3).reset_index(drop=True)
    table.attrs["failures"] = [str(error) for scan in scans for error in scan.failures]
    return table if table["person"].notna().any() else table.drop(columns="person")


def _is_answered(table: pd.DataFrame, recordings: dict[str, Recording], marks: Sequence[Mark]) -> Bools:
    marked: dict[object, list[Mark]] = defaultdict(list)
    for mark in marks:
        marked[mark.path if exists(mark.path) else mark.path.name].append(mark)  # It may have been moved.
    is_answered, (starts, ends) = np.zeros(len(table), bool), table[["start", "end"]].to_numpy().T
    groups: dict[Any, Any] = table.groupby(["path", "face", "label"]).indices
    for (given, face, label), rows in groups.items():
        path = recordings[given].path
        if own := [times_of(one) for one in marked[path] + marked[path.name] if _answers(one, face, label)]:
            firsts, lasts = spans.union(spans.as_spans(own)).T
            is_answered[rows] = np.searchsorted(lasts, starts[rows], "right") < np.searchsorted(
                firsts, ends[rows]
            )
    return is_answered


def _answers(mark: Mark, face: int, label: str) -> bool:
    is_its_face = not isinstance(mark.face, int) or mark.face == face
    return is_its_face and mark.label in (label, NONE, REST, CODED) and mark.action in (None, label)


def _most_worth(hills: pd.DataFrame, count: int) -> list[int]:
    confidence = hills["confidence"].to_numpy()
    recordings, people = (
        pd.factorize(own)[0] for own in (hills["path"], hills["person"].fillna(hills["path"]))
    )
    worth, chosen = (confidence * (1 - confidence)) ** 3, []
    for _ in range(min(count, len(hills))):
        chosen.append(best := int(worth.argmax()))
        worth *= np.where(recordings == recordings[best], SAME_RECORDING, 1)
        worth *= np.where(people == people[best], SAME_PERSON, 1)
        worth[best] = -1
    return chosen
