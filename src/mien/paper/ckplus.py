"""The expression experiment of section 5.1, on CK+."""

import logging
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from mien.errors import MienError
from mien.estimators import CHiSLRClassifier, SLRClassifier, SRCClassifier
from mien.paper.published import CKPLUS, EMOTIONS
from mien.paper.recipes import RECIPES
from mien.paper.recordings import PIXELS_NOTE, Recordings, crop_recordings
from mien.paper.reproduction import Reproduction, solver_note
from mien.paper.trials import (
    Estimators,
    Trial,
    by_name,
    check_settings,
    halves,
    random_splits,
    run_trial,
    takes_clips,
)

logger = logging.getLogger(__name__)

RECIPE = RECIPES["paper-expression"]
TAUGHT, TESTED = 10, 5

CHOICES = [
    "Every labelled sequence is used. CK+ has 327; the paper counts 321 and does not say which.",
    "Splits are by sequence, as in the paper, so one person can be on both sides with different emotions.",
    f"{PIXELS_NOTE} Each frame has its own box, from OpenCV's frontalface_alt2 cascade.",
    "A sequence of under 9 frames gives the frames it has.",
    "SRC's sparsity level of 35% is read as matching pursuit with as many nonzeros as 35% of the atoms, "
    "up to 64.",
    "The recognition rate is the share of test clips that are right. SRC's halves keep unequal classes, "
    "so its rate is not the mean of its sensitivities.",
    "mien is tested on synthetic trees in CK+'s layout. It has no figure of its own on CK+ to compare with.",
]


def reproduce_ckplus(
    folder: str | Path,
    estimators: Estimators | None = None,
    *,
    solver: str = "fast",
    runs: int = 20,
    seed: int = 0,
) -> Reproduction:
    """Run the paper's CK+ protocol, for its Tables 1 to 4.

    Parameters
    ----------
    folder : str or Path
        Holds ``cohn-kanade-images`` and ``Emotion``.
    estimators : classifier, or list or dict of classifiers, optional
        By default C-HiSLR, SLR and SRC. One that takes clips is taught 10 sequences of each emotion and
        tested on 5, with no neutral face. One that takes only vectors, or has no low-rank term, is treated as
        the paper treats SRC: it gets the last frame minus the first, with half of each emotion to learn from.
    solver : {"fast", "paper"}
        For the default estimators. The paper's iteration runs for its published step counts.
    runs : int
        Random splits.
    seed : int
    """
    check_settings(solver, runs, seed)
    chosen = _paper_estimators(solver) if estimators is None else by_name(estimators)
    recordings, labels = _read(Path(folder))
    tracks = recordings.tracks.values()
    taught = [RECIPE.teaching_clips(track.crops)[0] for track in tracks]
    tested = [RECIPE.test_clips(track.crops)[0] for track in tracks]
    videos = Trial(taught, tested, labels, random_splits(labels, _sizes, runs, seed))
    peaks = [clip[-1] for clip in taught]
    images = Trial(peaks, peaks, labels, random_splits(labels, halves, runs, seed))

    notes = [*recordings.notes, *_size_notes(labels)]
    outcomes = {}
    for name, estimator in chosen.items():
        finds_rest = getattr(estimator, "has_low_rank", True) and takes_clips(estimator, videos)
        if not finds_rest:
            notes.append(f"{name} is given the neutral face, and half of each emotion to learn from.")
        outcomes[name] = run_trial(name, estimator, videos if finds_rest else images)
    if estimators is None:
        notes.append(solver_note(solver, "600 steps for C-HiSLR, and 100 of 100 lasso steps for SLR"))
    title = f"CK+ protocol on {folder}: {len(labels)} sequences, {runs} random splits from seed {seed}"
    return Reproduction(title, outcomes, CKPLUS, [*notes, *CHOICES], recordings.skipped, "Table 4")


def _paper_estimators(solver: str) -> dict[str, Any]:
    if published := solver == "paper":
        logger.warning("The paper's SLR takes 10,000 lasso steps for each clip: expect hours for 20 runs.")
    return {
        "C-HiSLR": CHiSLRClassifier(
            RECIPE.lambda_l, RECIPE.lambda_g, solver=solver, max_iter=600 if published else None
        ),
        "SLR": SLRClassifier(
            RECIPE.lambda_l, solver=solver, max_iter=100 if published else None, lasso_iter=100
        ),
        "SRC": SRCClassifier(),
    }


def _sizes(size: int) -> tuple[int, int]:
    tested = min(TESTED, max(1, size // 3))
    return min(TAUGHT, size - tested), tested


def _size_notes(labels: np.ndarray) -> list[str]:
    sizes = Counter(labels.tolist())
    small = ", ".join(f"{name} has {sizes[name]}" for name in EMOTIONS if sizes[name] < TAUGHT + TESTED)
    if not small:
        return []
    return [
        f"The protocol needs 15 sequences of each emotion, but {small}. Those present are split two to one, "
        "so these figures are not comparable with the paper's."
    ]


def _read(folder: Path) -> tuple[Recordings, np.ndarray]:
    labels = _labelled_sequences(folder)
    recordings = crop_recordings(RECIPE, sorted(labels, key=lambda path: (labels[path], path)))
    recordings.drop_lone_classes(labels)
    kept = np.array([labels[path] for path in recordings.tracks])
    if len(set(kept)) < 2:
        raise MienError(f"{folder}: fewer than two emotions have two usable sequences. Copy all of CK+ here.")
    return recordings, kept


def _labelled_sequences(folder: Path) -> dict[Path, str]:
    images, emotions = _part(folder, "cohn-kanade-images"), _part(folder, "Emotion")
    files = sorted(emotions.glob("*/*/[!.]*_emotion.txt"))
    if not files:
        raise MienError(f"{emotions}: holds no label such as S005/001/S005_001_00000011_emotion.txt.")
    codes = {images / file.parent.relative_to(emotions): _code(file) for file in files}
    # CK+ reserves 0 for a neutral face.
    return {sequence: EMOTIONS[code - 1] for sequence, code in codes.items() if code}


def _part(folder: Path, name: str) -> Path:
    """Find a part of CK+, which unzipping may have put inside a folder named after its archive."""
    for candidate in [*sorted(folder.glob(f"[!_]*/{name}")), folder / name]:
        if candidate.is_dir():
            return candidate
    raise MienError(f"{folder}: has no {name} folder. Give the folder with cohn-kanade-images and Emotion.")


def _code(file: Path) -> int:
    try:
        return range(len(EMOTIONS) + 1).index(float(file.read_text("utf-8-sig")))  # type: ignore[arg-type]
    except OSError, ValueError:
        raise MienError(
            f"{file}: should hold one emotion's number, 0 to 7. Copy it from CK+ again."
        ) from None
