"""Make a still portrait move. It is the US Navy's public-domain photograph of Grace Hopper, from matplotlib.

Positions are pixels of that photograph. Left is her left, which is the right of the picture.
"""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import cast

import cv2
import numpy as np

from mien.media.images import read_image
from mien.support.arrays import Floats, Pixels

ACTIONS = ("smile", "brow-raise", "left-wink", "right-wink", "blink", "mouth-open", "tongue", "nod", "shake")
HEAD_MOVEMENTS = ("nod", "shake")
FACE_CENTRE = (265.0, 225.0)

EYES = {"right-wink": (222.5, 190.0), "left-wink": (305.0, 186.0)}
BROWS = ((221.0, 160.0), (305.0, 155.0))
BROW = (84, 50, 40)
EYE_RADII = (17.0, 8.5)
MOUTH_CENTRE = (269.0, 278.0)
MOUTH_HALF_WIDTH = 38.0
JAW_DROP = 24.0
LID, LASH, THROAT, TEETH, TONGUE = (216, 142, 112), (70, 32, 28), (52, 16, 20), (232, 220, 200), (205, 85, 95)

# Each pull is (x, y, width, height, move right, move down): the skin moves most at x, y.
PULLS = {
    "smile": [(226, 270, 20, 20, -10, -12), (313, 266, 20, 20, 10, -12), (268, 232, 70, 18, 0, -3)],
    "brow-raise": [(220, 150, 38, 16, 0, -12), (306, 145, 38, 16, 0, -12)],
    "right-wink": [(218, 212, 24, 16, 0, -5), (222, 168, 26, 12, 0, 5), (228, 274, 18, 18, -2, -3)],
    "left-wink": [(311, 208, 24, 16, 0, -5), (305, 163, 26, 12, 0, 5), (311, 270, 18, 18, 2, -3)],
    "nod": [(265, 220, 105, 125, 0, 17), (267, 232, 42, 55, 0, 7)],
    "shake": [(265, 220, 90, 140, 17, 0), (267, 232, 36, 65, 8, 0)],
}

# Nothing moves outside this part of the photograph.
_HEAD = np.s_[0:440, 70:460]
_Y, _X = np.mgrid[_HEAD].astype(np.float32)


def pose_portrait(amounts: Mapping[str, float]) -> Pixels:
    """The photograph with each action made to an amount: about 0 to 1, or -1 to 1 for a head movement."""
    picture = _photograph()
    if not any(amounts.values()):
        return picture
    amount = defaultdict(float, amounts)
    picture = picture.copy()
    _open_mouth(picture, max(amount["mouth-open"], 0.5 * amount["tongue"]), amount["smile"], amount["tongue"])
    for wink, centre in EYES.items():
        _close_eye(picture, centre, min(1.3 * max(amount[wink], amount["blink"]), 1))
    source: np.ndarray = np.dstack([_X, _Y])
    for action in PULLS:
        if amount[action]:
            source = cv2.scaleAdd(_movement(action), -amount[action], source)
    x, y = cv2.split(source)
    picture[_HEAD] = cv2.remap(picture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    return picture


@cache
def _photograph() -> Pixels:
    # Located without importing matplotlib, which is slow.
    file = distribution("matplotlib").locate_file("matplotlib/mpl-data/sample_data/grace_hopper.jpg")
    picture = read_image(Path(str(file))).copy()
    # Her brows are too faint to be seen moving, so they are pencilled in.
    for x, y in BROWS:
        across = (_X - x) / 27
        from_arch = np.abs(_Y - y - 6 * across**2 + 1.5 * across)
        _paint(picture[_HEAD], BROW, 0.75 * np.clip((4.5 * (1 - across**4) - from_arch) / 2.5, 0, 1))
    return picture


@cache
def _movement(action: str) -> Floats:
    field = np.zeros((*_X.shape, 2), np.float32)
    for x, y, width, height, right, down in PULLS[action]:
        field += np.exp(-(((_X - x) / width) ** 2) - ((_Y - y) / height) ** 2)[..., None] * (right, down)
    return field


def _paint(part: Pixels, colour: tuple[int, int, int], cover: Floats) -> None:
    """Lay a colour over the pixels; ``cover`` is clipped to 0..1, so a distance gives a soft edge."""
    part[:] = part + np.clip(cover, 0, 1)[..., None] * (np.array(colour, np.float32) - part)


def _close_eye(picture: Pixels, centre: tuple[float, float], amount: float) -> None:
    if not amount:
        return
    around = np.s_[int(centre[1]) - 14 : int(centre[1]) + 14, int(centre[0]) - 24 : int(centre[0]) + 24]
    y, x = np.mgrid[around].astype(np.float32)
    across, down = (x - centre[0]) / EYE_RADII[0], (y - centre[1]) / EYE_RADII[1]
    inside = np.clip(4 * (1.15 - np.hypot(across, down)), 0, 1)
    below_lid = (down - (1.6 * amount - 1) * (1 - 0.7 * across**2)) * EYE_RADII[1]
    _paint(picture[around], LID, inside * np.clip(-below_lid, 0, 1))
    _paint(picture[around], LASH, inside * np.clip(1.8 - np.abs(below_lid), 0, 1) * min(3 * amount, 1))


def _open_mouth(picture: Pixels, jaw: float, smile: float, tongue: float) -> None:
    """Slide the lower lip and chin down, and paint what the gap shows."""
    if not jaw and not smile:
        return
    around = np.s_[265:400, 165:375]
    y, x = np.mgrid[around].astype(np.float32)
    across = (x - MOUTH_CENTRE[0]) / MOUTH_HALF_WIDTH
    below = y - (MOUTH_CENTRE[1] - 1.7 * across)
    gap = (JAW_DROP * jaw + 7 * smile) * np.clip(1 - across**2, 0, 1) ** 0.7
    chin = JAW_DROP * jaw * np.exp(-((across / 1.9) ** 4))
    towards_chin = np.clip(below / 45, 0, 1)
    drop = (gap + (chin - gap) * towards_chin) * np.clip((120 - below) / 45, 0, 1) * (below > 0)
    part = cast(Pixels, cv2.remap(picture, x, y - np.minimum(drop, np.abs(below)), cv2.INTER_LINEAR))
    in_gap = np.clip(np.minimum(below + 0.5, gap - below), 0, 1)
    _paint(part, THROAT, in_gap)
    _paint(part, TEETH, in_gap * np.clip(6 - below, 0, 1) * np.clip(4 * (0.8 - np.abs(across)), 0, 1))
    if tongue:
        _paint(part, TONGUE, 10 * (1 - np.hypot(across / 0.55, (below - 5) / (34 * tongue))) * (below > 5))
    picture[around] = part
