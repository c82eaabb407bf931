"""Read the examples once, and cross-validate each method on them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Unpack

import numpy as np
import pandas as pd

from mien.annotations import Source
from mien.detection.chunks import ChunkScanner
from mien.detection.detector import Detector, Trace
from mien.detection.measured import Measured
from mien.detection.recordings import ScannedFace
from mien.detection.scan import scan_marks
from mien.detection.validation import hold_out_events
from mien.errors import MienError
from mien.evaluation.evaluation import Evaluation
from mien.examples.excerpts import Example, actions_in, examples_in, is_timed
from mien.examples.folds import GAP_SECONDS, split
from mien.inputs import InputReader, ReadOptions
from mien.labels import REST
from mien.model import Model
from mien.recognition.settings import METHODS, Settings
from mien.recognition.training import TrainingSet, verdicts

BLOCKS = 3
LEAST_BLOCK_SECONDS = 0.5


def evaluate(
    examples: Source,
    recipe: str = "default",
    method: str | Sequence[str] = "default",
    lambda_l: float | None = None,
    lambda_g: float | None = None,
    **options: Unpack[ReadOptions],
) -> Evaluation:
    """Cross-validate: by person if people are named, and otherwise by recording.

    The parameters are those of `mien.fit`, except that ``method`` may be a list, or ``"all"``.
    """
    names = [method] if isinstance(method, str) else method
    names = [one for name in names for one in (METHODS if name == "all" else [name])]
    choices = dict.fromkeys(Settings(recipe, name, lambda_l, lambda_g) for name in names or ["default"])
    model = Model(next(iter(choices))).add(examples, **options)
    store = model._store
    cases = examples_in(store.excerpts)
    if is_cut := not (folds := split(cases)).folds:
        cases = [block for example in cases for block in _in_blocks(example)]
        folds = split(cases)
    if not folds.folds:
        raise MienError("Nothing can be held out. Give at least two examples of an action, or longer ones.")
    clips, tables = None, []
    for settings in choices:
        training = TrainingSet(cases, settings, clips)
        clips = training.clips
        tables.append(_predictions(training))
    predictions = pd.concat(tables, ignore_index=True)
    notes = [f"Clips, held out {folds.scheme}, in {len(folds.folds)} folds."]
    if untested := sorted(set(training.actions) - set(predictions["label"])):
        notes.append(f"Too few separate examples to test: {', '.join(untested)}.")
    events = None
    if model._recipe.can_scan and actions_in(filter(is_timed, store.marks)) and not is_cut:
        follow = partial(_follow_recordings, InputReader(**options))
        events = hold_out_events(model._measured, model._learn, follow)
    is_of_events = events is not None and all(map(is_timed, store.marks)) and len(choices) == 1
    return Evaluation(predictions, events, notes, model.left_out, is_of_events)


def _follow_recordings(
    reader: InputReader, detector: Detector, excerpts: Sequence[Measured]
) -> Iterator[tuple[Measured, list[Trace]]]:
    """Scan the whole of each recording, and take the face that was marked."""
    rows = [mark for one in excerpts for mark in one.marks if mark is one.marks[0] or mark.label == REST]
    scanned = {
        one.recording.path: one for one in scan_marks(rows, ChunkScanner(detector, reader, detector.rate))
    }
    for one in excerpts:
        if faces := scanned[one.marks[0].path].faces.values():
            yield one, min(faces, key=partial(_unlikeness, one)).traces


def _unlikeness(excerpt: Measured, face: ScannedFace) -> float:
    """How far a scanned face's measures are from those of a marked one."""
    frames = np.searchsorted(face.course.times, excerpt.times).clip(max=len(face.course.times) - 1)
    differences = np.abs(face.course.measures[frames, : excerpt.columns.shape[1]] - excerpt.columns)
    return float(np.fmin(differences, 1).mean())


def _in_blocks(example: Example) -> list[Example]:
    """An action's only clip, cut into pieces with gaps between them, if it is long enough."""
    times = example.track.times
    length = (times[-1] - times[0] - 2 * GAP_SECONDS * (BLOCKS - 1)) / BLOCKS
    if length < LEAST_BLOCK_SECONDS or example.excerpt.track.front_end == "viola-jones":
        return [example]
    starts = times[0] + np.arange(BLOCKS) * (length + 2 * GAP_SECONDS)
    blocks = [
        replace(example, mark=replace(example.mark, start=start, end=start + length - 1e-3))
        for start in starts.tolist()
    ]
    return [block for block in blocks if block.track.visible.any()]


def _predictions(training: TrainingSet) -> pd.DataFrame:
    held = training.hold_out()
    chances, _ = verdicts(held.together, training.calibrations(held))
    rows = [
        {
            "method": training.settings.method,
            "path": example.mark.given,
            "start": example.mark.start,
            "end": example.mark.end,
            "person": example.mark.person,
            "label": training.classes[group],
            "predicted": training.classes[own.argmax()],
            "confidence": round(float(own.max()), 4),
        }
        for example, group, own, is_tested in zip(
            training.examples, training.groups, chances, held.tested, strict=True
        )
        if is_tested
    ]
    if not rows:
        raise MienError("Nothing can be held out. Give at least two examples each of two actions.")
    return pd.DataFrame(rows)
