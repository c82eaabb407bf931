"""How often, and for how long, each face or person made each action."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, Literal, NamedTuple, cast, get_args

import numpy as np
import pandas as pd

from mien.annotations import spans
from mien.annotations.results import EVENT_COLUMNS, OK, Recording, ScanResult, require_scan
from mien.errors import MienError
from mien.labels import MISSING
from mien.support.arrays import Floats

# Events are timed to the millisecond.
ROUNDING = 0.001
MAX_ROWS = 5_000_000
NAMES = ["path", "face", "label", "person", "recordings", "status"]
By = Literal["recording", "person"]


class _Observed(NamedTuple):
    """One action of one face in one recording: its events in order, and the spans in which it was seen."""

    recording: Recording
    face: int
    label: str
    events: Floats
    confirmed: Floats
    visible: Floats

    @property
    def person(self) -> str | None:
        return self.recording.people.get(self.face)

    def intervals(self) -> Floats:
        """The seconds to each event from the end of the one before. NaN if another could hide between."""
        starts, ends = self.events.T
        previous = np.append(np.nan, np.maximum.accumulate(ends))[:-1]
        unseen = starts - previous - (_before(self.visible, starts) - _before(self.visible, previous))
        is_watched = unseen < max((ends - starts).min(initial=math.inf), ROUNDING)
        return np.asarray(np.where(is_watched, (starts - previous).clip(0), np.nan))


def summarise(result: ScanResult, by: By = "recording", bin_seconds: float | None = None) -> pd.DataFrame:
    """Counts, durations, rates and intervals of every action, including those that never occurred.

    Parameters
    ----------
    result
        What `Model.scan_in_full` returns.
    by : {"recording", "person"}
        A row for each face in each recording, or for each person over all their recordings. A face that no
        one has named keeps its own rows, with its ``path`` and ``face``.
    bin_seconds : float, optional
        Split each row into bins of this length, from the start of each recording. An event is counted in the
        bin in which it starts. Its time is shared among the bins that it covers.

    Returns
    -------
    DataFrame
        Times are in seconds. Rates and shares count only the time in which that action could be seen, and
        with no such time there are no figures. ``status`` is a column only if some time was not read.
        If the events have a boolean column ``confirmed``, a column of that name counts them.
    """
    require_scan(result)
    check_grouping(by, bin_seconds)
    _check_size(result, bin_seconds or math.inf)
    groups: dict[object, list[_Observed]] = defaultdict(list)
    for one in _observations(result):
        groups[(by == "person" and one.person) or (one.recording.path, one.face), one.label].append(one)
    edges = [_edges(group, bin_seconds) for group in groups.values()]
    names = pd.DataFrame([_names(group, by) for group in groups.values()], columns=NAMES)
    names = names.loc[names.index.repeat([len(own) - 1 for own in edges])].reset_index(drop=True)
    figures = _figures(list(groups.values()), edges)
    table = pd.concat([names, figures], axis="columns").round(4)
    table.loc[table["count"].isna() & (table["status"] != OK), "visible_duration"] = np.nan
    unused = ["status"] * bool((table["status"] == OK).all()) + ["bin_start", "bin_end"] * (not bin_seconds)
    unused += ["confirmed"] * ("confirmed" not in result.events)
    if by == "person":
        table = table.astype({"face": "Int64"})[
            ["person", "path", "face", "label", "recordings", *figures, "status"]
        ]
        return table.drop(columns=unused + ["path", "face"] * bool(table["path"].isna().all()))
    table = table[["path", "face", "label", *figures, "person", "status"]]
    return table.drop(columns=unused + ["person"] * bool(table["person"].isna().all()))


def check_grouping(by: str, bin_seconds: float | None) -> By:
    """What can be refused before a scan has run."""
    if by not in get_args(By):
        raise MienError(f"A summary is by recording or by person, not by {by!r}.")
    if bin_seconds is not None and not 0 < bin_seconds < math.inf:
        raise MienError(f"The bins are {bin_seconds} s long. Give a positive number of seconds.")
    return cast(By, by)


def _check_size(result: ScanResult, bin_seconds: float) -> None:
    seconds = np.nansum([one.duration * len(one.faces) for one in result.recordings])
    if seconds * len(result.actions) > MAX_ROWS * bin_seconds:
        raise MienError(f"Bins of {bin_seconds:g} s would make over {MAX_ROWS:,} rows. Give longer bins.")


def _observations(result: ScanResult) -> Iterator[_Observed]:
    for recording, events in result.by_recording():
        events = events.sort_values("start").reindex(columns=[*EVENT_COLUMNS, "action", "confirmed"])
        faces, labels, hidden = (events[name].to_numpy(object) for name in ("face", "label", "action"))
        times, confirmed = events[["start", "end"]].to_numpy(float), events["confirmed"].to_numpy(float)
        whole = spans.as_spans([] if recording.is_unread else [(0, recording.duration)]).round(3)
        for face, action in product(recording.faces, result.actions):
            unseen = (faces == face) & (labels == MISSING) & (pd.isna(hidden) | (hidden == action))
            own, visible = (faces == face) & (labels == action), spans.difference(whole, times[unseen])
            yield _Observed(recording, face, action, times[own], confirmed[own], visible)


def _names(group: Sequence[_Observed], by: str) -> tuple[Any, ...]:
    first = group[0]
    place = (None, None) if by == "person" and first.person else (first.recording.given, first.face)
    read = {one.recording.path for one in group if not one.recording.is_unread}
    status = next((one.recording.status for one in group if one.recording.status != OK), OK)
    return *place, first.label, first.person, len(read), status


def _edges(group: Sequence[_Observed], bin_seconds: float | None) -> Floats:
    """The borders of a group's bins. The last bin ends with its longest recording."""
    end = np.fmax.reduce([one.recording.duration for one in group])
    inner = np.arange(bin_seconds, end - ROUNDING, bin_seconds) if bin_seconds and end > 0 else np.zeros(0)
    return np.concatenate([[0], np.round(inner, 9), [end]])


