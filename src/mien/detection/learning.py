"""Learn the detector, from timed marks or trimmed clips. Each action is learned on its own."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from mien.annotations import Mark
from mien.detection.action import Action
from mien.detection.builtin import builtin_action
from mien.detection.detector import Detector, Frames
from mien.detection.features import Population, population
from mien.detection.footage import Evidence, Footage
from mien.detection.hills import runs
from mien.detection.likeness import MarkedSpans, key_of
from mien.detection.measured import Measured
from mien.detection.refining import blended, raw_score
from mien.detection.thresholds import RETYPED, with_false_alarms, with_threshold
from mien.detection.tuning import Tuning
from mien.detection.weights import fit_action
from mien.examples.excerpts import is_example
from mien.examples.surroundings import MARGIN_SECONDS
from mien.face.track import FrontEnd
from mien.labels import NONE, RESERVED, REST
from mien.signals.clock import Clock
from mien.support.arrays import Floats
from mien.support.messages import counted
from mien.support.threads import one_thread

# The actions share this many excerpts of each kind as counter-examples. More would only cost time.
ALL_OTHERS, FEWEST_OTHERS = 1000, 20


@one_thread()
def learn_detector(
    excerpts: Sequence[Measured],
    front_end: FrontEnd,
    tuning: Tuning,
    usual: Population | None = None,
    built_in: Sequence[str] = (),
) -> Detector:
    starts = {label: builtin_action(label, front_end, tuning) for label in built_in}
    if not (excerpts := [one for one in excerpts if len(one.times)]):
        return Detector(front_end, list(starts.values()), MarkedSpans([], [], np.zeros(0)))
    footage, usual = Footage(excerpts, front_end, [*starts.values()]), usual or population(front_end)
    footage.spared = _spared(footage, [*starts.values()])
    shown = [{str(mark.label) for mark in one.marks} - RESERVED for one in excerpts]
    most, actions = max(ALL_OTHERS // max(len(footage.actions), 1), FEWEST_OTHERS), []
    for label in counted(footage.actions, "Learning actions"):
        sample = _bearing_on(label, excerpts, shown, most)
        is_whole = len(sample) == len(excerpts)
        own = footage if is_whole else Footage(sample, front_end, [*starts.values()], footage.spared)
        actions.append(_learn_action(Evidence.of(own, label, starts.get(label)), usual, tuning))
    actions += [_corrected(start, footage) for label, start in starts.items() if label not in footage.actions]
    detector = Detector(
        front_end, sorted(actions, key=lambda action: action.label), MarkedSpans([], [], np.zeros(0))
    )
    marks = [(mark, span) for mark, span in footage.marks if is_example(mark)]
    frames = Frames(footage.clock.times, footage.columns, footage.is_trimmed)
    outlines = detector.outlines(frames, *footage.times_of([span for _, span in marks])).round(3)
    keys = [key_of(mark) for mark, _ in marks]
    return replace(detector, marked=MarkedSpans([str(mark.label) for mark, _ in marks], keys, outlines))


def _bearing_on(label: str, excerpts: Sequence[Measured], shown: list[set[str]], most: int) -> list[Measured]:
    """An action's own excerpts, and an even sample of the others: of its people or not, and idle or not."""
    kept = [number for number, labels in enumerate(shown) if label in labels]
    people, kinds = {excerpts[number].person for number in kept}, defaultdict(list)
    for number, (one, labels) in enumerate(zip(excerpts, shown, strict=True)):
        if label not in labels:
            kinds[one.person in people, not labels].append(number)
    kept += [number for own in kinds.values() for number in own[:: math.ceil(len(own) / most)]]
    return [excerpts[number] for number in sorted(kept)]


def _learn_action(evidence: Evidence, usual: Population, tuning: Tuning) -> Action:
    action, raw = fit_action(first := _near_its_marks(evidence), usual, tuning)
    checked = _without_unmarked(_with_clips_trimmed(evidence, raw), raw, tuning)
    if checked is not first:
        action, raw = fit_action(checked, usual, tuning)
    if evidence.start:
        action, raw = blended(evidence.start, action, checked, raw)
    rests = checked.sure_rests(raw) if evidence.start else checked.rests(raw).tolist()
    return with_threshold(action, checked, _scores(action, evidence.footage, raw, rests))


