"""Find a gesture that was made after each of some prompts, knowing nothing else about it."""

import numpy as np

from mien.detection.features import columns_of, population
from mien.detection.hills import Hills, find_hills
from mien.detection.movement import KINDS, features
from mien.signals.clock import Clock
from mien.support.arrays import Floats

Span = tuple[float, float]

# How surely a movement that begins this long after a prompt is the answer to it.
DELAYS, TIMELINESS = (0, 1, 3), (1, 1, 0)
# The times over which a brief gesture is averaged, and a held one or the face at a prompt.
BRIEF_WINDOW, HELD_WINDOW = 0.08, 0.4
# What stays for this long is a change of posture or mood, and no gesture.
LONGEST_SECONDS = 10.0
# However still the talk is, a feature is taken to rise in it by this share of its spread within a person.
LEAST_RISE = 0.3
# A gesture runs while it is above this share of the usual one's height, and must reach the second.
EDGE, FAINTEST = 0.35, 0.4


def find_answers(times: Floats, columns: Floats, prompts: Floats, talk: Span) -> list[Span | None]:
    """The span of the gesture after each prompt, if it was made: a hill in the feature that shows it best."""
    clock = Clock(times)
    curves = _curves(clock, columns)
    rises, by_chance = (_rises(clock, curves, own) for own in (prompts, np.arange(*talk, 0.25)))
    # By a quartile, so that one prompt may go unanswered.
    clearness = np.quantile(rises, 0.25, axis=0) / (by_chance.mean(axis=0) + LEAST_RISE)
    if clearness[best := clearness.argmax()] < 1:
        return [None] * len(prompts)
    scores = (curves[:, best, None] - _before(clock, curves, prompts)[:, best]) / np.median(rises[:, best])
    limits = np.sort([*prompts, talk[0], np.inf])
    return [
        _answer(find_hills(clock, score * ((times >= prompt) & (times < limit)), EDGE, 1), prompt)
        for score, prompt, limit in zip(
            scores.T, prompts, limits[np.searchsorted(limits, prompts, "right")], strict=True
        )
    ]


def _curves(clock: Clock, columns: Floats) -> Floats:
    """Each level, up and down, and the head's movements, in units of their spread within a person."""
    is_level = np.array([[kind == "level"] * columns.shape[1] for kind in KINDS])
    of_head = ~is_level & [column.signal.part is None for column in columns_of("mesh")]
    brief, held, moving = (
        features(clock, columns, window, used) / population("mesh").within[used.ravel()]
        for window, used in ((BRIEF_WINDOW, is_level), (HELD_WINDOW, is_level), (HELD_WINDOW, of_head))
    )
    curves = np.hstack([brief, -brief, held, -held, moving])
    curves -= np.column_stack([clock.lasting(curve, LONGEST_SECONDS) for curve in curves.T])
    return curves


def _rises(clock: Clock, curves: Floats, prompts: Floats) -> Floats:
    """Prompts × curves: how far each rises after each, counting less the later it does."""
    rises = []
    for prompt, before in zip(prompts, _before(clock, curves, prompts), strict=True):
        own = slice(*np.searchsorted(clock.times, [prompt, prompt + DELAYS[-1]]))
        worth = np.interp(clock.times[own] - prompt, DELAYS, TIMELINESS)
        rises.append(((curves[own] - before) * worth[:, None]).max(axis=0, initial=0))
    return np.array(rises)


def _before(clock: Clock, curves: Floats, prompts: Floats) -> Floats:
    """Prompts × curves: each one's value as each is given."""
    return np.asarray(clock.mean(curves, HELD_WINDOW)[(np.searchsorted(clock.times, prompts) - 1).clip(0)])


def _answer(hills: Hills, prompt: float) -> Span | None:
    hills = hills.take(hills.strengths >= FAINTEST)
    worth = hills.strengths * np.interp(hills.starts - prompt, DELAYS, TIMELINESS)
    if not worth.any():
        return None
    start, end, _ = (round(values[worth.argmax()].item(), 3) for values in hills)
    return start, end
