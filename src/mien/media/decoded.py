"""A decoder's picture as a frame: its colours, fields, pixel shape, rotation and mirror tag."""

import re
from functools import cache
from typing import cast

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from mien.media.frame import Frame, View
from mien.support.arrays import Floats, Pixels

PLANAR_FORMAT = re.compile(r"yuv[ja]?4\d\dp((?P<bits>\d+)le)?")
FULL_RANGE = 2
# The weights of red and blue in luma, by FFmpeg's number for the colour space.
LUMA_WEIGHTS = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593), 10: (0.2627, 0.0593)}
BT601 = (0.299, 0.114)


class DecodedFrame(Frame):
    """Patches are cut from the decoder's own planes, so the rest of the picture is never converted."""

    def __init__(self, picture: av.VideoFrame, time: float, view: View, converter: VideoReformatter) -> None:
        super().__init__(time, view)
        self._picture = picture
        self._converter = converter
        if picture.interlaced_frame:  # The top field's rows lie half a row above where they are stretched to.
            self._to_stored = self._to_stored.copy()
            self._to_stored[1, 2] += 0.5 / picture.height

    def _read_planes(self) -> list[Pixels]:
        picture = self._picture
        if planar := PLANAR_FORMAT.fullmatch(picture.format.name):
            self._bits = int(planar["bits"] or 8)
            planes = [_as_array(plane, self._bits) for plane in picture.planes[:3]]
        else:
            planes = [cast(Pixels, self._converter.reformat(picture, format="rgb24").to_ndarray())]
        # One field is one instant, so it cannot comb, and it needs no neighbouring frame.
        return [plane[::2] for plane in planes] if picture.interlaced_frame else planes

    def _to_rgb(self, patches: list[Pixels]) -> Pixels:
        if len(patches) == 1:
            return patches[0]
        to_rgb = _yuv_to_rgb(self._picture.colorspace, self._has_full_range())
        return cast(Pixels, cv2.transform(cv2.merge(patches), to_rgb))

    def _to_grey(self, first: Pixels) -> Pixels:
        if len(self._planes) == 1 or self._has_full_range():
            return super()._to_grey(first)
        return cast(Pixels, cv2.addWeighted(first, 255 / 219, first, 0, -16 * 255 / 219))

    def _has_full_range(self) -> bool:
        return self._picture.color_range == FULL_RANGE or self._picture.format.name.startswith("yuvj")


def display_turn(picture: av.VideoFrame) -> Floats:
    """The rotation or reflection that a player applies, as a 2×2 matrix."""
    tag = picture.side_data.get("DISPLAYMATRIX")
    if tag is None:
        return np.eye(2)
    turn = np.frombuffer(bytes(tag), np.int32).reshape(3, 3)[:2, :2].T.astype(float)
    return turn / np.linalg.norm(turn, axis=0) if np.linalg.det(turn) else np.eye(2)


def _as_array(plane: av.video.plane.VideoPlane, bits: int) -> Pixels:
    kind = np.dtype(np.uint8 if bits == 8 else "<u2")
    return np.ndarray(
        (plane.height, plane.width), kind, cast(memoryview, plane), strides=(plane.line_size, kind.itemsize)
    )


@cache
def _yuv_to_rgb(colour_space: int, full_range: bool) -> Floats:
    red, blue = LUMA_WEIGHTS.get(colour_space, BT601)
    to_luma = np.array([red, 1 - red - blue, blue])
    to_yuv = np.array(
        [to_luma, ([0, 0, 1] - to_luma) / (2 - 2 * blue), ([1, 0, 0] - to_luma) / (2 - 2 * red)]
    )
    linear = np.linalg.inv(to_yuv) * (1 if full_range else [255 / 219, 255 / 224, 255 / 224])
    return np.column_stack([linear, -linear @ [0 if full_range else 16, 128, 128]]).astype(np.float32)
