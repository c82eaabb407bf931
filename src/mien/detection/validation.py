"""How the detector does on timed marks that it was not taught from."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np
import pandas as pd

from mien.annotations import Mark
from mien.annotations.matching import match_events
from mien.detection.detector import Detector, Frames, Trace
from mien.detection.footage import is_about
from mien.detection.measured import Measured
from mien.examples.excerpts import actions_in, is_example, is_timed, name_of, times_of
from mien.examples.folds import ALWAYS, BY_PERSON, BY_RECORDING, GAP_SECONDS, Fold, performer_of, split_marks
from mien.examples.surroundings import attended_time
from mien.labels import CODED, MISSING, NONE, REST
from mien.support.messages import counted

# Intersection over union. A frame either way is much of a brief event.
OVERLAP, BRIEF_OVERLAP = 0.5, 0.2
ENOUGH_MARKS, ENOUGH_F1 = 10, 0.8
MISTAKES_SHOWN = 5
WHERE_TO_MARK = {BY_PERSON: "it on a second person", BY_RECORDING: "it in a second recording"}

Learn = Callable[[Sequence[Measured]], Detector]
Follow = Callable[[Detector, Sequence[Measured]], Iterator[tuple[Measured, list[Trace]]]]
"""Gives each action's trace of each excerpt's face."""


@dataclass(frozen=True, eq=False)
class HeldOutEvents:
    """``scores`` is ``label,truth,found,hits,precision,recall,f1``, for the marks that could be held out.

    ``mistakes`` is ``path,label,start,end,mistake``: ``missed``; ``false``; ``mistimed``, which meets a mark
    too little and counts as false; or ``unmarked``, in time that no one has coded, which may well be right.
    ``relapsed`` is the actions that were found where a held-out ``(none)`` is.
    """

    scheme: str
    scores: pd.DataFrame
    mistakes: pd.DataFrame
    marks: list[Mark]
    relapsed: set[str]

    def summary(self, where: str = "") -> str:
        lines = [f"Events{where}, held out {self.scheme}:"] if len(self.scores) > 1 else []
        for label in actions_in(self.marks):
            lines += self._lines(label)
        return "\n".join(lines)

    def _lines(self, label: str) -> Iterator[str]:
        marks = [mark for mark in self.marks if mark.label == label]
        own = self.mistakes[self.mistakes["label"] == label]
        truth, hits = self.scores.loc[self.scores["label"] == label, ["truth", "hits"]].sum().tolist()
        if not truth:
            where = WHERE_TO_MARK.get(self.scheme, "more, well apart")
            yield f"{label}: too few separate marks to test. Mark {where}."
            return
        unmarked = int((own["mistake"] == "unmarked").sum())
        false = len(own) - unmarked - (truth - hits)
        counts = [f"found {hits} of {truth}", f"missed {truth - hits}"] + [f"{false} false"] * bool(
            false or not unmarked
        )
        more = f"; {unmarked} more where nothing is marked or (coded), which may be right" * bool(unmarked)
        yield f"{label}: {', '.join(counts)}{more}."
        for kind, rows in own.groupby("mistake"):
            places = [
                name_of(replace(marks[0], given=str(path), start=None))
                + f" at {', '.join(times.map('{:.1f}'.format))} s"
                for path, times in rows.head(MISTAKES_SHOWN).groupby("path")["start"]
            ]
            title = "mistimed, so both missed and false" if kind == "mistimed" else str(kind)
            yield f"  {title}: {'; '.join(places)}" + ", and more" * (len(rows) > MISTAKES_SHOWN)
        if label in self.relapsed:
            yield "  Some false ones are at a (none) that was held out. The finished model is taught those."
        if len(marks) < ENOUGH_MARKS:
            few = "1 mark says" if len(marks) == 1 else f"{len(marks)} marks say"
            yield f"  {few} little. To add the most useful ones, answer `mien suggest`."
        elif 2 * hits < ENOUGH_F1 * (truth + hits + false):
            yield "  It needs more marks, and its false alarms marked (none). `mien suggest` picks them."
        if self.scheme != BY_PERSON:
            yield "  This says little about other people. Before you scan any, mark and name two or more."


def hold_out_events(excerpts: Sequence[Measured], learn: Learn, follow: Follow) -> HeldOutEvents:
    """Cross-validate. Where a recording has ``(coded)`` spans, only they and the time near marks count."""
    timed = [one for one in excerpts if is_timed(one.marks[0])]
    marks = [mark for one in timed for mark in one.marks if mark.label in actions_in([mark])]
    split = split_marks(marks)
    truth, found, brief, seconds = [], [], set(), dict[str, float]()
    for fold in counted(_with_unmarked(split.folds, timed), "Testing on held-out events"):
        detector = learn([own for one in excerpts if len((own := _taught(one, fold)).times)])
        detector = detector.only(actions_in(mark for one in excerpts for mark in one.marks))
        seconds |= {action.label: action.seconds for action in detector.actions}
        brief |= {action.label for action in detector.actions if action.is_brief}
        for one, traces in follow(detector, [one for one in timed if fold.held_time(one.marks)]):
            events = [
                replace(one.marks[0], label=action.label, start=start, end=end)
                for action, trace in zip(detector.actions, traces, strict=True)
                for start, end, _ in zip(*action.events(trace.hills), strict=True)
            ]
            truth += _counted([mark for mark in one.marks if mark.label in detector.labels], one, fold)
            found += _counted(events, one, fold)
    tested = {mark.label for mark in truth}
    found = [event for event in found if event.label in tested]
    matching = match_events(truth, found, defaultdict(lambda: OVERLAP, dict.fromkeys(brief, BRIEF_OVERLAP)))
    missed, false = (
        np.delete(np.array(side, object), hits)
        for side, hits in zip((truth, found), matching.pairs.T, strict=True)
    )
    by_face = {(one.marks[0].path, one.marks[0].face): one.marks for one in timed}
    kinds = [(mark, "missed") for mark in missed] + [
        (one, _kind(one, by_face[one.path, one.face], seconds)) for one in false
    ]
    rows = [(mark.given, mark.label, *np.round(times_of(mark), 3), kind) for mark, kind in kinds]
    mistakes = pd.DataFrame(rows, columns=["path", "label", "start", "end", "mistake"])
    nones = {face: [mark for mark in own if mark.label == NONE] for face, own in by_face.items()}
    relapsed = {one.label for one in false if _kind(one, nones[one.path, one.face], seconds) == "false"}
    mistakes = mistakes.sort_values(["path", "start"], ignore_index=True)
    return HeldOutEvents(split.scheme, matching.scores, mistakes, marks, relapsed)


def _with_unmarked(folds: Sequence[Fold], excerpts: Sequence[Measured]) -> list[Fold]:
    """A recording with no mark of an action is in no fold yet. It joins its person's, or each in turn."""
    places = {person: number for number, fold in enumerate(folds) for _, _, person in fold.held if person}
    held, turns = [dict(fold.held) for fold in folds], cycle(range(len(folds)))
    for one in excerpts:
        if folds and not any(fold.held_time(one.marks) for fold in folds):
            performer = performer_of(one.marks[0])
            held[places.setdefault(performer[2] or str(performer[0]), next(turns))][performer] = ALWAYS
    return list(map(Fold, held))


