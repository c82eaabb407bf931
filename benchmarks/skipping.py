"""The event protocols' video tasks, with the mesh network run on every frame and as usual.

python benchmarks/skipping.py DATA
"""

import logging
import os
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from event_tasks import protocols

import mien
from mien.face import recording
from mien.face.tracker import FaceTracker
from mien.face.weights import ensure_weights

# The protocol's later tasks are on OpenFace tables.
BUILT_IN_VIDEO_TASKS = 6


def meshed(video: Path | list[Path]) -> float:
    """The frames that are given to the tracker, for each frame of some recordings that are not cached."""
    count, step = 0, FaceTracker.step

    def counted(*arguments):
        nonlocal count
        count += 1
        return step(*arguments)

    with patch.object(FaceTracker, "step", counted):
        frames = len(mien.measure(video))
    return count / frames


def figures(data: Path) -> Iterator[tuple[str, float]]:
    shared = protocols(data)
    yield "meshed, conversation", meshed(data / "conversation" / "conversation.webm")
    yield (
        "meshed, javanese",
        meshed([*map(Path, shared.marks(data / "javanese" / "blinks.csv")["path"].unique())]),
    )
    yield from ((f"built-in {name}", f1) for name, f1 in islice(shared.builtin(), BUILT_IN_VIDEO_TASKS))
    talk = shared.marks(data / "conversation" / "manifest.csv", "mouth-open")
    mirrored = mien.builtin().scan(shared.recordings(talk), mirror=True)
    yield "built-in mouth-open, conversation mirrored", shared.f1(talk, mirrored, shared.BY_TIME)
    for name, task in shared.tasks().items():
        if not task.test["path"].str.endswith(".csv").any():
            yield f"few, {name}", shared.few(task)


def column(data: Path, may_skip: bool) -> dict[str, float]:
    """In this process alone, where the change holds, and with a cache of its own."""
    track_frames = partial(recording.track_frames, may_skip=may_skip)
    with (
        tempfile.TemporaryDirectory() as cache,
        patch.dict(os.environ, MIEN_MODELS=str(ensure_weights()), MIEN_CACHE=cache, LOKY_MAX_CPU_COUNT="1"),
        patch.object(recording, "track_frames", lambda frames, _: track_frames(frames)),
    ):
        return dict(figures(data))


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    folder = Path(sys.argv[1]).resolve()
    print(pd.DataFrame({"every frame": column(folder, False), "usual": column(folder, True)}).round(3))
