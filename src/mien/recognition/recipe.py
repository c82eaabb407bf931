"""What every recipe offers: a way to read and describe a clip, and a recogniser for such descriptions."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Protocol

import numpy as np

from mien.annotations import Mark
from mien.face.track import FrontEnd, Track
from mien.support.arrays import Bools, Floats, Ints

if TYPE_CHECKING:
    from mien.recognition.settings import Settings

Description = np.ndarray
"""A clip as a recipe's recogniser takes it."""
People = Sequence[str | None]
RESTING = -1
"""The group of an example that shows the resting face."""


class Taught(NamedTuple):
    """What a recogniser learns from. Each clip has a person and a group, numbered from 0 or `RESTING`."""

    clips: Sequence[Description]
    groups: Ints
    people: People
    front_end: FrontEnd
    settings: Settings


class Judgement(NamedTuple):
    """For each clip: each group's evidence, the distance from the best, and if its person was allowed for.

    ``presence`` is under one half if it is more like rest than like the best group.
    """

    evidence: Floats
    strangeness: Floats
    is_personal: Bools
    presence: Floats | float = 1.0


class Parts(NamedTuple):
    """Y, X, DX and L of one clip, each atom's example, and what favours the best group over the next.

    If the features are pixels, ``times`` gives each column's.
    """

    clip: Floats
    coefficients: Floats
    action: Floats
    low_rank: Floats
    atom_examples: Ints
    cues: dict[str, float]
    times: Floats | None = None


class Recogniser(Protocol):
    """Examples are counted without those of the group `RESTING`."""

    def judge(self, clips: Sequence[Description], people: People, is_rest: Bools) -> Judgement: ...

    def take_apart(self, track: Track, person: str | None, ranking: Ints) -> Parts:
        """The parts behind a clip's judgement. ``ranking`` lists the groups, the likeliest first."""

    def most_alike(self) -> tuple[int, int] | None:
        """The two groups that are hardest to tell apart, if that can be known."""


class Recipe(ABC):
    """From a file to a label. ``lambda_l``, ``lambda_g`` and ``method`` are its defaults."""

    name: ClassVar[str]
    front_end: ClassVar[FrontEnd]
    """What it reads pictures with."""
    lambda_l: ClassVar[float]
    lambda_g: ClassVar[float]
    method: ClassVar[str]
    can_scan: ClassVar[bool] = False
    allows_for_people: ClassVar[bool] = False

    @abstractmethod
    def track_of(self, mark: Mark, mirror: bool, fps: float | None) -> Track:
        """The face that a mark means, in its span."""

    @abstractmethod
    def describe(self, track: Track) -> Description: ...

    @abstractmethod
    def features(self, track: Track) -> Floats:
        """The matrix Y, features × frames."""

    @abstractmethod
    def recogniser(self, taught: Taught) -> Recogniser: ...

    def affordable_folds(self, clips: Sequence[Description]) -> int | None:
        """How many folds `fit` may test, if not all."""
        return None
