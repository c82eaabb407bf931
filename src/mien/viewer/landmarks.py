"""What stands in for the picture when a recording is an OpenFace table."""

from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from mien.face.openface import openface_times, read_openface
from mien.media.files import is_table
from mien.media.playback import Box
from mien.support.cache import file_identity
from mien.support.recordings import VIDEO_SUFFIXES

MARGIN = 0.2


def pictures_of(path: Path, mirror: bool) -> Path | None:
    """The recording, or for a table a video of its name. A mirrored table turns on an axis of its own."""
    if not is_table(path):
        return path
    namesakes = (path.with_suffix(case) for end in sorted(VIDEO_SUFFIXES) for case in (end, end.upper()))
    return None if mirror else next(filter(Path.is_file, namesakes), None)


@lru_cache(maxsize=64)
def _stage(path: Path, _identity: str, mirror: bool, fps: float | None) -> Box:
    """A table states no picture size, so this is the area in which its faces move."""
    tracks = read_openface(path, rate=1, mirror=mirror, fps=fps)
    points = np.concatenate([track.landmarks[track.present, :, :2].reshape(-1, 2) for track in tracks])
    if not len(points):
        return 0, 0, 640, 480
    low, high = points.min(axis=0), points.max(axis=0)
    margin = MARGIN * (high - low).max() + 1
    left, top, right, bottom = np.r_[low - margin, high + margin].round().tolist()
    return left, top, right, bottom


def landmark_piece(
    path: Path, start: float, end: float, box: Box | None, mirror: bool, fps: float | None
) -> dict[str, Any]:
    """A piece whose frames hold each face's points."""
    region = box or _stage(path, file_identity(path), mirror, fps)
    times = openface_times(path, fps)
    first = max(int(np.searchsorted(times, start, side="right")) - 1, 0)
    after = max(int(np.searchsorted(times, end)), first + 1)
    upcoming = float(times[after]) if after < len(times) else None
    tracks = read_openface(path, times[first], upcoming, mirror=mirror, fps=fps)
    faces = [(track.present, track.landmarks[..., :2].astype(float).round(1)) for track in tracks]
    frames = [
        {
            "time": time,
            "region": region,
            "points": [points[index].tolist() for seen, points in faces if seen[index] and points.size],
        }
        for index, time in enumerate(tracks[0].times.tolist())
    ]
    return {"start": start, "end": end, "frames": frames, "next": upcoming}