def _corrected(start: Action, footage: Footage) -> Action:
    """A built-in action that has no marks. Only ``(rest)`` and its own false alarms may change it."""
    if not footage.spans[REST] and not footage.nones(start.label):
        return start
    raw, resting = raw_score(start, footage), footage.frames_of(REST)
    rests = [
        float(np.median(raw[own][resting[own]])) if resting[own].any() else None for own in footage.by_person
    ]
    people = {
        name: rest for name, rest in zip(footage.people, rests, strict=True) if name and rest is not None
    }
    start = replace(start, rest=replace(start.rest, people=people))
    evidence = Evidence.of(footage, start.label, start)
    return with_false_alarms(start, evidence, _scores(start, footage, raw, rests))


def _spared(footage: Footage, starts: Sequence[Action]) -> set[tuple[Mark, str]]:
    """A ``(none)`` with the span of one built-in action's event was typed over it, and spares the others."""
    nones = [(mark, span) for mark, span in footage.marks if mark.label == NONE and not mark.action]
    if not nones or len(starts) < 2:
        return set()
    times, fits = footage.times_of([span for _, span in nones]), np.zeros((len(starts), len(nones)))
    for start, own in zip(starts, fits, strict=True):
        scores = _scores(start, footage, raw_score(start, footage), [None] * len(footage.people))
        _, met, overlaps = start.hills(footage.clock, scores).meeting(*times)
        np.maximum.at(own, met, overlaps)
    is_spared = (fits < fits.max(axis=0)) & (fits.max(axis=0) > RETYPED)
    return {(nones[none][0], starts[start].label) for start, none in np.argwhere(is_spared).tolist()}


def _scores(action: Action, footage: Footage, raw: Floats, rests: Sequence[float | None]) -> Floats:
    """As a scan would score the footage, given where each person is known to rest."""
    scores = np.zeros_like(raw)
    for own, rest in zip(footage.by_person, rests, strict=True):
        clock = Clock(footage.clock.times[own])
        scores[own] = action.score(
            clock, raw[own], action.standard(clock, raw[own], rest, footage.columns[own])
        )
    return scores


def _near_its_marks(evidence: Evidence) -> Evidence:
    """For a first fit, leave out what was read for other actions' marks: no one looked for this one."""
    footage = evidence.footage
    marked = footage.inside(evidence.marks)[:, None] * 1.0
    is_near = footage.clock.mean(marked, 2 * max(MARGIN_SECONDS))[:, 0] > 1e-9
    absent = evidence.absent & (evidence.trusted | is_near)
    return replace(evidence, absent=absent) if 0 < absent.sum() < evidence.absent.sum() else evidence


def _with_clips_trimmed(evidence: Evidence, raw: Floats) -> Evidence:
    """Where trimmed clips start or end at rest, mark only the part in which a first fit finds the action."""
    rise = evidence.changes(raw)
    is_clip = [evidence.footage.is_trimmed[mark.start] and rise[mark].max() > 0 for mark in evidence.marks]
    clips = list(compress(evidence.marks, is_clip))
    if not clips or np.median([min(rise[clip][[0, -1]]) / rise[clip].max() for clip in clips]) > 0.3:
        return evidence
    marks, absent = list(compress(evidence.marks, np.logical_not(is_clip))), evidence.absent.copy()
    for clip in clips:
        first, last = clip.start + np.flatnonzero(rise[clip] >= rise[clip].max() / 2)[[0, -1]]
        marks.append(slice(first, last + 1))
        absent[clip] = True
        absent[marks[-1]] = False
    return replace(evidence, marks=marks, absent=absent)


def _without_unmarked(evidence: Evidence, raw: Floats, tuning: Tuning) -> Evidence:
    """Drop the background that nobody vouched for and that looks like the marks."""
    rise, footage = evidence.changes(raw), evidence.footage
    firsts, lasts = runs(rise > tuning.threshold / 2, footage.clock.is_first)
    hills = [
        hill for hill in map(slice, firsts, lasts + 1, strict=True) if rise[hill].max() > tuning.threshold
    ]
    suspect = footage.inside(hills) & evidence.absent & ~evidence.trusted
    return replace(evidence, absent=evidence.absent & ~suspect) if suspect.any() else evidence
