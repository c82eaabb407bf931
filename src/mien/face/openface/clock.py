"""The frames of an OpenFace table and their times, including frames that have no row."""

import logging
import math
from pathlib import Path

import numpy as np

from mien.errors import MienError
from mien.media.clip import EDGE_FRAMES, frames_between
from mien.support.arrays import Bools, Floats, Ints
from mien.support.messages import note

DEFAULT_FPS = 30.0
MAX_FRAMES = 10_000_000
MAX_SECONDS = 1e7
# Outside these rates, timestamps are ticks of a video's clock or are not seconds.
CAMERA_FPS = (0.25, 400.0)
# A step between rows is a jump of the clock if it is longer than both.
JUMP_SECONDS, JUMP_FRAMES = 1.0, 4


def frames_from_times(timestamps: Floats) -> Floats:
    """Frame numbers for a table that has none. A long step between timestamps counts as several frames."""
    times, which = np.unique(timestamps, return_inverse=True)
    steps = np.diff(times)
    frames = np.maximum(1, np.round(steps / _typical(steps)))
    # The longer steps are found again as jumps of the clock, which have no limit.
    return np.asarray(np.r_[1, 1 + np.cumsum(np.where(frames > EDGE_FRAMES, 1, frames))][which])


def frame_times(
    path: Path, frames: Floats, timestamps: Floats, fps: float | None
) -> tuple[Floats, Ints, float]:
    """The time of every frame from the recording's start, each row's index among them, and their period."""
    if np.any(frames != np.round(frames)) or frames.min() < 0 or frames.max() > MAX_FRAMES:
        raise MienError(f"{path}: frames must be whole numbers from 0 to {MAX_FRAMES}. Check that column.")
    numbers, first_rows, which = np.unique(frames.astype(np.int64), return_index=True, return_inverse=True)
    stamps = timestamps[first_rows]
    if len(numbers) == 1:
        return np.clip(np.nan_to_num(stamps), 0, MAX_SECONDS), which, 1 / (fps or DEFAULT_FPS)
    # A table thinned to every nth frame has not lost its face in between.
    step = int(np.gcd.reduce(np.diff(numbers))) if len(numbers) > 2 else 1
    times, period = _row_times(path, numbers, stamps, fps)
    period *= step
    frames_before = max(int(numbers[0]) - 1, 0) // step
    absent = _absent_times(path, numbers // step, times, period, frames_before)
    every = np.union1d(times, absent)
    return every, np.searchsorted(every, times)[which], period


def _row_times(path: Path, numbers: Ints, stamps: Floats, fps: float | None) -> tuple[Floats, float]:
    """The time of each of these frames, and the seconds from one frame number to the next."""
    stamped = np.isfinite(stamps)
    if len(np.unique(stamps[stamped])) > 1:
        times, period = _interpolate(path, numbers, numbers[stamped], stamps[stamped])
        if CAMERA_FPS[0] <= 1 / period <= CAMERA_FPS[1]:
            if fps and not math.isclose(fps, 1 / period, rel_tol=0.02):
                note(
                    logging.WARNING, f"{path}: keeps its own {1 / period:.4g} frames a second, and not --fps."
                )
            return times, period
        if fps is None:
            raise MienError(
                f"{path}: its timestamps give {1 / period:.4g} frames a second, which is hardly the camera's "
                "rate. Give the true one with --fps."
            )
    elif fps is None:
        note(
            logging.WARNING,
            f"{path}: has no timestamps, so {DEFAULT_FPS:g} frames a second is assumed (--fps).",
        )
    return (numbers - min(1, numbers[0])) / (fps or DEFAULT_FPS), 1 / (fps or DEFAULT_FPS)


def _interpolate(path: Path, every: Ints, numbers: Ints, stamps: Floats) -> tuple[Floats, float]:
    if stamps.min() < 0 or stamps.max() > MAX_SECONDS:
        raise MienError(f"{path}: timestamps must be seconds from the recording's start. Check that column.")
    if len(backwards := np.flatnonzero(np.diff(stamps) < 0)):
        raise MienError(
            f"{path}: the timestamp runs backwards at frame {numbers[backwards[0] + 1]}. "
            "Keep one recording to a table, as OpenFace wrote it."
        )
    # Timestamps that were rounded until they repeat are spread out again.
    stamps, distinct = np.unique(stamps, return_index=True)
    numbers = numbers[distinct]
    seconds, frames = np.diff(stamps), np.diff(numbers)
    is_steady = ~_is_jump(seconds, frames, _typical(seconds / frames))
    period = float(seconds[is_steady].sum() / frames[is_steady].sum())
    times = np.interp(every, numbers, stamps) + (every - np.clip(every, numbers[0], numbers[-1])) * period
    return np.round(times - min(times[0], 0), 9), period


def _absent_times(path: Path, numbers: Ints, times: Floats, period: float, frames_before: int) -> list[float]:
    """The times of the frames that have no row: those not numbered, and those that the clock jumps over."""
    before = int(times[0] / period + 0.05)
    if not _is_jump(times[0], max(frames_before, 1), period):
        before = min(before, frames_before)
    seconds, frames = np.diff(times), np.diff(numbers)
    periods = np.where(_is_jump(seconds, frames, period), period, seconds / frames)
    gaps = np.flatnonzero(seconds > 1.5 * periods)
    if np.minimum(seconds[gaps] / periods[gaps], 2 * EDGE_FRAMES).sum() > MAX_FRAMES:
        raise MienError(f"{path}: over {MAX_FRAMES} frames have no row. Check the frames and timestamps.")
    opening = frames_between(times[0] - (before + 1) * period, times[0], period)
    absent = [time for gap in gaps for time in frames_between(times[gap], times[gap + 1], periods[gap])]
    return [max(time, 0) for time in opening] + absent


def _is_jump(seconds: Floats, frames: Ints | int, period: float) -> Bools:
    return np.asarray(seconds - frames * period > max(JUMP_SECONDS, JUMP_FRAMES * period))


def _typical(steps: Floats) -> float:
    return float(np.quantile(steps, 0.5, method="lower"))