def _figures(groups: Sequence[Sequence[_Observed]], edges: Sequence[Floats]) -> pd.DataFrame:
    """A row for each bin of each group."""
    bins = np.concatenate([np.zeros((0, 2)), *(np.column_stack([own[:-1], own[1:]]) for own in edges)])
    seconds, found, first = np.zeros((3, len(bins))), [np.zeros((0, 4))], 0
    for group, own in zip(groups, edges, strict=True):
        for one in group:
            times = one.events, one.visible, spans.intersection(one.events, one.visible)
            seconds[:, first : first + len(own) - 1] += [np.diff(_before(time, own)) for time in times]
            rows = first + np.searchsorted(own[1:-1], one.events[:, 0], side="right")
            found.append(np.column_stack([rows, np.diff(one.events), one.intervals(), one.confirmed]))
        first += len(own) - 1
    events = pd.DataFrame(np.concatenate(found), columns=["row", "duration", "interval", "confirmed"])
    grouped, (total, visible, acting) = events.astype({"row": int}).groupby("row"), seconds
    table = pd.DataFrame(bins, columns=["bin_start", "bin_end"])
    counts = grouped["confirmed"].agg(["size", "sum"]).reindex(table.index, fill_value=0).astype(int)
    seen, is_known = (
        np.where(visible > ROUNDING, visible, np.nan),
        (visible > ROUNDING) | (counts["size"] > 0),
    )
    known = counts if is_known.all() else counts.astype("Int64").where(is_known)
    return table.assign(
        count=known["size"],
        total_duration=np.where(is_known, total, np.nan),
        mean_duration=grouped["duration"].mean(),
        visible_duration=visible,
        rate_per_minute=60 * counts["size"] / seen,
        share_of_visible=acting / seen,
        median_duration=grouped["duration"].median(),
        median_interval=grouped["interval"].median(),
        confirmed=known["sum"],
    )


def _before(time: Floats, moments: Floats) -> Floats:
    """How many seconds of some spans lie before each moment."""
    if not len(time := spans.union(time)):
        return np.zeros(len(moments))
    return np.asarray(np.interp(moments, time.ravel(), np.append(0, np.diff(time).cumsum().repeat(2))[:-1]))
