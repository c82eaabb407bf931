"""One picture with its time. Pixels are converted only where they are asked for.

Coordinates are continuous: a picture spans 0 to its width, and the first pixel's centre is at 0.5.
Transforms are 3×3 affine matrices.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, cast

import cv2
import numpy as np

from mien.errors import MienError
from mien.support.arrays import Floats, Pixels


@dataclass(frozen=True)
class View:
    """How a stored picture is shown: its upright size, and the map from there to the stored unit square."""

    width: int
    height: int
    to_stored: Floats

    @classmethod
    def of(cls, width: int, height: int, turn: Floats | None = None, mirror: bool = False) -> View:
        """The view of a picture of this size in square pixels, after a 2×2 rotation or reflection."""
        turn = np.eye(2) if turn is None else turn
        if mirror:
            turn = np.diag([-1.0, 1.0]) @ turn
        shown = np.round(np.abs(turn) @ [width, height])
        linear = np.diag([1 / width, 1 / height]) @ np.linalg.inv(turn)
        to_stored = np.eye(3)
        to_stored[:2] = np.column_stack([linear, 0.5 - linear @ shown / 2])
        return cls(int(shown[0]), int(shown[1]), to_stored)


class Frame(ABC):
    """An upright picture with square pixels, at ``time`` seconds as a player shows them."""

    _bits = 8

    def __init__(self, time: float, view: View) -> None:
        self.time = time
        self.width = view.width
        self.height = view.height
        self._to_stored = view.to_stored

    def rgb(self) -> Pixels:
        """The whole picture, (height, width, 3)."""
        return self.warp(np.eye(3), self.width, self.height)

    def warp(self, to_picture: Floats, width: int, height: int) -> Pixels:
        """An antialiased RGB patch, (height, width, 3), given the map from the patch to the picture."""
        return self.cut(to_picture, width, height).rgb

    def cut(self, to_picture: Floats, width: int, height: int) -> Patch:
        """As `warp`, in grey too. In most video, grey alone takes a third of the work."""
        return Patch(self, self._to_stored @ to_picture, width, height)

    def glimpse(self, side: int) -> Pixels:
        """The whole picture in grey on a coarse square grid, at a cost that does not grow with its size."""
        to_stored = self._to_stored @ np.diag([self.width / side / 2, self.height / side / 2, 1])
        patch = _sample(self._planes[0], to_stored.tobytes(), 2 * side, 2 * side, smooth=False)
        return _grey(self._eight_bit(_shrink(patch, 2, 2)))

    def _eight_bit(self, patch: Pixels) -> Pixels:
        if self._bits == 8:
            return patch
        return cast(Pixels, cv2.convertScaleAbs(patch, alpha=2 ** (8 - self._bits)))

    @cached_property
    def _planes(self) -> list[Pixels]:
        return self._read_planes()

    @abstractmethod
    def _read_planes(self) -> list[Pixels]:
        """The stored picture: Y, U and V, or one plane of grey or RGB."""

    def _to_rgb(self, patches: list[Pixels]) -> Pixels:
        (patch,) = patches
        return patch if patch.ndim == 3 else cast(Pixels, cv2.cvtColor(patch, cv2.COLOR_GRAY2RGB))

    def _to_grey(self, first: Pixels) -> Pixels:
        return _grey(first)


class Patch:
    """A part of a frame, which is sampled and converted only as far as it is asked for."""

    def __init__(self, frame: Frame, to_stored: Floats, width: int, height: int) -> None:
        self._frame, self._place = frame, (to_stored.tobytes(), width, height)
        self._first = self._sampled(frame._planes[0])

    @property
    def grey(self) -> Pixels:
        return self._frame._to_grey(self._first)

    @cached_property
    def rgb(self) -> Pixels:
        return self._frame._to_rgb([self._first, *map(self._sampled, self._frame._planes[1:])])

    def _sampled(self, plane: Pixels) -> Pixels:
        return self._frame._eight_bit(_sample(plane, *self._place))


class ArrayFrame(Frame):
    """A frame made from an RGB or grey array of uint8."""

    def __init__(self, pixels: Pixels, time: float, mirror: bool = False) -> None:
        pixels = np.asarray(pixels)
        if (
            pixels.dtype != np.uint8
            or pixels.ndim < 2
            or pixels.shape[2:] not in {(), (3,)}
            or not pixels.size
        ):
            raise MienError(
                f"A frame must be RGB uint8, height × width × 3, not {pixels.dtype} {pixels.shape}."
            )
        super().__init__(time, View.of(pixels.shape[1], pixels.shape[0], mirror=mirror))
        self._pixels = np.ascontiguousarray(pixels)

    def _read_planes(self) -> list[Pixels]:
        return [self._pixels]


class BlankFrame(Frame):
    """Stands for a frame that cannot be read, so that no face is seen at its time."""

    def __init__(self, time: float, view: View | None = None) -> None:
        super().__init__(time, view or View.of(64, 64))

    def _read_planes(self) -> list[Pixels]:
        return [np.zeros((1, 1), np.uint8)]


def _grey(patch: Pixels) -> Pixels:
    return patch if patch.ndim == 2 else cast(Pixels, cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY))


class _Sampling(NamedTuple):
    """The part of a plane to take, the factors to shrink it by, and OpenCV's map from a patch to that."""

    part: tuple[slice, slice]
    factors: tuple[int, int]
    matrix: Floats


