"""Time the teaching loop on a long recording that is already cached."""

import os
import time
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from inputs import FOLDER, looped
from timing import cpu_seconds, output_of, row, run_mien

import mien
from mien.face.weights import ensure_weights

CONVERSATION_SECONDS, BUDGET_SECONDS = 200, 2


def smiles(data: Path, video: Path) -> pd.DataFrame:
    """The smiles in each of the first eight loops, under a label that no built-in action has."""
    own = pd.read_csv(data / "conversation" / "manifest.csv").query("label == 'smile'")
    shifts = range(0, 8 * CONVERSATION_SECONDS, CONVERSATION_SECONDS)
    loops = [own.assign(start=own["start"] + shift, end=own["end"] + shift) for shift in shifts]
    return pd.concat(loops, ignore_index=True).assign(path=video, face=1, label="grin")


def rescan_rows(data: Path, video: Path) -> list[dict]:
    """The first new model has its texture measured in the cached tracks. Later ones find that cached too."""
    first, marks, found = run_mien("scan", video), smiles(data, video), []
    for name, count in (("first", 3), ("second", 4)):
        mien.builtin().add(marks[:count]).save(model := FOLDER / "grin.mien")
        cost = run_mien("scan", model, video)
        work = f"half an hour, the {name} newly taught model against the first scan, s"
        found += [
            row(work, cost.seconds, first.seconds, "10×"),
            row("the same, CPU s", cost.cpu_seconds, first.cpu_seconds),
        ]
    return found


def new_mark_rows(data: Path, video: Path, count: int) -> list[dict]:
    marks = smiles(data, video)
    model = mien.builtin().add(marks[:count])
    model.scan(video)
    began = time.perf_counter()
    spent = cpu_seconds(lambda: model.add(marks[count : count + 1]).scan_in_full(video))
    work = f"an hour, from a new mark beside {count} to new events, against the budget, s"
    return [
        row(work, time.perf_counter() - began, BUDGET_SECONDS, "1×"),
        row("the same, CPU s", spent, BUDGET_SECONDS),
    ]


def rows(data: Path) -> list[dict]:
    source, video = data / "conversation" / "conversation.webm", FOLDER / "conversation.mp4"
    output_of("ffmpeg", "-nostdin", "-i", source, "-an", "-vf", "scale=-2:360", video)
    with patch.dict(os.environ, MIEN_MODELS=str(ensure_weights()), MIEN_CACHE=str(FOLDER / "rescan")):
        found = rescan_rows(data, looped(video, 30))
        mien.prepare(hour := looped(video, 60))
        return [*found, *new_mark_rows(data, hour, 3), *new_mark_rows(data, hour, 60)]
