"""Measure where faces rest and how much each signal varies, and write the detector's table of that.

    python benchmarks/fit_population.py DATA

It uses no timed mark, and keeps three figures for each signal, which show no one.
"""

import json
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from accuracy import manifest

import mien.detection
from mien.detection import movement
from mien.detection.features import Population, feature_names, measure_columns
from mien.face.read import read_tracks
from mien.signals.clock import Clock, end_to_end

SETS = {"mesh": ["javanese", "conversation", "grid", "london"], "openface": ["lse", "krsl", "buhmap"]}
RATE, WINDOW = 30, 0.3


@cache
def people_of(data: Path, name: str) -> list[np.ndarray]:
    """Each person's median and spread of every feature."""
    table = manifest(data, name)
    table = table[table["label"] != "smiling"] if name == "london" else table
    return [summarise(own["path"].unique()) for _, own in table.groupby("person")]


def summarise(paths: Iterator[str]) -> np.ndarray:
    tracks = [max(read_tracks(path, rate=RATE), key=lambda track: track.visible.sum()) for path in paths]
    tracks = [track.take(track.visible) for track in tracks if track.visible.any()]
    clock = Clock(end_to_end([track.times for track in tracks])[0])
    columns = np.concatenate([measure_columns(track) for track in tracks])
    features = movement.features(clock, columns, WINDOW)
    if len(features) == 1:  # A still has no movement and no spread.
        return np.array([np.r_[columns[0], features[0, columns.shape[1] :] * np.nan], features[0] * np.nan])
    return np.array([np.median(features, axis=0), features.std(axis=0)])


def fit_population(data: Path, front_end: str, without: str = "") -> Population:
    people = np.array([one for name in SETS[front_end] if name != without for one in people_of(data, name)])
    rests, spreads = (pd.DataFrame(own) for own in people.swapaxes(0, 1))
    return Population(*np.nan_to_num([rests.mean(), rests.std(ddof=0), spreads.median()]))


def main(data: Path) -> None:
    tables = []
    for front_end in SETS:
        names = feature_names(front_end)
        figures = [
            [float(f"{one:.3g}") for one in own] for own in np.transpose(fit_population(data, front_end))
        ]
        tables.append(f'"{front_end}": {json.dumps(dict(zip(names, figures, strict=True)))}')
    Path(mien.detection.__file__).with_name("population.json").write_text("{" + ",\n".join(tables) + "}\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
