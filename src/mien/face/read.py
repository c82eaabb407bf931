"""From a clip's path to its faces' tracks: the one entry that the layers above use.

Decoders and networks are imported only when frames must be read, so tables and cache hits need neither.
"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from mien.face.appearances import Lane, as_faces, unpacked
from mien.face.choice import choose_face
from mien.face.stored import cached_faces
from mien.face.track import Track
from mien.media import open_clip
from mien.media.files import is_table, require_local
from mien.media.machine import machine_failures
from mien.support import cache

__all__ = [
    "choose_face",
    "clip_duration",
    "front_end_version",
    "read_appearances",
    "read_tracks",
    "stated_duration",
]


def read_tracks(
    path: str | Path,
    start: float | None = None,
    end: float | None = None,
    rate: float | None = None,
    mirror: bool = False,
    fps: float | None = None,
    may_skip: bool = True,
) -> list[Track]:
    """Every face in a clip, on the same times, from left to right at first appearance.

    A clip with no face gives one track that is never visible. Results are cached.

    Parameters
    ----------
    path : str or Path
        A video, a folder of numbered frames, a still or an OpenFace table.
    start, end : float, optional
        The span in seconds, without its end. A still ignores it.
    rate : float, optional
        At most this many frames a second. By default, all.
    mirror : bool
        Swap left and right.
    fps : float, optional
        Frames a second of a clip that has no times of its own.
    may_skip : bool
        Interpolate the mesh in frames that their neighbours explain. False meshes every frame that is read.
    """
    appearances = read_appearances(path, start, end, rate, mirror, fps, may_skip)
    return appearances if is_table(path) else as_faces(appearances)


def read_appearances(
    path: str | Path,
    start: float | None = None,
    end: float | None = None,
    rate: float | None = None,
    mirror: bool = False,
    fps: float | None = None,
    may_skip: bool = True,
) -> list[Track]:
    """As `read_tracks`, with a track for each unbroken appearance of a face, for `number_faces` to number.

    The tracks share their arrays, so a frame in which one is not seen may hold another's face.
    A table gives its faces, which it has numbered already.
    """
    local = require_local(path)
    if is_table(local):
        from mien.face.openface import read_openface

        return read_openface(local, start, end, rate, mirror, fps)

    def read() -> list[Iterable[np.ndarray]]:
        from mien.face.recording import track_frames

        with open_clip(path, mirror, fps) as clip:
            lanes = track_frames(clip.frames(start, end, rate), may_skip)
        return [[owners, *track.arrays().values()] for track, owners in lanes]

    settings = [None if value is None else float(value) for value in (start or None, end, rate, mirror, fps)]
    with machine_failures(path):
        lanes = cached_faces(local, ("tracks", front_end_version(), settings, may_skip), read)
    return unpacked([Lane(Track("mesh", *arrays), owners) for owners, *arrays in lanes])


def clip_duration(path: str | Path, fps: float | None = None) -> float:
    """Seconds to the end of a clip's last frame, measured and not taken on trust. A still has none."""
    if is_table(path):
        from mien.face.openface import openface_duration

        return openface_duration(require_local(path), fps)
    with machine_failures(path), open_clip(path, fps=fps) as clip:
        return clip.measure_duration()


def stated_duration(path: str | Path, fps: float | None = None) -> float:
    """As `clip_duration`, unless the file is cut short. Then, the seconds that it should have lasted."""
    if is_table(path):
        return clip_duration(path, fps)
    with machine_failures(path), open_clip(path, fps=fps) as clip:
        return clip.stated_duration()


def front_end_version() -> str:
    """A text that changes with the code, libraries or weights that make tracks, for use in cache keys."""
    libraries = "av", "ai-edge-litert", "opencv-contrib-python-headless", "pillow", "pillow-heif"
    return cache.code_version("media", "face", libraries=libraries)
