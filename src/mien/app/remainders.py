"""What is left of mien's events beside a person's marks, and which of the parts are one event."""

import re

import numpy as np
import pandas as pd

from mien.annotations import spans
from mien.app.rows import Row
from mien.support.arrays import Floats, Ints, ranges

# The columns of marks.csv in which `web/data/decisions.js` says which event a mark was made from.
REPLACES, CONTINUES = "replaces", "continues"
# Marks are rounded down to the millisecond.
ROUNDING = 0.0011
_SPAN = re.compile(r"(\d+(?:\.\d+)?) to (\d+(?:\.\d+)?)")


def origin(row: Row) -> tuple[float, float, bool]:
    """The start and end of the event that a mark was made from, or NaN, and whether that was a remainder."""
    notes = dict(row.notes)
    span = _SPAN.fullmatch(notes.get(REPLACES, ""))
    start, end = sorted(map(float, span.groups())) if span else (np.nan, np.nan)
    return start, end, CONTINUES in notes


def remainders(events: Floats, decided: Floats) -> tuple[Ints, Floats]:
    """The parts of events that lie outside the decided spans: whose each is, and its times.

    A part under half as long as what the span beside it takes of the event is a corrected edge, and goes.
    Nothing further off counts, so answering one part never removes another.
    """
    gaps = np.concatenate([[-np.inf], spans.union(decided).ravel(), [np.inf]]).reshape(-1, 2)
    firsts = np.searchsorted(gaps[:, 1], events[:, 0], side="right")
    owners, places = ranges(firsts, np.searchsorted(gaps[:, 0], events[:, 1]))
    gaps, whole = gaps[places], events[owners]
    starts, ends = np.maximum(whole[:, 0], gaps[:, 0]), np.minimum(whole[:, 1], gaps[:, 1])
    lengths = pd.Series(decided[:, 1] - decided[:, 0])
    before = np.fmin(lengths.groupby(decided[:, 1]).max().reindex(starts).to_numpy(), starts - whole[:, 0])
    after = np.fmin(lengths.groupby(decided[:, 0]).max().reindex(ends).to_numpy(), whole[:, 1] - ends)
    is_kept = 2 * (ends - starts) >= np.maximum(before, after)
    return owners[is_kept], np.column_stack([starts, ends])[is_kept]


def joined(marks: pd.DataFrame) -> pd.DataFrame:
    """Marks of one action that overlap are one event, which is also all that ELAN and BORIS can hold.

    So are an accepted remainder and the marks that it touches.
    """
    marks, gap = _in_lanes(marks)
    is_continued = marks[CONTINUES] | marks[CONTINUES].shift(fill_value=False)
    return _merged(marks, (gap < 0) | ((gap < ROUNDING) & is_continued))


def counted(events: pd.DataFrame) -> pd.DataFrame:
    """With each remainder as part of the mark that it touches, or of the earlier of two."""
    events, gap = _in_lanes(events)
    is_mark, is_part = events["confirmed"], events[CONTINUES] & ~events["confirmed"]
    trails = (gap < ROUNDING) & is_part & is_mark.shift(fill_value=False)
    is_led = (gap < ROUNDING) & is_mark & (is_part & ~trails).shift(fill_value=False)
    return _merged(events.assign(confirmed=is_mark | is_led.shift(-1, fill_value=False)), trails | is_led)


def _in_lanes(events: pd.DataFrame) -> tuple[pd.DataFrame, pd.Series[float]]:
    """Sorted, with the seconds to each from the end of all before it in its lane. NaN for the first."""
    events = events.sort_values(["path", "face", "label", "start"])
    lanes = [events["path"], events["face"], events["label"]]
    return events, events["start"] - events["end"].groupby(lanes).cummax().groupby(lanes).shift()


def _merged(events: pd.DataFrame, joins_last: pd.Series[bool]) -> pd.DataFrame:
    return events.assign(end=events["end"].groupby((~joins_last).cumsum()).transform("max"))[~joins_last]
