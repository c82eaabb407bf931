"""F1 of the built-in actions before and after a few corrections, on people or time that was not corrected.

    python benchmarks/refining.py DATA

Each round answers five suggestions from the true marks, as the `corrected` protocol does.
"""

import logging
import sys
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from event_tasks import protocols

import mien

ROUNDS = 4


def tasks(data: Path) -> Iterator[tuple[str, str, object]]:
    shared = protocols(data)
    usual = shared.tasks()
    for name in ("blink, conversation to javanese", "blink, javanese to conversation", "brow-raise, krsl"):
        yield name, name.partition(",")[0], usual[name]
    yield "speaking, grid", "speaking", usual["speaking, grid"]
    nods = shared.marks(data / "krsl/manifest.csv", "nod")
    yield "nod, krsl", "nod", shared.Task(*shared.halves(nods, "person"), shared.BLINK_OVERLAP)
    signs = shared.marks(data / "lse/manifest.csv").replace({"label": {"negation": "shake"}})
    signs = signs.assign(label=signs["label"].where(signs["label"] == "shake", "(other)"))
    yield "shake as negation, lse", "shake", shared.Task(*shared.halves(signs, "person"), shared.OVERLAP)


def figures(data: Path, action: str, task) -> Iterator[float]:
    shared, model = protocols(data), mien.builtin([action])
    truth, pool, tested = shared.actions(task.teach), *map(shared.recordings, task[:2])
    yield shared.f1(task.test, model.scan(tested), task.overlap)
    for _ in range(ROUNDS):
        answers = []
        for path, own in model.suggest(pool).groupby("path"):
            true = truth[truth["path"] == path]
            meets = shared.overlaps(own, true) >= shared.BLINK_OVERLAP
            answers += [true[meets.any(axis=0)], own[~meets.any(axis=1)].assign(label="(none)")]
        model = model.add(pd.concat(answers)) if answers else model
        yield shared.f1(task.test, model.scan(tested), task.overlap)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for name, action, task in tasks(Path(sys.argv[1])):
        print(f"{name:34}", *(f"{f1:.2f}" for f1 in figures(Path(sys.argv[1]), action, task)), flush=True)
