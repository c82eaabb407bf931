"""Viola-Jones face boxes in one picture, from the cascades that OpenCV ships."""

import threading
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast

import cv2
import numpy as np

from mien.errors import MienError
from mien.media.frame import Frame
from mien.support.arrays import Pixels

View = Literal["frontal", "profile", "other profile"]
FRONTAL: tuple[View, ...] = ("frontal",)
ALL_VIEWS: tuple[View, ...] = ("frontal", "profile", "other profile")

WINDOW = 20
# Large faces are found in a small picture; only without one is a larger picture searched.
SHORT_SIDES = (160, 400, 720)
LIKE_SIZE = 0.6

# A cascade keeps the picture it is searching, so threads cannot share one.
_loaded = threading.local()


class Box(NamedTuple):
    """A square face: its centre and side in the picture's pixels, and the cascade that found it."""

    x: float
    y: float
    side: float
    view: View = "frontal"

    @property
    def edges(self) -> tuple[float, float, float, float]:
        """Left, top, right and bottom."""
        reach = self.side / 2
        return self.x - reach, self.y - reach, self.x + reach, self.y + reach

    def distance(self, other: Box) -> float:
        """Between the centres, in sides of the larger box."""
        return float(np.hypot(self.x - other.x, self.y - other.y)) / max(self.side, other.side)


def find_faces(frame: Frame, views: tuple[View, ...], share: float = LIKE_SIZE) -> list[Box]:
    """The faces at least ``share`` as wide as the largest, from left to right."""
    boxes: list[Box] = []
    for short_side in SHORT_SIDES:
        step = max(min(frame.width, frame.height) / short_side, 1)
        boxes = _distinct([box for view in views for box in _search(frame, None, step, view)])
        largest = max((box.side for box in boxes), default=0)
        if step == 1 or share * largest >= WINDOW * step:
            break
    return sorted(box for box in boxes if box.side >= share * largest)


def find_again(frame: Frame, known: Box, views: tuple[View, ...], anywhere: bool) -> Box | None:
    """The face of ``known``'s size that is nearest to it: close by, or else ``anywhere`` in the picture."""
    for area in [known._replace(side=2 * known.side), *[None] * anywhere]:
        # The box is only as exact as these pixels, so close by they match the crop's.
        pixels = 64 if area else 40
        for view in sorted(views, key=lambda view: view != known.view):
            if boxes := _search(frame, area, known.side / pixels, view, pixels):
                return min(boxes, key=known.distance)
    return None


def grey_patch(frame: Frame, area: Box | None, step: float) -> Pixels:
    """A square of the picture, or all of it, in grey pixels that are ``step`` of the picture's wide."""
    width, height = (area.side, area.side) if area else (frame.width, frame.height)
    left, top = _corner(area)
    to_picture = np.array([[step, 0, left], [0, step, top], [0, 0, 1]])
    patch = frame.warp(to_picture, max(round(width / step), 1), max(round(height / step), 1))
    return cast(Pixels, cv2.cvtColor(patch, cv2.COLOR_RGB2GRAY))


def _corner(area: Box | None) -> tuple[float, float]:
    return (area.x - area.side / 2, area.y - area.side / 2) if area else (0, 0)


def _search(frame: Frame, area: Box | None, step: float, view: View, side: int = 0) -> list[Box]:
    grey = grey_patch(frame, area, step)
    # The profile cascade knows one side of the head.
    flipped = view == "other profile"
    found = _cascade("frontalface_alt2" if view == "frontal" else "profileface").detectMultiScale(
        cv2.flip(grey, 1) if flipped else grey,
        scaleFactor=1.1,
        minNeighbors=3,
        minSize=(int(side * LIKE_SIZE),) * 2,
        maxSize=(int(side / LIKE_SIZE),) * 2,
    )
    left, top = _corner(area)
    boxes = []
    for x, y, size, _ in np.reshape(found, (-1, 4)).tolist():
        across = grey.shape[1] - x - size / 2 if flipped else x + size / 2
        boxes.append(Box(left + step * across, top + step * (y + size / 2), step * size, view))
    # OpenCV's threads return them in any order.
    return sorted(boxes, key=lambda box: (-box.side, box))


def _distinct(boxes: list[Box]) -> list[Box]:
    """One box for each face: the first, unless a much larger one covers it."""
    kept: list[Box] = []
    for box in boxes:
        same = [other for other in kept if box.distance(other) < LIKE_SIZE]
        if all(other.side < LIKE_SIZE * box.side for other in same):
            kept = [*(other for other in kept if other not in same), box]
    return kept


def _cascade(name: str) -> Any:
    if not hasattr(_loaded, name):
        opencv: Any = cv2
        if not hasattr(opencv, "CascadeClassifier"):
            raise MienError(
                "This OpenCV has no Viola-Jones detector. Keep opencv-contrib-python-headless as the only "
                "OpenCV package, and install it again."
            )
        # On Windows OpenCV cannot open a path that is not ASCII, so Python reads the file.
        text = Path(opencv.data.haarcascades, f"haarcascade_{name}.xml").read_text("latin-1")
        storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        cascade = opencv.CascadeClassifier()
        cascade.read(storage.getFirstTopLevelNode())
        setattr(_loaded, name, cascade)
    return getattr(_loaded, name)
