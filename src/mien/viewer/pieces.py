"""Any second of any recording for the player, converted when it is first asked for."""

import json
import math
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from mien.errors import MienError
from mien.media import open_clip
from mien.media.clip import MAX_SIDE
from mien.media.files import require_local
from mien.media.machine import machine_failures
from mien.media.playback import Box, Film, Playhead
from mien.support import cache
from mien.viewer.landmarks import landmark_piece, pictures_of

PICTURE_SIDE, CLOSE_UP_SIDE = 960, 400
COARSENESS = 12
IDLE_PLAYHEADS = 4


class _Source(NamedTuple):
    path: Path
    identity: str
    mirror: bool
    fps: float | None


class Playback:
    """Serves pieces to any number of threads. It keeps a few files open, until `close`."""

    def __init__(self) -> None:
        self._idle: list[tuple[_Source, Playhead]] = []
        self._lock = threading.Lock()

    def piece(
        self,
        path: str | Path,
        second: int,
        box: Box | None = None,
        mirror: bool = False,
        fps: float | None = None,
    ) -> bytes:
        """JSON of the frames that are on screen during one second, whole or cut to a ``box``."""
        _check(second, box)
        recording = require_local(path).resolve()
        pictures = pictures_of(recording, mirror)

        def convert() -> cache.Arrays:
            if pictures:
                piece = self._filmed(source, second, box)
            else:
                piece = landmark_piece(recording, second, second + 1, box, mirror, fps)
            return {"json": np.frombuffer(json.dumps(piece, separators=(",", ":")).encode(), np.uint8)}

        with machine_failures(path):
            shown = pictures or recording
            source = _Source(shown, _identity(shown, shown.stat().st_ctime_ns), mirror, fps)
            version = cache.code_version("media", "viewer", "face/openface", libraries=("av",))
            return cache.cached_arrays(("piece", version, source, second, box), convert)["json"].tobytes()

    def close(self) -> None:
        """Let go of every file."""
        with self._lock:
            while self._idle:
                self._idle.pop()[1].clip.close()

    def _filmed(self, source: _Source, second: int, box: Box | None) -> dict[str, Any]:
        film = Film(box, CLOSE_UP_SIDE if box else PICTURE_SIDE, COARSENESS)
        with self._playhead(source, second) as playhead:
            for frame in playhead.frames(second, second + 1):
                film.add(frame)
            upcoming = playhead.upcoming.time if playhead.upcoming else None
        return {"start": second, "end": second + 1, "frames": film.frames, "next": upcoming}

    @contextmanager
    def _playhead(self, source: _Source, time: float) -> Iterator[Playhead]:
        playhead = self._take_idle(source, time) or Playhead(
            open_clip(source.path, source.mirror, source.fps)
        )
        with ExitStack() as on_failure:
            on_failure.enter_context(playhead.clip)
            yield playhead
            on_failure.pop_all()
        with self._lock:
            self._idle.append((source, playhead))
            if len(self._idle) > IDLE_PLAYHEADS:
                self._idle.pop(0)[1].clip.close()

    def _take_idle(self, source: _Source, time: float) -> Playhead | None:
        """One that is about to reach ``time``, or else the stalest, if another may be playing on."""
        with self._lock:
            own = [playhead for other, playhead in self._idle if other == source]
            for playhead in [one for one in own if one.reaches(time)] + own[:-1]:
                self._idle.remove((source, playhead))
                return playhead
        return None


def _check(second: int, box: Box | None) -> None:
    if not 0 <= second < math.inf:
        raise MienError(f"There is no second {second} in a recording.")
    if box and not (box[0] < box[2] and box[1] < box[3] and all(abs(edge) <= 2 * MAX_SIDE for edge in box)):
        raise MienError(f"{box} is not the left, top, right and bottom of a part of the picture.")


@lru_cache(maxsize=64)
def _identity(path: Path, _changed_at: int) -> str:
    """Kept, since a folder's identity takes a look at each of its frames."""
    return cache.file_identity(path)
