"""The event protocols' tasks, measured once, so that a detector is taught and scored on them in seconds."""

import runpy
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd

import mien
from mien.annotations import Mark
from mien.detection.learning import learn_detector
from mien.detection.measured import Measured
from mien.detection.validation import follow_stored
from mien.face.read import read_tracks
from mien.media.clip import CLOCK_SLACK

RATE = 30


@cache
def protocols(data: Path) -> SimpleNamespace:
    """The script that defines the protocols, which lies beside the data."""
    return SimpleNamespace(**runpy.run_path(str(data.resolve().parent / "event_protocols.py")))


@cache
def measured(path: str, person: str | None) -> Measured:
    track = max(read_tracks(path, rate=RATE), key=lambda track: track.present.sum())
    return Measured.of(track, (Mark(Path(path), path, person=person),), person)


class Case:
    """Some marks to teach from, and a task to be scored on."""

    def __init__(self, data: Path, task, taught: pd.DataFrame) -> None:
        model = mien.fit(taught)
        self.data, self.test, self.overlap = data, task.test, task.overlap
        self.taught, self.front_end = model._measured, model._store.front_end
        self.tested = [measured(*row) for row in protocols(data).recordings(task.test).to_numpy()]

    def found(self, tuning, usual=None, most_rate: float = RATE) -> pd.DataFrame:
        detector = learn_detector(self.taught, self.front_end, tuning, usual)
        tested = [thinned(one, min(detector.rate, most_rate)) for one in self.tested]
        rows = [
            (one.marks[0].given, action.label, start, end)
            for one, traces in follow_stored(detector, tested)
            for action, trace in zip(detector.actions, traces, strict=True)
            for start, end, _ in zip(*action.events(trace.hills), strict=True)
        ]
        return pd.DataFrame(rows, columns=["path", "label", "start", "end"]).astype(
            {"start": float, "end": float}
        )

    def f1(self, tuning, usual=None, most_rate: float = RATE) -> float:
        return protocols(self.data).f1(self.test, self.found(tuning, usual, most_rate), self.overlap)


def thinned(one: Measured, rate: float) -> Measured:
    return one.take(np.diff(np.floor((one.times + CLOCK_SLACK) * rate), prepend=-1) > 0)


def cases(data: Path, seeds: range) -> dict[tuple[str, str], list[Case]]:
    """By task and protocol: a case for each draw of a few marks, and one for all of them."""
    shared, found = protocols(data), {}
    for name, task in shared.tasks().items():
        found[name, "few"] = [Case(data, task, shared.drawn(task, seed)) for seed in seeds]
        found[name, "all"] = [Case(data, task, task.teach)]
    return found
