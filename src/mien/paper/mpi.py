"""The action-unit experiment of section 5.2, on MPI-VDB."""

from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from mien.errors import MienError
from mien.estimators import CHiSLRClassifier, SLRClassifier
from mien.media.files import is_table, list_clips
from mien.paper.published import MPI
from mien.paper.recipes import RECIPES, SUB_VIDEO_FRAMES, SUB_VIDEOS
from mien.paper.recordings import PIXELS_NOTE, Recordings, crop_recordings
from mien.paper.reproduction import Reproduction, solver_note
from mien.paper.trials import (
    Estimators,
    Split,
    Trial,
    by_name,
    check_settings,
    halves,
    random_splits,
    run_trial,
    takes_clips,
)
from mien.solver.checks import finite_array
from mien.support.arrays import Floats, Ints

RECIPE = RECIPES["paper-au"]

ONE_RECORDING = (
    "This protocol teaches and tests each action unit on one recording of one person. Whatever marks that "
    "recording, such as the head's position, counts towards the score. It says nothing about new recordings."
)
VIDEO_CHOICES = [
    "A sub-video is 10 consecutive frames, as in the authors' programs; the paper says equally spaced. "
    "Their starts are spread evenly over the video. The paper's τ = 5 counts sub-videos, not frames.",
    f"{PIXELS_NOTE} Each frame has its own box, from OpenCV's frontal or profile cascade.",
]
ARRAY_CHOICES = [
    "The file holds only the sub-videos that the authors taught with, so the paper's split cannot be rerun. "
    "Each fold tests one sub-video of every unit and teaches the others; runs and seed are not used.",
    "Its frames have unit norm. They are scaled to the mean frame norm of its clip.",
]


def reproduce_mpi(
    source: str | Path,
    estimators: Estimators | None = None,
    *,
    solver: str = "fast",
    runs: int = 20,
    seed: int = 0,
) -> Reproduction:
    """Run the paper's action-unit protocol, for its Fig. 6.

    Parameters
    ----------
    source : str or Path
        A folder with one video, or folder of frames, for each unit and named after it. Or a ``.npz`` file of
        the authors' ``atoms``, ``groups`` and ``clip``, in which each sub-video is tested once.
    estimators : classifier, or list or dict of classifiers, optional
        By default SLR and C-HiSLR. One that takes only vectors gets each sub-video's mean frame.
    solver : {"fast", "paper"}
        For the default estimators. The paper's iteration runs for its published step counts.
    runs : int
        Random splits of a folder's sub-videos.
    seed : int
    """
    check_settings(solver, runs, seed)
    chosen = _paper_estimators(solver) if estimators is None else by_name(estimators)
    source = Path(source)
    if source.is_dir():
        trial, recordings = _video_trial(source, runs, seed)
        splits = f"{runs} random splits from seed {seed}"
    else:
        trial, recordings = _array_trial(source), Recordings(notes=ARRAY_CHOICES)
        splits = f"{len(trial.splits)} folds"

    notes = [ONE_RECORDING, *recordings.notes]
    outcomes = {}
    for name, estimator in chosen.items():
        if not (whole := takes_clips(estimator, trial)):
            notes.append(f"{name} is given each sub-video's mean frame.")
        outcomes[name] = run_trial(name, estimator, trial if whole else trial.averaged())
    if estimators is None:
        notes.append(solver_note(solver, "30 steps of 3 lasso steps for SLR, and 1,000 for C-HiSLR"))
    counts = f"{len(set(trial.labels))} units, {len(trial.labels)} sub-videos"
    title = f"MPI-VDB protocol on {source}: {counts}, {splits}"
    return Reproduction(title, outcomes, MPI, notes, recordings.skipped, "Fig. 6")


def _paper_estimators(solver: str) -> dict[str, Any]:
    published = solver == "paper"
    return {
        "SLR": SLRClassifier(
            RECIPE.lambda_l, solver=solver, max_iter=30 if published else None, lasso_iter=3
        ),
        "C-HiSLR": CHiSLRClassifier(
            RECIPE.lambda_l, RECIPE.lambda_g, solver=solver, max_iter=1000 if published else None
        ),
    }


def _video_trial(folder: Path, runs: int, seed: int) -> tuple[Trial, Recordings]:
    recordings = crop_recordings(RECIPE, _unit_videos(folder))
    clips: list[Floats] = []
    units: list[str] = []
    for path, track in recordings.tracks.items():
        sub_videos = RECIPE.test_clips(track.crops)
        if len(sub_videos) < 2:
            recordings.skip(f"{path}: has under {2 * SUB_VIDEO_FRAMES} frames with a face, too few to split.")
            continue
        if len(sub_videos) < SUB_VIDEOS:
            recordings.notes.append(f"{path.name} gives {len(sub_videos)} sub-videos, not {SUB_VIDEOS}.")
        clips += sub_videos
        units += [_unit(path)] * len(sub_videos)
    if len(set(units)) < 2:
        raise MienError(f"{folder}: has fewer than two usable videos. Give one long video for each unit.")
    recordings.notes += VIDEO_CHOICES
    labels = np.array(units)
    return Trial(clips, clips, labels, random_splits(labels, halves, runs, seed)), recordings


def _unit_videos(folder: Path) -> list[Path]:
    videos: dict[str, Path] = {}
    for path in list_clips(folder):
        if not is_table(path) and (other := videos.setdefault(_unit(path), path)) != path:
            raise MienError(f"{path}: names the same unit as {other.name}. Keep one video for each unit.")
    return list(videos.values())


def _unit(path: Path) -> str:
    return path.name if path.is_dir() else path.stem


def _array_trial(path: Path) -> Trial:
    atoms, groups, clip = _load(path)
    frames = clip.shape[1]
    clips = list(atoms.T.reshape(-1, frames, len(atoms)) * np.linalg.norm(clip, axis=0).mean())
    labels = groups[::frames]
    place = np.array([np.sum(labels[:position] == label) for position, label in enumerate(labels)])
    splits = [
        Split(np.flatnonzero(place != fold), np.flatnonzero(place == fold)) for fold in np.unique(place)
    ]
    return Trial(clips, clips, labels, splits)


def _load(path: Path) -> tuple[Floats, Ints, Floats]:
    if not path.exists():
        raise MienError(f"{path}: no such file or folder. Check the path.")
    try:
        with path.open("rb") as file, np.load(file) as stored:
            atoms, groups, clip = stored["atoms"], stored["groups"], stored["clip"]
    except OSError, ValueError, KeyError, TypeError, EOFError, BadZipFile:
        raise MienError(
            f"{path}: is not a .npz file of atoms, groups and clip. Give one, or a folder of videos."
        ) from None
    if not _holds_sub_videos(atoms, groups, clip):
        raise MienError(
            f"{path}: atoms must be features × frames, in sub-videos as long as clip, "
            "with one label a frame in groups and two or more sub-videos of each label."
        )
    return finite_array(atoms, f"{path}: atoms"), groups, finite_array(clip, f"{path}: clip")


def _holds_sub_videos(atoms: Floats, groups: Ints, clip: Floats) -> bool:
    if not (atoms.ndim == clip.ndim == 2 and atoms.size and clip.size and groups.shape == atoms.shape[1:]):
        return False
    labels = groups[:: clip.shape[1]]
    whole = np.array_equal(np.repeat(labels, clip.shape[1]), groups)
    return whole and int(np.unique_counts(labels).counts.min()) >= 2
