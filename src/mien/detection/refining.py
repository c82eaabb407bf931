"""Move a built-in action towards the one that its marks alone would teach."""

from dataclasses import replace

import numpy as np

from mien.detection.action import Action
from mien.detection.footage import Evidence, Footage
from mien.support.arrays import Floats


def raw_score(start: Action, footage: Footage) -> Floats:
    """A built-in action's, which needs no detail."""
    measures = np.pad(footage.columns, [(0, 0), (0, len(start.directions))])
    return np.asarray(start.terms(footage.clock, measures).sum(axis=1))


def blended(start: Action, taught: Action, evidence: Evidence, raw: Floats) -> tuple[Action, Floats]:
    """The action between the two, by the number of marks, and its raw score given the taught one's."""
    share = len(evidence.marks) / (len(evidence.marks) + evidence.phantoms)
    start = replace(start, seconds=taught.seconds)
    raw = (1 - share) * raw_score(start, evidence.footage) + share * raw
    rests = zip(evidence.footage.people, evidence.sure_rests(raw), strict=True)
    rest = replace(
        start.rest,
        level=(1 - share) * start.rest.level + share * taught.rest.level,
        spread=(1 - share) * start.rest.spread + share * taught.rest.spread,
        people={name: level for name, level in rests if name and level is not None},
    )
    action = replace(
        start,
        weights=(1 - share) * start.weights + share * taught.weights,
        shares=(1 - share) * start.shares + share * taught.shares,
        directions=taught.directions,
        rest=rest,
    )
    return action, raw
