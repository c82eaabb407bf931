"""Videos, folders of frames and stills, as upright frames with true times."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

from mien.errors import ClipError, MienError
from mien.media.files import require_local
from mien.media.machine import machine_failures
from mien.support.recordings import IMAGE_SUFFIXES

if TYPE_CHECKING:
    from mien.media.clip import Clip


def open_clip(path: str | Path, mirror: bool = False, fps: float | None = None) -> Clip:
    """Open a video, a folder of numbered frames or a still. The options are `read_tracks`'s."""
    path = require_local(path)
    if fps is not None and not 0 < fps < math.inf:
        raise MienError(f"{path}: the frames a second must be a positive number, not {fps}.")
    if path.is_file() and path.stat().st_size == 0:
        raise ClipError(f"{path}: the file is empty. Copy or export it again.")
    # The decoders load here, so that listing files and reading tables need neither.
    with machine_failures(path):
        if path.is_dir() or path.suffix.lower() in IMAGE_SUFFIXES:
            from mien.media.images import open_images

            return open_images(path, mirror, fps)
        from mien.media.video import Video

        return Video(path, mirror, fps)
