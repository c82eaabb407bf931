"""The actions that need no teaching. Each is a few named signals and how far they move."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from mien.annotations.marks import fold
from mien.detection.action import BRIEF_SECONDS, Action
from mien.detection.features import columns_of, details_of, feature_names, population
from mien.detection.rest import TaughtRest
from mien.detection.tuning import Tuning
from mien.errors import MienError
from mien.face.track import FrontEnd


class Definition(NamedTuple):
    """An action's score, which is about 0 at rest and 1 in a usual event.

    Attributes
    ----------
    seconds : float
        An event's usual length.
    features : dict
        Each feature's weight, and its change in a usual event. One that does not change corrects the others.
    rest : (float, float)
        A resting face's raw score, and how far people differ in it.
    tuning : dict
        Where its `Tuning` differs from a taught action's.
    in_tables : float
        What the weights are multiplied by, for OpenFace's points.
    gauge : dict
        Weights of levels that help to tell whether a face is at rest, though alone they make no event.
    """

    seconds: float
    features: Mapping[str, tuple[float, float]]
    rest: tuple[float, float]
    tuning: Mapping[str, float] = {}
    in_tables: float = 1.0
    gauge: Mapping[str, float] = {}


# Fidgeting comes in every size, so a quiet person's largest is no gesture.
ONE_SIZE = {"faintest": 0.85}
UNKNOWN, STILL = (0.0, 1000.0), (0.1, 0.1)
DEFINITIONS = {
    # OpenFace's points close about half as far as the picture shows.
    "blink": Definition(0.25, {"eye_open_both level": (-1.9, -0.53)}, UNKNOWN, in_tables=1.8),
    # Brows seem to rise as the eyes close, and one person's resting brows are another's raised ones.
    "brow-raise": Definition(
        0.7,
        {
            "brow_inner_both level": (6, 0.08),
            "brow_outer_both level": (6, 0.08),
            "eye_open_both level": (0.45, 0.1),
        },
        UNKNOWN,
    ),
    # Lips are apart or not, however wide and for however long.
    "mouth-open": Definition(
        0.6, {"mouth_open level": (18, 0.055)}, (0.45, 0.4), {"faintest": 1, "lasting": 0, "caution": 3}
    ),
    "nod": Definition(1.0, {"pitch swing": (0.19, 5.3)}, STILL, ONE_SIZE),
    "shake": Definition(1.0, {"yaw swing": (0.19, 5.3)}, STILL, ONE_SIZE),
    # A smile lifts the lower lids too. Seen from above, they only look so.
    "smile": Definition(
        3.0,
        {
            "mouth_width level": (5.6, 0.12),
            "lip_corner_both level": (4.4, 0.02),
            "upper_lip level": (3.3, 0.02),
            "mouth_open level": (1, 0.06),
            "lower_lid_both level": (16, 0.007),
            "pitch level": (-0.016, 0),
        },
        UNKNOWN,
        {"edge": 0.56, "smoothing": 0.15, "caution": 1.45, "opposed": 0.5},
        gauge={"lower_lid_both level": 8, "pitch level": -0.008, "mouth_open level": -1},
    ),
    "speaking": Definition(
        1.5, {"mouth_open speed": (4.5, 0.1), "mouth_open swing": (2.3, 0.22)}, (0.3, 0.15), ONE_SIZE
    ),
}


def builtin_action(label: str, front_end: FrontEnd, tuning: Tuning) -> Action:
    seconds, features, rest, own_tuning, in_tables, gauge = DEFINITIONS[label]
    usual, tuning, details = population(front_end), replace(tuning, **own_tuning), len(details_of(front_end))
    weights, changes = np.array([features.get(name, (0, 0)) for name in feature_names(front_end)], float).T
    weights *= in_tables if front_end == "openface" else 1
    noise, count = np.sqrt(2).item() * tuning.noise, len(columns_of(front_end))
    gauged = (weights + [gauge.get(name, 0) for name in feature_names(front_end)])[:count] * bool(gauge)
    error = np.linalg.norm(gauged * usual.between[:count]).item() or UNKNOWN[1]
    return Action(
        label,
        seconds,
        is_brief=seconds < 0.75 * BRIEF_SECONDS,
        weights=np.pad(weights, (0, details)),
        shares=np.pad(weights * changes / (weights @ changes), (0, details)),
        directions=[np.zeros(0, np.float32)] * details,
        rest=TaughtRest(*rest, {}, noise, usual.rest[:count].tolist(), gauged.tolist(), error),
        tuning=tuning,
        edge=tuning.edge,
        threshold=tuning.threshold,
        rivals=[],
    )


def chosen(wanted: str | Iterable[str] | None, actions: Sequence[str]) -> list[str]:
    """The actions that are wanted, as a list or with commas between them, in any letter case. None is all."""
    if wanted is None:
        return list(actions)
    known = {fold(action): action for action in actions}
    names = [
        name.strip()
        for given in ([wanted] if isinstance(wanted, str) else wanted)
        for name in ([given] if fold(given) in known else given.split(","))
        if name.strip()
    ]
    if unknown := [name for name in names if fold(name) not in known]:
        raise MienError(f"There is no action {unknown[0]!r}. Choose from {', '.join(actions)}.")
    return sorted({known[fold(name)] for name in names})
