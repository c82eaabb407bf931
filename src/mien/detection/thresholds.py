"""Choose an action's threshold and edges, so that its events give back the marks."""

from dataclasses import replace

import numpy as np

from mien.detection.action import Action, passing
from mien.detection.footage import Evidence
from mien.detection.hills import Hills, intersection
from mien.detection.likeness import outlines
from mien.detection.timing import Timing
from mien.detection.tuning import Tuning
from mien.signals.clock import running_sums
from mien.support.arrays import Floats, Ints

THRESHOLDS, EDGE_STEPS = np.geomspace(0.25, 1.2, 33), np.arange(-2, 4) / 10
# The overlap at which two spans are about one movement.
SAME_SPAN = 0.3
# The overlap from which a span is a scan's own event. A model holds less of a recording than a scan reads.
RETYPED = 0.7


def with_threshold(action: Action, evidence: Evidence, score: Floats) -> Action:
    """They are held near the usual ones while marks are few."""
    footage, tuning, choices = evidence.footage, action.tuning, []
    # A trimmed clip's length and ends are those of the cut, and a point event has none of its own.
    timed = [
        span
        for mark, span in footage.marks
        if mark.label == action.label and not footage.is_trimmed[span.start] and not mark.is_point
    ]
    marks = footage.times_of(timed)
    for edge in (tuning.edge + EDGE_STEPS).tolist():
        untimed = replace(action, edge=edge).hills(footage.clock, score)
        timing = _timing(untimed, *marks, evidence.phantoms, tuning)
        hills = (choice := replace(action, edge=edge, timing=timing)).hills(footage.clock, score)
        merit = _agreement(evidence, hills) - _oddness(evidence, edge, tuning)
        choices.append((merit.max(), replace(choice, threshold=float(THRESHOLDS[merit.argmax()])), hills))
    _, action, hills = max(choices, key=lambda choice: choice[0])
    rivals = [label for label in evidence.alternatives if _is_rival(action, evidence, hills, label)]
    return replace(action, rivals=rivals, refused=_refused(evidence, _near(action, hills)))


def with_false_alarms(start: Action, evidence: Evidence, score: Floats) -> Action:
    """A built-in action with no marks. Only a ``(none)`` that meets a hill can raise its threshold."""
    near = _near(start, start.hills(evidence.footage.clock, score))
    false = passing(near.strengths[_answered(evidence, near)], THRESHOLDS[:, None]).sum(axis=1)
    merit = 1 / (1 + false / (2 * evidence.phantoms)) - _oddness(evidence, start.edge, start.tuning)
    threshold = max(float(THRESHOLDS[merit.argmax()]), start.threshold) if false.any() else start.threshold
    return replace(start, threshold=threshold, refused=_refused(evidence, near))


def _is_rival(action: Action, evidence: Evidence, hills: Hills, other: str) -> bool:
    """Whether it is mistaken for another action. Where no one looked for it, it may rightly be found."""
    footage = evidence.footage
    if footage.frames_of(other)[evidence.shown > 0].mean() >= 0.1:
        return False
    spans = [span for span in footage.spans[other] if evidence.sought[span].mean() > 0.5]
    _, met, overlaps = _near(action, hills).meeting(*footage.times_of(spans))
    mistaken = [spans[one] for one in np.unique(met[overlaps > SAME_SPAN])]
    # Where no one vouched for its absence, the two may have come together by chance, but not most times.
    is_usual = len(mistaken) > max(len(spans) / 2, 1)
    return is_usual or any(evidence.ruled_out[span].mean() > 0.5 for span in mistaken)


def _near(action: Action, hills: Hills) -> Hills:
    """The events and the near misses."""
    return hills.take(hills.strengths > 0.7 * action.threshold)


def _oddness(evidence: Evidence, edge: float, tuning: Tuning) -> Floats:
    """The cost of each threshold with this edge, for being unlike the usual ones."""
    away = np.log(THRESHOLDS / tuning.threshold) ** 2 + np.log(edge / tuning.edge) ** 2
    return np.asarray((tuning.habit + evidence.phantoms) * away / (len(evidence.marks) + evidence.phantoms))


