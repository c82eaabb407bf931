"""Which of the stylesheet's colours each action has, in the app and in a report."""

from collections.abc import Sequence
from itertools import chain, count

BUILT_IN = {"blink": 1, "brow-raise": 2, "mouth-open": 3, "nod": 4, "shake": 5, "smile": 6, "speaking": 7}
OTHERS = (0, 8, 9, 10, 11)


def colours_of(actions: Sequence[str]) -> list[int]:
    """A built-in action keeps its colour. The others take what is left, in order, before any comes twice."""
    unused = [colour for name, colour in BUILT_IN.items() if name not in actions]
    spare = chain(OTHERS, unused, count())
    return [BUILT_IN[name] if name in BUILT_IN else next(spare) for name in actions]
