"""Split examples for cross-validation, keeping whatever could leak on one side."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mien.annotations import Mark
from mien.examples.excerpts import Example, times_of
from mien.face.track import FaceChoice
from mien.labels import REST

MAX_PEOPLE_FOLDS = 10
MAX_FOLDS = 5
GAP_SECONDS = 1.0
ALWAYS = (-math.inf, math.inf)
BY_PERSON, BY_RECORDING = "by person", "by recording"

Performer = tuple[Path, FaceChoice, str | None]


def performer_of(mark: Mark) -> Performer:
    return mark.path, mark.face, mark.person


@dataclass(frozen=True)
class Fold:
    """The time that is held out of each recording."""

    held: dict[Performer, tuple[float, float]]

    def tests(self, mark: Mark) -> bool:
        start, end = self.held.get(performer_of(mark), (0, 0))
        return start <= (mark.start or 0) < end

    def may_teach(self, mark: Mark) -> bool:
        if (held := self.held.get(performer_of(mark))) is None:
            return True
        start, end = times_of(mark)
        return end <= held[0] - GAP_SECONDS or start >= held[1] + GAP_SECONDS

    def held_time(self, marks: Sequence[Mark]) -> tuple[float, float] | None:
        """What is held out of the face that some marks are about."""
        return next(filter(None, (self.held.get(performer_of(mark)) for mark in marks)), None)


@dataclass(frozen=True)
class Split:
    """Folds, and in words what they hold out. No folds if no action has two separable examples."""

    scheme: str
    folds: list[Fold]


def split_marks(marks: Sequence[Mark], least_labels: int = 1, most_held: float = 0.75) -> Split:
    """By person if possible, else by recording, else in blocks of time.

    A fold that holds out more than the share ``most_held`` would test a much poorer model, and is avoided.
    """
    schemes = {
        BY_PERSON: _by_person,
        BY_RECORDING: _by_recording,
        f"in blocks of time {GAP_SECONDS:g} s apart, within the same recording": _by_time,
    }
    usable = []
    for scheme, make in schemes.items():
        if folds := [fold for fold in make(marks) if _can_test(fold, marks, least_labels)]:
            usable.append(Split(scheme, folds))
            if all(sum(map(fold.tests, marks)) <= most_held * len(marks) for fold in folds):
                return usable[-1]
    return usable[0] if usable else Split("not at all", [])


def split(examples: Sequence[Example]) -> Split:
    """For telling clips apart, which takes two labels."""
    return split_marks([example.mark for example in examples], least_labels=2, most_held=1)


def _can_test(fold: Fold, marks: Sequence[Mark], least_labels: int) -> bool:
    taught = {mark.label for mark in marks if fold.may_teach(mark)}
    tested = {mark.label for mark in marks if fold.tests(mark)}
    return len(taught) >= least_labels and bool((taught & tested) - {REST})


def _by_person(marks: Sequence[Mark]) -> list[Fold]:
    performers = list(dict.fromkeys(performer_of(mark) for mark in marks))
    if len({person for _, _, person in performers} - {None}) < 2:
        return []
    circles = list(_circles(performers))
    count = len(circles) if len(circles) <= MAX_PEOPLE_FOLDS else MAX_FOLDS
    return [
        Fold({performer: ALWAYS for circle in circles[index::count] for performer in circle})
        for index in range(count)
    ]


def _circles(performers: list[Performer]) -> Iterator[list[Performer]]:
    """Groups that share neither a person nor a recording."""
    sharing: dict[Path | str, list[Performer]] = defaultdict(list)
    for performer in performers:
        for link in _links(performer):
            sharing[link].append(performer)
    seen: set[Performer] = set()
    for first in performers:
        circle = [] if first in seen else [first]
        seen.add(first)
        for member in circle:
            for link in _links(member):
                fresh = [other for other in sharing.pop(link, []) if other not in seen]
                seen.update(fresh)
                circle += fresh
        if circle:
            yield circle


def _links(performer: Performer) -> list[Path | str]:
    source, _, person = performer
    return [source] if person is None else [source, person]


def _by_recording(marks: Sequence[Mark]) -> list[Fold]:
    """Each fold takes the next recording of every action."""
    ranks: dict[Path, int] = {}
    counts: Counter[str | None] = Counter()
    for mark in marks:
        if mark.path not in ranks:
            ranks[mark.path] = counts[mark.label]
            counts[mark.label] += 1
    count = min(max(counts.values()), MAX_FOLDS)
    performers = {performer_of(mark) for mark in marks}
    return [
        Fold({performer: ALWAYS for performer in performers if ranks[performer[0]] % count == index})
        for index in range(count)
    ]


def _by_time(marks: Sequence[Mark]) -> list[Fold]:
    spans: dict[Path, list[tuple[float, float]]] = defaultdict(list)
    for mark in marks:
        if mark.start is not None and mark.end is not None:
            spans[mark.path].append((mark.start, mark.end))
    borders = {source: _borders(sorted(own)) for source, own in spans.items()}
    performers = {performer_of(mark) for mark in marks}
    return [
        Fold(
            {
                one: (own[index], own[index + 1])
                for one in performers
                if len(own := borders.get(one[0], [])) > index + 1
            }
        )
        for index in range(max(map(len, borders.values()), default=1) - 1)
    ]


def _borders(spans: list[tuple[float, float]]) -> list[float]:
    """Times that cut a recording into blocks of about equally many marks, each just before a mark."""
    firsts = [block[0] for block in np.array_split(np.arange(len(spans)), min(len(spans), MAX_FOLDS))][1:]
    inner = [min((spans[first - 1][1] + spans[first][0]) / 2, spans[first][0]) for first in firsts]
    return [-math.inf, *inner, math.inf]
