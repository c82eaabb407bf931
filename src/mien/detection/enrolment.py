"""Teach a gesture from a recording in which someone made it when prompted, and then talked."""

import logging
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, Unpack

import numpy as np
import pandas as pd

from mien.annotations import Mark, Source
from mien.annotations.marks import is_reserved
from mien.detection.detector import Detector, filled
from mien.detection.follower import Follower
from mien.detection.learning import learn_detector
from mien.detection.measured import Measured
from mien.detection.prompted import find_answers
from mien.detection.tuning import Tuning
from mien.errors import MienError
from mien.examples.excerpts import actions_in, times_of
from mien.examples.folds import GAP_SECONDS
from mien.examples.gathering import TIMED_RATE
from mien.face.read import choose_face, read_tracks
from mien.inputs import InputReader, ReadOptions, check_kind, check_length, prepare_for
from mien.labels import NONE
from mien.support.arrays import Bools, Floats
from mien.support.files import PathLike
from mien.support.messages import counted

logger = logging.getLogger(__name__)

FEWEST_GESTURES = 3
# A start that is announced this near a mark is of that gesture.
NEAR_SECONDS = 0.3


class EnrolmentCheck(NamedTuple):
    """How a stream does on an enrolment's gestures and talk, each met by a model that was not taught from it.

    ``delay`` is the median seconds from a gesture's start to its announcement, or NaN with no hit.
    """

    gestures: int
    hits: int
    false_triggers: int
    talk_seconds: float
    false_per_minute: float
    delay: float


def enrol(
    recording: PathLike,
    gesture: str,
    prompts: Sequence[float],
    talk: tuple[float, float],
    **options: Unpack[ReadOptions],
) -> pd.DataFrame:
    """The marks of an enrolment, to give to `fit` or `Model.add`.

    Parameters
    ----------
    recording : path
    gesture : str
        Its name.
    prompts : sequence of float
        The seconds at which the person was asked to make it. Each is looked for in the next three seconds.
    talk : (float, float)
        The start and end of a time in which they talked and moved without making it.
    **options
        ``mirror``, ``fps`` and ``face``.

    Returns
    -------
    DataFrame
        ``path,label,start,end,action,face``: a row for each gesture that was found, and last the talk, as
        ``(none)`` for this gesture alone.
    """
    reader, gesture, times = InputReader(**options), gesture.strip(), np.unique(np.asarray(prompts, float))
    if not gesture or is_reserved(gesture):
        raise MienError(f"A gesture cannot be called {gesture!r}. Give it another name.")
    whole = reader.one_input(recording)
    _check_times(whole.given, times, talk, duration := reader.duration(whole.path))
    measured, talk = _read(whole, reader), (talk[0], min(talk[1], duration))
    answers = find_answers(measured.times, filled(measured.columns), times, talk)
    if len(spans := [span for span in answers if span]) < FEWEST_GESTURES:
        raise MienError(
            f"{whole.given}: no one movement follows the prompts and stands out from the talk. "
            "Record it again, facing the camera, and make the gesture clearly after each prompt."
        )
    for prompt in times[[not span for span in answers]]:
        logger.warning("%s: no %s follows the prompt at %.1f s.", whole.given, gesture, prompt)
    rows = [*((gesture, *span, None) for span in spans), (NONE, *talk, gesture)]
    columns = ["path", "label", "start", "end", "action", "face"]
    return pd.DataFrame([(whole.given, *row, whole.face) for row in rows], columns=columns)


def check_enrolment(marks: Source, **options: Unpack[ReadOptions]) -> EnrolmentCheck:
    """Hold out each gesture of `enrol`'s marks with a share of the talk, and stream the recording."""
    reader = InputReader(**options)
    given = reader.examples(marks)
    labels, talks = actions_in(given), [mark for mark in given if mark.label == NONE]
    gestures = sorted((mark for mark in given if mark.label in labels), key=times_of)
    is_one = len(labels) == len(talks) == len({mark.path for mark in given}) == 1
    if not is_one or len(gestures) < FEWEST_GESTURES or math.inf in (times_of(mark)[1] for mark in given):
        raise MienError(
            f"An enrolment is one recording, with {FEWEST_GESTURES} or more timed marks of one gesture and "
            "one of (none)."
        )
    measured = _read(talks[0], reader)
    borders = np.linspace(*times_of(talks[0]), len(gestures) + 1)
    delays, false = [], 0
    for index, held in enumerate(counted(gestures, "Testing on held-out gestures")):
        (start, end), (first, last) = times_of(held), borders[index : index + 2]
        is_held = _is_within(measured.times, start, end, GAP_SECONDS) | _is_within(
            measured.times, first, last
        )
        taught = measured.take(~is_held)._replace(marks=[mark for mark in given if mark is not held])
        announced = _announcements(learn_detector([taught], "mesh", Tuning()), measured)
        delays += (announced[_is_within(announced, start, end, NEAR_SECONDS)][:1] - start).tolist()
        false += int(_is_within(announced, first, last).sum())
    seconds, delay = float(np.ptp(borders)), float(np.median(delays or [math.nan]))
    return EnrolmentCheck(len(gestures), len(delays), false, seconds, 60 * false / seconds, round(delay, 3))


def _check_times(name: str, prompts: Floats, talk: tuple[float, float], duration: float) -> None:
    if len(prompts) < FEWEST_GESTURES:
        raise MienError(f"An enrolment needs {FEWEST_GESTURES} or more prompts, at different times.")
    if not (_is_within(prompts, 0, duration).all() and 0 <= talk[0] < min(talk[1], duration)):
        raise MienError(f"{name}: lasts {duration:.1f} s. The prompts and the talk must lie within that.")
    if _is_within(prompts, *talk).any():
        raise MienError(f"{name}: a prompt falls within the talk, where the gesture must not be made.")


def _read(mark: Mark, reader: InputReader) -> Measured:
    """The whole of a mark's recording."""
    check_kind(mark.path, "mesh")
    check_length(replace(mark, start=None, end=None), reader.duration(mark.path))
    prepare_for("mesh")
    tracks = read_tracks(mark.path, rate=TIMED_RATE, mirror=reader.mirror, fps=reader.fps)
    track = choose_face(tracks, mark.face, mark.given, reader.mirror, reader.fps)
    return Measured.of(track, (mark,))


def _announcements(detector: Detector, measured: Measured) -> Floats:
    """The times at which a stream would announce a start."""
    follower = Follower(detector, detector.labels, 1)
    frames = zip(measured.times.tolist(), detector.project(measured.columns, measured.details), strict=True)
    return np.array([time for time, row in frames for _ in follower.push(time, row[None])[1]])


def _is_within(times: Floats, start: float, end: float, margin: float = 0) -> Bools:
    return (times >= start - margin) & (times < end + margin)
