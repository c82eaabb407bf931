"""Footage and tables for the benchmarks, in a folder that is deleted on exit. Needs ffmpeg."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from timing import Cost, output_of, run_mien

from mien.face.openface import UNITS
from mien.face.weights import ensure_weights

_folder = tempfile.TemporaryDirectory(prefix="mien-benchmarks-")
FOLDER = Path(_folder.name)

CONVERSATION_SECONDS, TABLE_FPS = 199.92, 15
POINTS = [f"{axis}_{point}" for axis in "xy" for point in range(68)]
COLUMNS = ["frame", "timestamp", "success", *POINTS, "pose_Rx", "pose_Ry", "pose_Rz", *UNITS]
LINE = ",".join(["%d", "%.3f", "1", *["%d"] * len(POINTS), *["%.3f"] * (3 + len(UNITS))])


@contextmanager
def empty_cache() -> Iterator[dict]:
    """The variables that give a command a cache of its own, with the networks at hand."""
    with tempfile.TemporaryDirectory(dir=FOLDER) as empty:
        yield {"MIEN_CACHE": empty, "MIEN_MODELS": ensure_weights()}


def run_uncached(*arguments) -> Cost:
    """Run mien with an empty cache, which it fills as it goes."""
    with empty_cache() as variables:
        return run_mien(*arguments, **variables)


def conversation(data: Path, seconds: float) -> Path:
    """A calm talker, as 360p H.264 with x264's default key frames and B-frames."""
    return looped(_as_h264(data / "conversation" / "conversation.webm"), seconds)


def conversation_marks(data: Path, video: Path, loops: int) -> pd.DataFrame:
    """Its marks, in each of the first loops."""
    own = pd.read_csv(data / "conversation" / "manifest.csv").assign(path=video)
    shifts = CONVERSATION_SECONDS * np.arange(loops)
    return pd.concat([own.assign(start=own["start"] + shift, end=own["end"] + shift) for shift in shifts])


@cache
def looped(video: Path, seconds: float) -> Path:
    name = f"{video.stem}-{seconds:.0f}.mp4"
    return _ffmpeg(name, "-stream_loop", -1, "-i", video, "-t", seconds, "-c", "copy")


@cache
def _as_h264(video: Path) -> Path:
    return _ffmpeg(f"{video.stem}.mp4", "-i", video, "-vf", "scale=-2:360", "-pix_fmt", "yuv420p")


@cache
def full_hd(video: Path) -> Path:
    """Enlarged, at a bit rate usual for 1080p."""
    return _ffmpeg("1080p.mp4", "-i", video, "-s", "1920x1080", "-preset", "veryfast", "-b:v", "5M")


@cache
def joined(*clips: Path) -> Path:
    """One 360p video with a cut after each clip, and x264's default key frames and B-frames."""
    files = [argument for clip in clips for argument in ("-i", clip)]
    return _ffmpeg("joined.mp4", *files, "-lavfi", f"concat=n={len(clips)},scale=640:360,setsar=1,fps=30")


def _ffmpeg(name: str, *arguments) -> Path:
    output_of("ffmpeg", "-nostdin", *arguments, "-an", FOLDER / name)
    return FOLDER / name


@cache
def table(action: int, take: int, frames: int) -> Path:
    """A synthetic OpenFace table in which one action, a random change of shape, is held throughout."""
    face = np.random.default_rng(0).uniform(200, 400, len(POINTS))
    change = np.random.default_rng([1, action]).normal(0, 4, len(POINTS))
    noise = np.random.default_rng([2, action, take])
    points = face + change + noise.normal(0, 2, len(POINTS)) + noise.normal(0, 1, (frames, len(POINTS)))
    others = noise.uniform(0, 0.05, (frames, 3 + len(UNITS)))
    values = np.column_stack([np.arange(frames) + 1, np.arange(frames) / TABLE_FPS, points, others])
    path = FOLDER / f"{action}-{take}-{frames}.csv"
    np.savetxt(path, values, LINE, header=",".join(COLUMNS), comments="")
    return path


def manifest(actions: int, takes: range, frames: int = 10) -> Path:
    rows = [(table(action, take, frames), f"action-{action}") for action in range(actions) for take in takes]
    path = FOLDER / f"manifest-{actions}-{takes.start}-{takes.stop}-{frames}.csv"
    pd.DataFrame(rows, columns=["path", "label"]).to_csv(path, index=False)
    return path
