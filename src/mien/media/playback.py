"""Any clip as a browser can show it: mien's own frames, each with its time, compressed as VP8.

There is no container, and so no second clock that could differ from mien's.
"""

import base64
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import av
import cv2
import numpy as np

from mien.media.clip import Clip
from mien.media.frame import BlankFrame, Frame

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in the upright picture's pixels."""

# Decoding on for this long is cheaper than a typical seek, which starts from the last key frame.
READ_ON_SECONDS = 2.0
FIRST_LOOK_BACK = 0.1


class Playhead:
    """Reads a clip span by span, and seeks only when a span does not follow on from the last."""

    def __init__(self, clip: Clip) -> None:
        self.clip = clip
        self._frames: Iterator[Frame] = iter(())
        self._position = math.inf
        self._shown: Frame | None = None
        self.upcoming: Frame | None = None

    def reaches(self, time: float) -> bool:
        return 0 <= time - self._position <= READ_ON_SECONDS

    def frames(self, start: float, end: float) -> Iterator[Frame]:
        """The frame that is on screen at ``start``, and those that follow it before ``end``."""
        if self.reaches(start):
            self._pass(start)
        else:
            self._seek(start)
        if self._shown:
            yield self._shown
        while self.upcoming and (self.upcoming.time < end or not self._shown):
            yield self._advance(self.upcoming)
        self._position = end

    def _seek(self, time: float) -> None:
        """A frame can stay on screen for any time, so look further back until one is found."""
        self._shown, look_back, start = None, FIRST_LOOK_BACK, math.inf
        while not self._shown and start > 0:
            start = max(time - look_back, 0)
            self._frames = self.clip.frames(start)
            self.upcoming = next(self._frames, None)
            self._pass(time)
            look_back *= 4

    def _pass(self, time: float) -> None:
        while self.upcoming and self.upcoming.time <= time:
            self._advance(self.upcoming)

    def _advance(self, frame: Frame) -> Frame:
        self._shown, self.upcoming = frame, next(self._frames, None)
        return frame


class Film:
    """Frames of a ``box``, or of the whole picture, at most ``side`` pixels long.

    ``coarseness`` is VP8's quantiser, from 0 to 63. ``viewer/web/pieces.js`` describes the ``frames``.
    """

    def __init__(self, box: Box | None, side: int, coarseness: int) -> None:
        self.frames: list[dict[str, Any]] = []
        self._box, self._side, self._coarseness = box, side, str(coarseness)
        self._encoder: av.VideoCodecContext | None = None

    def add(self, frame: Frame) -> None:
        if isinstance(frame, BlankFrame):
            self.frames.append({"time": frame.time})
            return
        region = self._box or (0, 0, frame.width, frame.height)
        picture = av.VideoFrame.from_numpy_buffer(self._cut(frame, region), format="yuv420p")
        picture.pts = len(self.frames)
        (packet,) = self._encoder_for(picture).encode(picture)
        data = base64.b64encode(bytes(packet)).decode()
        self.frames.append({"time": frame.time, "region": region, "key": packet.is_keyframe, "data": data})

    def _cut(self, frame: Frame, region: Box) -> np.ndarray:
        left, top, right, bottom = region
        extent = np.array([right - left, bottom - top])
        # Colour is stored for each 2×2 pixels.
        width, height = 2 * np.ceil(extent * min(self._side / extent.max(), 1) / 2).astype(int)
        to_picture = np.diag([*extent / [width, height], 1])
        to_picture[:2, 2] = left, top
        pixels = frame.warp(to_picture, width, height)
        # Beyond the picture, a warp smears its last pixels.
        x, y = (
            (np.arange(count) + 0.5) * to_picture[i, i] + region[i] for i, count in enumerate((width, height))
        )
        pixels[:, (x < 0) | (x > frame.width)] = pixels[(y < 0) | (y > frame.height)] = 0
        return cv2.cvtColor(pixels, cv2.COLOR_RGB2YUV_I420)

    def _encoder_for(self, picture: av.VideoFrame) -> av.VideoCodecContext:
        encoder = self._encoder
        if encoder is None or (encoder.width, encoder.height) != (picture.width, picture.height):
            encoder = self._encoder = av.CodecContext.create("libvpx", "w")
            encoder.width, encoder.height, encoder.pix_fmt = picture.width, picture.height, "yuv420p"
            encoder.time_base, encoder.thread_count, encoder.bit_rate = Fraction(1, 30), 1, 10**8
            # With no lag and a fixed quantiser, each picture gives one packet at once.
            quality = {"qmin": self._coarseness, "qmax": self._coarseness}
            encoder.options = {"deadline": "realtime", "cpu-used": "-8", "lag-in-frames": "0", **quality}
        return encoder