def follow_stored(detector: Detector, excerpts: Sequence[Measured]) -> Iterator[tuple[Measured, list[Trace]]]:
    """Trace the frames that a model holds, which needs no recording."""
    people: dict[object, list[Measured]] = defaultdict(list)
    for number, one in enumerate(excerpts):
        people[one.person or number].append(one)
    for own in people.values():
        frames = [
            Frames(one.times, detector.project(one.columns, one.details), one.frames_of(REST)) for one in own
        ]
        yield from zip(own, detector.trace(frames, own[0].person), strict=True)


def _kind(event: Mark, marks: Sequence[Mark], usual_seconds: dict[str, float]) -> str:
    """What an event that pairs with no mark is. Only where someone has looked is it known to be false."""
    start, end = times_of(event)
    met = [mark for mark in marks if times_of(mark)[0] < end and times_of(mark)[1] > start]
    if any(mark.label == event.label for mark in met):
        return "mistimed"
    is_vouched_for = any(
        mark.label in (REST, CODED)
        or (mark.label == NONE and is_about(mark, str(event.label), usual_seconds))
        for mark in met
    )
    return "false" if is_vouched_for else "unmarked"


def _taught(excerpt: Measured, fold: Fold) -> Measured:
    """An excerpt without the time that is held out, or any mark that reaches into it."""
    if (held := fold.held_time(excerpt.marks)) is None:
        return excerpt
    marks = [
        mark if fold.may_teach(mark) or not is_example(mark) else replace(mark, label=MISSING)
        for mark in excerpt.marks
    ]
    is_apart = (excerpt.times < held[0] - GAP_SECONDS) | (excerpt.times > held[1] + GAP_SECONDS)
    return excerpt.take(is_apart)._replace(marks=marks)


def _counted(marks: Sequence[Mark], excerpt: Measured, fold: Fold) -> list[Mark]:
    first, last = fold.held_time(excerpt.marks) or ALWAYS
    attended = attended_time(excerpt.marks)
    middles = [sum(times_of(mark)) / 2 for mark in marks]
    return [
        mark
        for mark, middle in zip(marks, middles, strict=True)
        if first <= middle < last and any(start <= middle <= end for start, end in attended)
    ]
