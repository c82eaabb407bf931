"""The signals that have a name and a plain meaning. To add one, add an entry to `SIGNALS`.

Distances are in units of the distance between the eyes. Left and right are the person's own.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from mien.face.openface import UNITS
from mien.face.track import FrontEnd, Part, Track
from mien.signals.frontal import RIGHT_EYE_CORNERS, Frontal
from mien.support.arrays import Floats

# In the aligned crop: the right eye, and the middle of the face.
EYE, MIDDLE = np.s_[:, 15:20, 12:24], np.s_[:, 12:40, 12:52]
# Steps in log brightness across an open eye, and the share of the skin's brightness that noise hides.
OPEN_EYE_CONTRAST, BLACK = 0.2, 0.05
NOSE_BASE = [31, 33, 35]


@dataclass(frozen=True)
class Signal:
    """One number for each frame, or one for each side.

    Attributes
    ----------
    part : str or None
        What must be uncovered. None for the head as a whole.
    words : (str, str, str)
        What moves, and what it does as the signal rises and as it falls.
    points : tuple of int
        Where it is among the 68 key points.
    compute : callable
        With ``is_sided``, this and ``points`` are for the right side, and the left is their mirror image.
    floor : float, optional
        If given, changes count in proportion to the signal plus this.
    is_meshed : bool
        False if it is read from the picture, so that a mesh which slips a little leaves it alone.
    """

    name: str
    part: Part | None
    words: tuple[str, str, str]
    points: tuple[int, ...]
    compute: Callable[[Frontal], Floats]
    is_sided: bool = False
    floor: float | None = None
    is_meshed: bool = True


def _eye_open(face: Frontal) -> Floats:
    """The mesh barely closes its eyes. But an open eye turns from white to iris along its width."""
    opening = face.below([40, 41], [37, 38])
    if not face.crops.shape[1]:
        return opening
    skin = face.crops[MIDDLE].mean(axis=(1, 2), keepdims=True) + 1
    # Whatever is brighter than skin may be glare on glasses, which stays when the eye closes.
    eye = np.log(np.minimum(face.crops[EYE] / skin, 1) + BLACK)
    contrast = np.abs(eye[:, :, 2:] - eye[:, :, :-2]).mean(axis=(1, 2))
    return np.asarray(opening * contrast / OPEN_EYE_CONTRAST)


def _down(lower: list[int], upper: list[int]) -> Callable[[Frontal], Floats]:
    return partial(Frontal.below, lower=lower, upper=upper)


def _across(left: list[int], right: list[int]) -> Callable[[Frontal], Floats]:
    return partial(Frontal.left_of, left=left, right=right)


def _column(values: Floats, index: int) -> Floats:
    return values[:, index] if values.shape[1] else np.full(len(values), np.nan)


def _angle(axis: int, face: Frontal) -> Floats:
    return np.asarray(np.degrees(_column(face.pose, axis)))


def _unit(index: int, name: str) -> Signal:
    is_upper = name < "AU09" or name.startswith("AU45")
    points = (19, 24, 37, 44) if is_upper else (48, 51, 54, 57)
    words = f"action unit {int(name[2:4])}", "rises", "falls"
    return Signal(
        name[:4], "eyes" if is_upper else "mouth", words, points, lambda face: _column(face.units, index)
    )


# fmt: off
SIGNALS = (
    Signal("eye_open", "eyes", ("eye", "opens", "closes"), (37, 38, 40, 41), _eye_open, True,
           floor=0.06, is_meshed=False),
    Signal("lower_lid", "eyes", ("lower eyelid", "rises", "drops"), (40, 41),
           _down(RIGHT_EYE_CORNERS, [40, 41]), True),
    Signal("brow_inner", "eyes", ("inner brow", "rises", "drops"), (20, 21),
           _down(RIGHT_EYE_CORNERS, [20, 21]), True),
    Signal("brow_outer", "eyes", ("outer brow", "rises", "drops"), (17, 18, 19),
           _down(RIGHT_EYE_CORNERS, [17, 18, 19]), True),
    Signal("lip_corner", "mouth", ("lip corner", "rises", "drops"), (48, 60),
           _down([51, 62], [48, 60]), True),
    Signal("brow_gap", "eyes", ("gap between the brows", "widens", "narrows"), (21, 22), _across([22], [21])),
    Signal("mouth_open", "mouth", ("mouth", "opens", "closes"), (62, 66), _down([65, 66, 67], [61, 62, 63])),
    Signal("mouth_width", "mouth", ("mouth", "widens", "narrows"), (48, 54), _across([54], [48])),
    Signal("upper_lip", "mouth", ("upper lip", "rises", "drops"), (50, 51, 52),
           _down(NOSE_BASE, [50, 51, 52])),
    Signal("lip_thickness", "mouth", ("red of the lips", "thickens", "thins"), (51, 57),
           _down([62, 57], [51, 66])),
    Signal("jaw_drop", "mouth", ("jaw", "drops", "rises"), (7, 8, 9), _down([7, 8, 9], NOSE_BASE)),
    Signal("mouth_shift", "mouth", ("mouth", "moves to the left", "moves to the right"), (48, 54),
           _across([48, 51, 54, 57], NOSE_BASE)),
    Signal("pitch", None, ("head", "tips down", "tips up"), (8, 30), partial(_angle, 0)),
    Signal("yaw", None, ("head", "turns to the right", "turns to the left"), (1, 15, 30), partial(_angle, 1)),
    Signal("roll", None, ("head", "tilts to the left", "tilts to the right"), (0, 8, 16), partial(_angle, 2)),
)
# fmt: on
UNIT_SIGNALS = tuple(_unit(index, name) for index, name in enumerate(UNITS))


def signals_of(front_end: FrontEnd) -> tuple[Signal, ...]:
    return SIGNALS + UNIT_SIGNALS if front_end == "openface" else SIGNALS


def measure_signals(track: Track) -> dict[Signal, Floats]:
    """Frames × (left, right) for a sided signal, else frames × 1. NaN where it cannot be seen or measured."""
    right = Frontal.of(track)
    sides = right.mirrored(), right
    return {
        signal: track.where_seen(
            signal.part, np.column_stack([signal.compute(face) for face in sides[not signal.is_sided :]])
        )
        for signal in signals_of(track.front_end)
    }


def split_signals(values: Floats, front_end: FrontEnd) -> dict[Signal, Floats]:
    """`measure_signals`, given its values side by side."""
    ends = np.cumsum([1 + signal.is_sided for signal in signals_of(front_end)])
    return dict(zip(signals_of(front_end), np.hsplit(values, ends[:-1]), strict=True))
