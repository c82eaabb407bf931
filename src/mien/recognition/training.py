"""The examples as a recogniser takes them, and how it does on those it has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mien.examples.excerpts import Example, check_teachable
from mien.examples.folds import Split, split
from mien.face.track import FrontEnd
from mien.labels import NONE, RESERVED, REST
from mien.recognition.calibration import Calibration
from mien.recognition.recipe import RESTING, Description, Judgement, Recogniser, Taught
from mien.recognition.settings import Settings, recipe_named
from mien.support.arrays import Bools, Floats, Ints
from mien.support.messages import counted
from mien.support.threads import one_thread

UNTAUGHT = -1e6


@dataclass(frozen=True, eq=False)
class HeldOut:
    """How each example was judged by a recogniser that had not seen it: alone, and with its person's others.

    Evidence is `UNTAUGHT` for a class that its fold could not teach.
    """

    split: Split
    tested: Bools
    alone: Judgement
    together: Judgement


class TrainingSet:
    """Examples, described and numbered by class.

    ``classes`` is the actions, then ``(none)`` if there are counter-examples. ``groups`` is each example's
    position among them, or `RESTING`.
    """

    def __init__(
        self, examples: Sequence[Example], settings: Settings, clips: Sequence[Description] | None = None
    ) -> None:
        self.examples, self.settings, self.recipe = examples, settings, recipe_named(settings.recipe)
        labels = {example.label for example in examples}
        self.actions = sorted(labels - RESERVED)
        check_teachable(labels)
        self.front_end: FrontEnd = examples[0].excerpt.track.front_end
        # With nothing else to tell a lone action from, the resting face is the counter-example.
        rest_counts = len(labels - {REST}) < 2
        self.classes = self.actions + [NONE] * (NONE in labels or rest_counts)
        numbers = {REST: len(self.actions) if rest_counts else RESTING}
        numbers |= {label: number for number, label in enumerate(self.classes)}
        self.groups = np.array([numbers[example.label] for example in examples])
        self.people = [example.mark.person for example in examples]
        if clips is not None:
            if len(clips) != len(examples):
                raise ValueError("its clips do not fit its examples")
            self.clips = clips

    @cached_property
    def clips(self) -> Sequence[Description]:
        return [self.recipe.describe(example.track) for example in self.examples]

    def recogniser(self, rows: Ints | None = None) -> Recogniser:
        """One taught on all examples, or on some. Its groups are the classes present, in order."""
        rows = np.arange(len(self.groups)) if rows is None else rows
        clips, groups = [self.clips[row] for row in rows.tolist()], self.groups[rows]
        groups = np.where(groups == RESTING, RESTING, np.searchsorted(self._present(rows), groups))
        people = [self.people[row] for row in rows]
        return self.recipe.recogniser(Taught(clips, groups, people, self.front_end, self.settings))

    @one_thread()
    def hold_out(self, most_folds: int | None = None) -> HeldOut:
        """Cross-validate, on every fold or only the first few."""
        folds, count = split(self.examples), len(self.groups)
        tested = np.zeros(count, bool)
        alone, together = (
            Judgement(np.full((count, len(self.classes)), UNTAUGHT), np.zeros(count), np.zeros(count, bool))
            for _ in range(2)
        )
        for fold in counted(folds.folds[:most_folds], "Testing on held-out clips"):
            taught = np.flatnonzero([fold.may_teach(example.mark) for example in self.examples])
            if len(present := self._present(taught)) < 2:
                continue
            rows = np.flatnonzero([fold.tests(example.mark) for example in self.examples])
            recogniser, clips = self.recogniser(taught), [self.clips[row] for row in rows.tolist()]
            people, is_rest = [self.people[row] for row in rows], self.groups[rows] == RESTING
            first = second = recogniser.judge(clips, [None] * len(rows), is_rest)
            if any(people) and self.recipe.allows_for_people:
                second = recogniser.judge(clips, people, is_rest)
            for whole, part in (alone, first), (together, second):
                whole.evidence[np.ix_(rows, present)] = part.evidence
                whole.strangeness[rows], whole.is_personal[rows] = part.strangeness, part.is_personal
            tested[rows] = np.isin(self.groups[rows], present)
        return HeldOut(folds, tested, alone, together)

    def calibrations(self, held: HeldOut) -> tuple[Calibration, Calibration]:
        """For clips that come alone, and for those whose person has been allowed for."""
        alone = self._calibration(held.alone, held.tested)
        personal = held.tested & held.together.is_personal
        return alone, self._calibration(held.together, personal) if personal.any() else alone

    def _calibration(self, judged: Judgement, rows: Bools) -> Calibration:
        return Calibration.learn(judged.evidence[rows], judged.strangeness[rows], self.groups[rows])

    def _present(self, rows: Ints) -> Ints:
        return np.setdiff1d(self.groups[rows], RESTING)


def verdicts(judged: Judgement, calibrations: Sequence[Calibration]) -> tuple[Floats, Floats]:
    """Each clip's probabilities and familiarity."""
    chances = [one.probabilities(judged.evidence) for one in calibrations]
    familiarity = [one.familiarity(judged.strangeness) for one in calibrations]
    familiar, present = np.choose(judged.is_personal, familiarity), np.maximum(judged.presence, 0)
    return np.choose(judged.is_personal[:, None], chances), np.minimum(familiar, present)
