"""What the latest model makes of a camera's pictures, as the page sends them. None is stored."""

import io
import math
import threading

import numpy as np
from PIL import Image

import mien
from mien.app.rows import Json
from mien.detection.stream import Stream
from mien.errors import MienError
from mien.model import Model

MOST_PAGES = 4
MAX_SIDE = 4096


class Watcher:
    """Each page has a stream of its own, which starts afresh when the model changes."""

    def __init__(self) -> None:
        self._streams: dict[str, tuple[Model, Stream]] = {}
        self._lock = threading.Lock()

    def push(self, page: str, model: Model, jpeg: bytes, time: float) -> Json:
        """The faces in view, the largest first, each with its levels and the actions that have just begun."""
        with Image.open(io.BytesIO(jpeg), formats=["JPEG"]) as picture:
            if max(picture.size) > MAX_SIDE:
                raise MienError(f"A camera's picture may be {MAX_SIDE} pixels a side at most.")
            pixels = np.asarray(picture.convert("RGB"))
        with self._lock:
            if self._streams.get(page, (None,))[0] is not model:
                # With no action at all, the faces are still wanted.
                self._streams[page] = model, (model if model.actions else mien.builtin()).stream()
                self._streams = dict([*self._streams.items()][-MOST_PAGES:])
            update = self._streams[page][1].push(pixels, time)
        boxes = sorted(update.boxes.items(), key=lambda item: item[1][0] - item[1][2])
        faces = [
            {
                "box": box,
                "levels": [
                    [label, None if math.isnan(score) else score]
                    for label, score in update.scores[face].items()
                ],
                "started": [event.label for event in update.started if event.face == face],
            }
            for face, box in boxes
        ]
        return {"faces": faces}

    def forget(self, page: str) -> None:
        with self._lock:
            self._streams.pop(page, None)