def _answered(evidence: Evidence, hills: Hills) -> Ints:
    """The hills that a ``(none)`` is about and covers most of, or was typed over."""
    footage = evidence.footage
    starts, ends = footage.times_of(footage.refusals(evidence.label))
    own, nones, _ = hills.meeting(starts, ends)
    touched = hills.take(own)
    shared = intersection(touched.starts, touched.ends, starts[nones], ends[nones])
    own = own[shared > (touched.ends - touched.starts) / 2]
    met, _, overlaps = hills.meeting(*footage.times_of([span for _, span in footage.nones(evidence.label)]))
    return np.union1d(own, met[overlaps > RETYPED])


def _refused(evidence: Evidence, hills: Hills) -> Floats:
    """Each ``(none)`` is kept as it was marked, and as this action would find it again."""
    footage = evidence.footage
    starts, ends = footage.times_of(footage.refusals(evidence.label))
    own = _answered(evidence, hills)
    starts, ends = np.r_[starts, hills.starts[own]], np.r_[ends, hills.ends[own]]
    # A (none) within a mark of this action is about another action.
    marked = running_sums(footage.inside(evidence.marks))
    first, stop = np.searchsorted(footage.clock.times, [starts, ends])
    is_false = marked[stop] - marked[first] < (stop - first) / 2
    spans = starts[is_false], ends[is_false]
    return outlines(footage.front_end, footage.clock.times, footage.columns, *spans).round(3)


def _timing(hills: Hills, starts: Floats, ends: Floats, phantoms: int, tuning: Tuning) -> Timing:
    """From the hills that match a mark. A few say little, and less beside a built-in definition."""
    own, marks, overlaps = hills.meeting(starts, ends)
    own, marks = own[overlaps > SAME_SPAN], marks[overlaps > SAME_SPAN]
    if len(np.unique(marks)) < 2:
        return Timing()
    lead, lag = np.median([hills.starts[own] - starts[marks], ends[marks] - hills.ends[own]], axis=1)
    belief, spread = len(own) / (len(own) + 3 + phantoms), np.log(ends - starts).std(ddof=1)
    regularity = len(own) / (len(own) + phantoms) / (1 + (spread / tuning.regular) ** 2)
    return Timing(float(belief * lead), float(belief * lag), float(regularity))


def _agreement(evidence: Evidence, hills: Hills) -> Floats:
    """A smooth F1 against the marks at each threshold, allowing for occurrences that nobody marked."""
    footage = evidence.footage
    own, marks, overlaps = hills.meeting(*footage.times_of(evidence.marks))
    best = np.zeros(len(evidence.marks))
    np.maximum.at(best, marks, overlaps)
    credit = hills.highest(own, np.minimum(overlaps * (overlaps == best[marks]) / 0.7, 1))
    middles = np.searchsorted(footage.clock.times, (hills.starts + hills.ends) / 2, "right") - 1
    is_sure = (evidence.trusted | footage.frames_of(*evidence.alternatives))[middles]
    is_sure[own] = True
    is_unsure, is_hit = ~is_sure & footage.is_attended[middles], credit > 0
    # Unmarked hills as strong as the better half of the marks tell how many occurrences hide for each mark.
    is_strong = hills.strengths >= (np.median(hills.strengths[is_hit]) if is_hit.any() else 1)
    # Half of one is added, because finding none beside a few marks proves little.
    hidden = ((is_unsure & is_strong).sum() + 0.5) / max(int((is_hit & is_strong).sum()), 1)
    passes = passing(hills.strengths, THRESHOLDS[:, None])
    false = (passes @ is_unsure - hidden * (passes @ is_hit)).clip(0) / (1 + hidden)
    found = passes @ is_sure + false + evidence.phantoms
    return np.asarray(
        2 * (passes @ credit + evidence.phantoms) / (len(evidence.marks) + evidence.phantoms + found)
    )
