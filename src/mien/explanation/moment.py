"""Why a scan does, or does not, find an action at one moment. Every figure here is read from that scan."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from mien.annotations.marks import fold
from mien.detection.action import Action
from mien.detection.detector import Detector, Trace
from mien.detection.features import columns_of, details_of
from mien.detection.hills import Hills
from mien.detection.likeness import key_of
from mien.detection.movement import KINDS
from mien.detection.recordings import Scanned, ScannedFace, report_failures
from mien.errors import MienError
from mien.examples.excerpts import Example, name_of
from mien.explanation.explanation import Neighbour
from mien.explanation.looks import looks_of
from mien.explanation.views import View, views_of
from mien.inputs import InputReader
from mien.labels import NONE
from mien.signals.clock import Clock
from mien.support.arrays import Floats
from mien.support.files import PathLike

FRAMES_SHOWN, MARKS_SHOWN, MOST_REASONS = 7, 4, 4
LEAST_SHARE = 0.08
# A time is typed from a player, so a hill this near is the one that is meant.
NEAR_SECONDS = 0.15


class Reason(NamedTuple):
    """One feature: what it is in plain words, where, its share of a usual mark, and its part in the score."""

    words: str
    points: list[int]
    share: float
    curve: Floats


@dataclass(frozen=True, eq=False, repr=False)
class EventExplanation:
    """Print it for a sentence.

    Attributes
    ----------
    name, label : str
    face : int
    at : float
    is_found : bool
        Whether `scan` has an event of ``label`` at that time.
    verdict : str
    span : (float, float)
        The event, or the rise in the score that was too weak for one, or else the time around ``at``.
    scores : Series
        By time, in units of a usual mark's height. NaN where the action cannot be seen.
    threshold : float
    events : (events, 2)
        The start and end of each event in that time.
    reasons : list of Reason
    views : list of View
    neighbours : list of Neighbour
        The marks that are most like the span. Each one's ``share`` is its nearness, from 0 to 1.
    """

    name: str
    face: int
    at: float
    label: str
    is_found: bool
    verdict: str
    span: tuple[float, float]
    scores: pd.Series
    threshold: float
    events: Floats
    reasons: list[Reason]
    views: list[View]
    neighbours: list[Neighbour]

    def __repr__(self) -> str:
        words = "; ".join(reason.words for reason in self.reasons)
        return f"{self.name} at {self.at:g} s: {self.verdict}." + f" The model looks for: {words}." * bool(
            words
        )

    def draw(self, path: PathLike) -> None:
        from mien.explanation.moment_picture import moment_figure
        from mien.plots.saving import save_figure

        save_figure(moment_figure(self), path, private=True)


def explain_moment(
    scanned: Scanned | None,
    at: float,
    label: str | None,
    detector: Detector,
    examples: Sequence[Example],
    reader: InputReader,
) -> EventExplanation:
    """Of the face and the action that come nearest to an event at that time."""
    report_failures(scanned.failures if scanned else [], bool(scanned and scanned.faces))
    assert scanned is not None
    recording = scanned.recording
    if not 0 <= at <= recording.duration:
        raise MienError(f"{recording.given}: lasts {recording.duration:.1f} s, so it has no time {at:g} s.")
    choices = [
        (number, face, action, trace, _hill_at(action, trace.hills, at))
        for number, face in scanned.faces.items()
        for action, trace in zip(detector.actions, face.traces, strict=True)
        if label is None or fold(label) == fold(action.label)
    ]
    if not choices:
        raise MienError(f"The model has no action {label!r}. Choose from {', '.join(detector.labels)}.")
    number, face, action, trace, hill = max(
        choices, key=lambda one: _closeness(one[2], one[4], at, _score_at(one[1], one[3], at))
    )
    reach = min(action.seconds, 2) / 2
    start, end = (hill.starts[0], hill.ends[0]) if len(hill.starts) else (at - reach, at + reach)
    start, end = max(float(start), 0), min(float(end), recording.duration)
    times, margin = face.course.times, max(2.0, end - start)
    shown = (times >= start - margin) & (times <= end + margin)
    events = action.events(trace.hills)
    picks = np.linspace(start - (end - start) / 4, end + (end - start) / 4, FRAMES_SHOWN)
    if is_found := bool(action.is_event(hill).any()):
        verdict = _why(action, hill, _peak(face, trace, at, hill), (start, end))
    else:
        verdict = _why_not(detector, action, face, trace, at, hill)
    return EventExplanation(
        name=recording.given,
        face=number,
        at=at,
        label=action.label,
        is_found=is_found,
        verdict=verdict,
        span=(start, end),
        scores=pd.Series(trace.scores[shown], times[shown]),
        threshold=action.threshold,
        events=np.column_stack(events[:2])[(events.ends > start - margin) & (events.starts < end + margin)],
        reasons=_reasons(detector, action, face, trace, shown),
        views=views_of(recording.path, face.course, picks, reader),
        neighbours=_neighbours(detector, action, face, (start, end), examples),
    )


def _hill_at(action: Action, hills: Hills, at: float) -> Hills:
    """The hill at a time or else just beside it, if there is one. An event comes before a near miss."""
    away = np.maximum(hills.starts - at, at - hills.ends).clip(0)
    order = np.lexsort((away, ~action.is_event(hills)))
    return hills.take(order[away[order] <= NEAR_SECONDS][:1])


def _score_at(face: ScannedFace, trace: Trace, at: float) -> float:
    times = face.course.times
    return float(trace.scores[np.abs(times - at).argmin()]) if len(times) and at <= times[-1] + 1 else np.nan


def _peak(face: ScannedFace, trace: Trace, at: float, hill: Hills) -> float:
    """The highest score in a hill, or with none the score at that time."""
    times = face.course.times
    inside = ((times >= hill.starts[:, None]) & (times <= hill.ends[:, None])).any(axis=0)
    return float(np.fmax.reduce(trace.scores[inside], initial=_score_at(face, trace, at)))


def _closeness(action: Action, hill: Hills, at: float, score: float) -> tuple[bool, bool, float]:
    """An event at that time comes first, then one just beside it, and then the nearest miss."""
    score, is_event = hill.strengths[0] if len(hill.starts) else score, action.is_event(hill)
    is_at = is_event & (hill.starts <= at) & (at <= hill.ends)
    return (
        bool(is_at.any()),
        bool(is_event.any()),
        float(np.nan_to_num(score / action.threshold, nan=-np.inf)),
    )


def _why(action: Action, hill: Hills, score: float, span: tuple[float, float]) -> str:
    counted, confidence = float(hill.strengths[0]), float(action.confidence(hill.strengths)[0])
    weighed = f", which counts as {counted:.2f} once length and covers are allowed for," * (
        abs(counted - score) > 0.02
    )
    return (
        f"{action.label} from {span[0]:.2f} to {span[1]:.2f} s with confidence {confidence:.2f}, "
        f"as the score reaches {score:.2f}{weighed} against the threshold of {action.threshold:.2f}"
    )


def _why_not(
    detector: Detector, action: Action, face: ScannedFace, trace: Trace, at: float, hill: Hills
) -> str:
    label, needed = action.label, f"the threshold of {action.threshold:.2f}"
    if np.isnan(score := _peak(face, trace, at, hill)):
        return f"{label} cannot be seen, as the face is away or the part that it needs is covered"
    if score < action.threshold:
        sudden = " (only a sudden change counts)" * action.is_brief
        return f"no {label}, as the score reaches {max(score, 0):.2f}, under {needed}{sudden}"
    seen = np.isfinite(trace.scores)
    # As it was before covers, rivals and (none) marks had their say.
    plain = _hill_at(action, action.hills(Clock(face.course.times[seen]), trace.scores[seen]), at)
    if not len(plain.starts):
        return f"no {label}, as the score is over {needed} but on the slope of a higher rise"
    if not action.is_event(plain).any():
        return f"no {label}, as the score is over {needed} too briefly"
    if len(hill.starts):
        return f"no {label}, as the score is high only near where the face, or a part of it, is lost or found"
    for rival in action.rivals:
        against = replace(action, rivals=[rival], refused=np.zeros(0))
        if not len(detector.contested(against, plain, face.frames, face.traces).starts):
            return f"no {label}, as {rival} explains the high score better"
    return f"no {label}, as the score is high but this is too like a span that was marked {NONE}"


def _reasons(
    detector: Detector, action: Action, face: ScannedFace, trace: Trace, shown: np.ndarray
) -> list[Reason]:
    seen, _, terms = detector.terms(action, face.frames)
    if not (seen & shown).any():
        return []
    curves = np.full((len(seen), terms.shape[1]), np.nan)
    curves[seen] = terms / trace.standard.height
    # Only the sum has a known rest. So each is set to its share of the score where that is nearest to rest,
    # which may be far from 0 in a face that smiles throughout.
    used, sizes = np.flatnonzero(action.weights).tolist(), np.abs(trace.scores)
    calm = sizes <= np.nanquantile(sizes, 0.25)
    curves = curves[shown] - curves[calm].mean(axis=0) + action.shares[used] * trace.scores[calm].mean()
    columns, details = columns_of(detector.front_end), details_of(detector.front_end)
    described = [
        (column.words(bool(weight > 0), kind), column.points)
        for kind, weights in zip(KINDS, action.by_kind(action.weights)[0], strict=True)
        for column, weight in zip(columns, weights, strict=True)
    ] + [(detail.words, detail.points) for detail in details]
    reasons = [
        Reason(*described[one], float(action.shares[one]), own)
        for one, own in zip(used, curves.T, strict=True)
    ]
    reasons.sort(key=lambda reason: -reason.share)
    return [reason for reason in reasons[:MOST_REASONS] if reason.share >= min(LEAST_SHARE, reasons[0].share)]


def _neighbours(
    detector: Detector,
    action: Action,
    face: ScannedFace,
    span: tuple[float, float],
    examples: Sequence[Example],
) -> list[Neighbour]:
    marked, by_key = detector.marked, {key_of(example.mark): example for example in examples}
    if not marked.keys:
        return []
    (distances,) = marked.distances(detector.outlines(face.frames, *np.array(span)[:, None]))
    nearest = [
        (by_key[marked.keys[one]], distances[one])
        for one in np.argsort(distances).tolist()
        if marked.labels[one] in (action.label, NONE, *action.rivals) and marked.keys[one] in by_key
    ]
    return [
        Neighbour(
            example.label, name_of(example.mark), float(1 / (1 + distance)), _fullest(looks_of(example.track))
        )
        for example, distance in nearest[:MARKS_SHOWN]
    ]


def _fullest(looks: Floats) -> Floats:
    """The frame that differs most from a mark's ends."""
    return np.asarray(looks[((looks - (looks[0] + looks[-1]) / 2) ** 2).sum(axis=(1, 2)).argmax()])