def _sample(plane: Pixels, to_stored: bytes, width: int, height: int, smooth: bool = True) -> Pixels:
    """Warp one plane of pixels, given the bytes of the map from the patch to the plane's unit square."""
    part, factors, matrix = _sampling(plane.shape, to_stored, width, height, smooth)
    plane, flags = _shrink(plane[part], *factors), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    patch = cv2.warpAffine(plane, matrix, (width, height), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return cast(Pixels, patch)


@lru_cache(maxsize=256)
def _sampling(shape: tuple[int, ...], to_stored: bytes, width: int, height: int, smooth: bool) -> _Sampling:
    """It takes longer than a small warp, and the same place is cut from one frame after another."""
    rows, columns = shape[:2]
    a, b, x, c, d, y = np.frombuffer(to_stored)[:6].tolist()
    a, b, x, c, d, y = a * columns, b * columns, x * columns, c * rows, d * rows, y * rows
    (left, right), (top, bottom), x_shrink, y_shrink = (0, columns), (0, rows), 1, 1
    if smooth:
        x_shrink, y_shrink = _shrink_factor(math.hypot(a, b), columns), _shrink_factor(math.hypot(c, d), rows)
    if x_shrink > 1 or y_shrink > 1:
        left, right = _extent(x, a * width, b * height, x_shrink, columns)
        top, bottom = _extent(y, c * width, d * height, y_shrink, rows)
        a, b, x = a / x_shrink, b / x_shrink, (x - left) / x_shrink
        c, d, y = c / y_shrink, d / y_shrink, (y - top) / y_shrink
    # OpenCV puts pixel centres at whole numbers.
    matrix = np.array([[a, b, x + (a + b - 1) / 2], [c, d, y + (c + d - 1) / 2]])
    return _Sampling(np.s_[top:bottom, left:right], (x_shrink, y_shrink), matrix)


def _shrink_factor(step: float, length: int) -> int:
    """The power of two to shrink by first, so that bilinear sampling skips no pixel."""
    return 1 << int(math.log2(min(step, length))) if step >= 2 else 1


def _extent(origin: float, across: float, down: float, factor: int, length: int) -> tuple[int, int]:
    """The pixels that a patch touches along one axis, in whole blocks of ``factor``."""
    low = (origin + min(across, 0) + min(down, 0)) / factor - 1
    high = (origin + max(across, 0) + max(down, 0)) / factor + 2
    blocks = length // factor
    first = min(max(int(low), 0), blocks - 1)
    return first * factor, min(max(int(high), first + 1), blocks) * factor


def _shrink(plane: Pixels, x_factor: int, y_factor: int) -> Pixels:
    """Average blocks of pixels, by halves: OpenCV has a fast path for those."""
    while x_factor > 1 or y_factor > 1:
        size = plane.shape[1] // min(x_factor, 2), plane.shape[0] // min(y_factor, 2)
        plane = cast(Pixels, cv2.resize(plane, size, interpolation=cv2.INTER_LINEAR))
        x_factor, y_factor = max(x_factor // 2, 1), max(y_factor // 2, 1)
    return plane
