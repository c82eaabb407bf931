"""Names for array types, and what NumPy lacks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]
Pixels = NDArray[np.uint8]


def softmax(scores: Floats) -> Floats:
    """Along the last axis. SciPy's takes longer to import than a clip takes to recognise."""
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))


def ranges(firsts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """The members of some ranges: whose each is, and its number."""
    counts = (stops - firsts).clip(0)
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (firsts + counts - counts.cumsum())[owners]
