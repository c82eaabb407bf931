"""Per-frame scores, packed small enough for a page to hold days of them."""

import base64
from typing import Any

import numpy as np

from mien.annotations.results import ScanResult
from mien.support.arrays import Floats

MAX_POINTS = 3_000_000
_FINEST_STEP = 0.04


def score_curves(result: ScanResult) -> dict[Any, dict[str, Any]]:
    """By path and face: the ``step`` in seconds, and each action's ``scores`` as base64 bytes.

    A byte is 0 where the face is not visible, and else 1 to 255 for the highest score in that step.
    """
    if result.frames is None:
        return {}
    durations = {recording.given: recording.duration for recording in result.recordings}
    seconds = sum(
        recording.duration * len(recording.faces)
        for recording in result.recordings
        if not recording.is_unread
    )
    step = max(_FINEST_STEP, seconds * len(result.actions) / MAX_POINTS)
    curves = {}
    for key, frames in result.frames.groupby(["path", "face"], sort=False):
        frames = frames.sort_values("time")
        times = frames["time"].to_numpy(dtype=float)
        grid = np.arange(0, durations.get(frames["path"].iloc[0], 0) + step, step)
        scores = [
            _pack(times, frames[f"score_{action}"].to_numpy(dtype=float), grid) for action in result.actions
        ]
        curves[key] = {"step": step, "scores": scores}
    return curves


def _pack(times: Floats, scores: Floats, grid: Floats) -> str:
    levels = np.nan_to_num(1 + np.round(254 * np.clip(scores, 0, 1))).astype(np.uint8)
    # A step with no frame of its own holds the one before; a step with several keeps its peak.
    packed = np.r_[np.uint8(0), levels][np.searchsorted(times, grid, side="right")]
    np.maximum.at(packed, np.maximum(np.searchsorted(grid, times, side="right") - 1, 0), levels)
    return base64.b64encode(packed.tobytes()).decode()
