"""Short close-ups of a sample of the events, so that the page needs no video."""

import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mien.annotations import spans
from mien.annotations.results import ScanResult
from mien.errors import MienError
from mien.labels import RESERVED
from mien.media import open_clip
from mien.media.playback import Box, Film, Playhead
from mien.support.arrays import Floats
from mien.support.messages import check_cancelled, say
from mien.support.parallel import run_jobs
from mien.viewer.landmarks import landmark_piece, pictures_of

MAX_PREVIEWS, MAX_SECONDS, MAX_FRAMES = 200, 2.5, 30
_LEAD_SECONDS = 0.25
_SIDE, _COARSENESS = 160, 18
_PREVIEWS_PER_JOB = 20
# Decoding through a gap this short is cheaper than a typical seek, which starts from the last key frame.
_BRIDGED_SECONDS = 4.0
_BOX = ["left", "top", "right", "bottom"]


@dataclass
class _Shot:
    """One preview's span, and its face's boxes, which are NaN where it is unseen."""

    event: int
    start: float
    end: float
    times: Floats
    boxes: Floats
    _last_slot: float = field(default=-math.inf, init=False)

    def takes(self, time: float) -> bool:
        """Whether to keep this frame, which comes after those that were offered before."""
        slot = (time - self.start) * (MAX_FRAMES - 1) // (self.end - self.start)
        is_new, self._last_slot = slot > self._last_slot, slot
        return is_new

    def square(self) -> Box | None:
        """It holds still, so that the head is seen to move."""
        boxes = self.boxes[~np.isnan(self.boxes).any(axis=1)]
        if not len(boxes):
            return None
        low, high = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
        middle, half = np.round((low + high) / 2), math.ceil(0.7 * max(*(high - low), 1))
        left, top, right, bottom = np.r_[middle - half, middle + half].tolist()
        return left, top, right, bottom

    def preview(self, frames: list[dict[str, Any]]) -> dict[str, Any]:
        boxes = [None if math.isnan(edge) else round(edge) for edge in self.boxes.flat]
        piece = {"start": self.start, "end": self.end, "frames": frames, "next": None}
        return {"piece": piece, "face": {"times": self.times.tolist(), "boxes": boxes}}


def make_previews(result: ScanResult, mirror: bool, fps: float | None) -> dict[int, dict[str, Any]]:
    """By the event's index: a ``piece`` and a ``face`` for the player."""
    jobs = list(_jobs(result))
    previews = {}
    for outcome in run_jobs(partial(_film, mirror=mirror, fps=fps), jobs, "Making previews"):
        if isinstance(outcome, MienError):
            say(logging.WARNING, f"The report lacks some previews. {outcome}")
        elif isinstance(outcome, Exception):
            raise outcome
        else:
            previews.update(outcome)
    return previews


def _sample(events: pd.DataFrame) -> pd.DataFrame:
    """Events at random, so that they are typical, with an equal share for each action."""
    shuffled = events[~events["label"].isin(RESERVED)].sample(frac=1, random_state=0)
    turns = shuffled.groupby("label").cumcount().sort_values(kind="stable")
    return events.loc[turns.index[:MAX_PREVIEWS]].sort_values("start")


def _jobs(result: ScanResult) -> Iterator[tuple[Path, list[_Shot]]]:
    columns = ["path", "face", "time", "visible", *_BOX]
    frames = pd.DataFrame(columns=columns) if result.frames is None else result.frames
    rows, times = frames.groupby(["path", "face"]).indices, frames["time"].to_numpy(dtype=float)
    boxes = np.where(frames[["visible"]].to_numpy(dtype=bool), frames[_BOX].to_numpy(dtype=float), np.nan)
    boxes[boxes[:, 2] <= boxes[:, 0]] = np.nan  # A table without landmarks.
    recordings = {recording.given: recording for recording in result.recordings}
    for given, events in _sample(result.events).groupby("path"):
        recording, shots = recordings[str(given)], []
        for index, face, onset, offset in events[["face", "start", "end"]].itertuples():
            start = max(round(onset - _LEAD_SECONDS, 3), 0)
            end = max(min(offset + _LEAD_SECONDS, start + MAX_SECONDS, recording.duration), start + 0.001)
            own = np.asarray(rows.get((given, face), []), int)
            during = own[(start - _LEAD_SECONDS <= times[own]) & (times[own] < end)]
            shots.append(_Shot(index, start, end, times[during], boxes[during]))
        for first in range(0, len(shots), _PREVIEWS_PER_JOB):
            yield recording.path, shots[first : first + _PREVIEWS_PER_JOB]


def _film(job: tuple[Path, list[_Shot]], mirror: bool, fps: float | None) -> dict[int, dict[str, Any]]:
    path, shots = job
    if pictures := pictures_of(path, mirror):
        with open_clip(pictures, mirror, fps) as clip:
            films = _pictures(Playhead(clip), shots)
    else:
        films = [_landmarks(path, shot, mirror, fps) for shot in shots]
    return {shot.event: shot.preview(frames) for shot, frames in zip(shots, films, strict=True) if frames}


def _pictures(playhead: Playhead, shots: list[_Shot]) -> list[list[dict[str, Any]]]:
    """Each frame is decoded once, however many shots hold it."""
    films = [Film(shot.square(), _SIDE, _COARSENESS) for shot in shots]
    stretches = spans.union(spans.as_spans((shot.start, shot.end + _BRIDGED_SECONDS) for shot in shots))
    for start, end in stretches.tolist():
        for frame in playhead.frames(start, end - _BRIDGED_SECONDS):
            check_cancelled()
            until = playhead.upcoming.time if playhead.upcoming else end
            for shot, film in zip(shots, films, strict=True):
                if start <= shot.start < min(until, end) and frame.time < shot.end and shot.takes(frame.time):
                    film.add(frame)
    return [film.frames for film in films]


def _landmarks(path: Path, shot: _Shot, mirror: bool, fps: float | None) -> list[dict[str, Any]]:
    piece = landmark_piece(path, shot.start, shot.end, shot.square(), mirror, fps)
    return [frame for frame in piece["frames"] if shot.takes(frame["time"])]
