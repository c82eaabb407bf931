"""Pair the events of two codings one to one, and score the pairing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from mien.annotations.marks import Mark
from mien.errors import MienError
from mien.labels import RESERVED
from mien.support.arrays import Floats, Ints

ALL = "(all)"
_ROUNDING = 1e-9
_COST_STEPS = 10_000

Events = pd.DataFrame | Sequence[Mark]


@dataclass(frozen=True)
class Matching:
    """Each hit's position among the true and the found events, and each action's counts and scores."""

    pairs: Ints
    scores: pd.DataFrame


def match_events(truth: Events, found: Events, min_overlap: float | Mapping[str, float] = 0.5) -> Matching:
    """Pair as many events as possible that have an intersection over union of ``min_overlap`` or more.

    Each side is marks, or a table with ``path,label,start,end``. A pair shares its path and label, and its
    ``face`` where every event of that path, on both sides, has one. Reserved labels are ignored.
    The overlap may be given for each label.
    """
    if not (isinstance(min_overlap, Mapping) or 0 < min_overlap <= 1):
        raise MienError(f"The overlap must be above 0 and at most 1, not {min_overlap}.")
    both = pd.concat([_table(truth).assign(side=0), _table(found).assign(side=1)])
    both = both[~both["label"].isin(RESERVED)].reset_index(names="position")
    faceless = both["path"].isin(both.loc[both["face"].isna(), "path"])
    both["face"] = both["face"].astype(object).mask(faceless, 0)
    pairs = [np.empty((0, 2), dtype=np.int64)]
    counts = {label: np.zeros(3, dtype=np.int64) for label in sorted(set(both["label"]))}
    for _, group in both.groupby(["path", "face", "label"], sort=False):
        sides = [group[group["side"] == side] for side in (0, 1)]
        first, second = (side[["start", "end"]].to_numpy(dtype=float) for side in sides)
        label = group["label"].iloc[0]
        hits = _pair_by_overlap(
            first, second, min_overlap[label] if isinstance(min_overlap, Mapping) else min_overlap
        )
        pairs.append(np.column_stack([sides[side]["position"].to_numpy()[hits[:, side]] for side in (0, 1)]))
        counts[label] += (len(first), len(second), len(hits))
    counts[ALL] = sum(counts.values(), np.zeros(3, dtype=np.int64))
    rows = [(label, *count, *precision_recall_f1(*count)) for label, count in counts.items()]
    columns = ["label", "truth", "found", "hits", "precision", "recall", "f1"]
    return Matching(np.concatenate(pairs), pd.DataFrame(rows, columns=columns))


def precision_recall_f1(truth: Floats, found: Floats, hits: Floats) -> tuple[Floats, Floats, Floats]:
    """Each is NaN where it would divide by zero."""
    return ratio(hits, found), ratio(hits, truth), ratio(2 * hits, truth + found)


def ratio(part: Floats | float, whole: Floats | float) -> Floats:
    """NaN where it would divide by zero."""
    return np.divide(part, np.where(whole > _ROUNDING, whole, np.nan))


def _pair_by_overlap(first: Floats, second: Floats, min_overlap: float) -> Ints:
    """Rows of ``(position in first, position in second)`` for spans that overlap enough."""
    rows, columns = _nearby(first[:, 0], second[:, 0], (first[:, 1] - first[:, 0]) / min_overlap)
    ends = np.stack([first[rows], second[columns]])
    shared = ends[..., 1].min(axis=0) - ends[..., 0].max(axis=0)
    extent = ends[..., 1].max(axis=0) - ends[..., 0].min(axis=0)
    overlap = np.divide(shared, extent, out=np.ones_like(shared), where=extent > 0)
    enough = overlap >= min_overlap - _ROUNDING
    return _assign(rows[enough], columns[enough], 1 - overlap[enough])


def pair_by_onset(first: Floats, second: Floats, tolerance: float) -> Ints:
    """Rows of ``(position in first, position in second)`` for spans that start within ``tolerance``."""
    rows, columns = _nearby(first[:, 0], second[:, 0], tolerance)
    return _assign(rows, columns, np.abs(first[rows, 0] - second[columns, 0]) / (tolerance + _ROUNDING))


def count_pairs(first: Floats, second: Floats, tolerance: float) -> int:
    """How many pairs `pair_by_onset` would make of these sorted onsets, found much faster."""
    low = np.searchsorted(second, first - tolerance - _ROUNDING)
    high = np.searchsorted(second, first + tolerance + _ROUNDING, side="right")
    pairs = free = 0
    # Giving each onset the earliest free partner leaves the most for the rest.
    for earliest, beyond in zip(low[low < high].tolist(), high[low < high].tolist(), strict=True):
        if (free := max(free, earliest)) < beyond:
            pairs, free = pairs + 1, free + 1
    return pairs


def _table(events: Events) -> pd.DataFrame:
    columns = ["path", "face", "label", "start", "end"]
    if not isinstance(events, pd.DataFrame):
        events = pd.DataFrame([[getattr(mark, name) for name in columns] for mark in events], columns=columns)
    table = events.reindex(columns=columns).reset_index(drop=True).astype(object)
    if table.loc[~table["label"].isin(RESERVED), ["label", "start", "end"]].isna().to_numpy().any():
        raise MienError("Events can only be matched if each has a label, a start and an end.")
    return table.assign(path=table["path"].map(str))


def _nearby(times: Floats, others: Floats, reach: Floats | float) -> tuple[Ints, Ints]:
    """Every pair of positions whose times are within reach of each other."""
    order = np.argsort(others, kind="stable")
    low = np.searchsorted(others[order], times - reach - _ROUNDING)
    counts = np.searchsorted(others[order], times + reach + _ROUNDING, side="right") - low
    rows = np.repeat(np.arange(len(times)), counts)
    return rows, order[np.arange(len(rows)) - (np.cumsum(counts) - counts - low)[rows]]


def _assign(rows: Ints, columns: Ints, costs: Floats) -> Ints:
    """Among candidate pairs with costs from 0 to 1, the cheapest of the largest one-to-one sets."""
    if not len(rows):
        return np.empty((0, 2), dtype=np.int64)
    height, width = rows.max() + 1, columns.max() + 1
    # Each row may also take a column of its own, at a price above any set of real pairs. Whole numbers keep
    # the solver's ties exact.
    spare = np.arange(height)
    weights = np.r_[1 + np.round(costs * _COST_STEPS), np.full(height, (_COST_STEPS + 2.0) * height)]
    graph = csr_matrix((weights, (np.r_[rows, spare], np.r_[columns, width + spare])))
    pairs = np.column_stack(min_weight_full_bipartite_matching(graph))
    is_real = pairs[:, 1] < width
    return np.asarray(pairs[is_real])
