"""The actions that need no teaching. Each is a few named signals and how far they move."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mien.annotations.marks import fold
from mien.detection.action import BRIEF_SECONDS, Action
from mien.detection.features import details_of, feature_names, population
from mien.detection.rest import TaughtRest
from mien.detection.tuning import Tuning
from mien.errors import MienError
from mien.face.track import FrontEnd


class Definition(NamedTuple):
    """An action's usual length and, for each feature, its usual change and its share of the score."""

    seconds: float
    features: Mapping[str, tuple[float, float]]


DEFINITIONS = {
    "blink": Definition(0.25, {"eye_open_both": (-1.3, 1)}),
    "brow-raise": Definition(1.0, {"brow_inner_both": (0.07, 0.5), "brow_outer_both": (0.07, 0.5)}),
    "mouth-open": Definition(1.5, {"mouth_open": (0.12, 1)}),
    "nod": Definition(1.0, {"pitch speed": (0.8, 1)}),
    "shake": Definition(1.0, {"yaw speed": (0.8, 1)}),
    "smile": Definition(3.0, {"mouth_width": (0.17, 0.6), "lip_corner_both": (0.08, 0.4)}),
    "speaking": Definition(1.5, {"mouth_open speed": (0.1, 1)}),
}


def builtin_action(label: str, front_end: FrontEnd, tuning: Tuning) -> Action:
    definition, usual, names = DEFINITIONS[label], population(front_end), feature_names(front_end)
    details = len(details_of(front_end))
    weights, shares = np.zeros((2, len(names) + details))
    for name, (change, share) in definition.features.items():
        weights[names.index(name)], shares[names.index(name)] = share / change, share
    named = weights[: len(names)]
    spread = float(np.hypot(np.linalg.norm(named * usual.between), tuning.drift))
    rest = TaughtRest(float(named @ usual.rest), spread, {}, 0.2, [], [], 1e3)
    directions = [np.zeros(0, np.float32)] * details
    is_brief = definition.seconds < 0.75 * BRIEF_SECONDS
    return Action(
        label,
        definition.seconds,
        is_brief,
        weights,
        shares,
        directions,
        rest,
        tuning,
        tuning.edge,
        tuning.threshold,
        [],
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
    if unknown := [name for name in names or [""] if fold(name) not in known]:
        raise MienError(f"There is no action {unknown[0]!r}. Choose from {', '.join(actions)}.")
    return sorted({known[fold(name)] for name in names})
