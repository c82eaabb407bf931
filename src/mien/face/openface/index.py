"""One pass over an OpenFace table notes where each face's rows lie, so that a span reads only its own."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from mien.errors import MienError
from mien.face.openface.clock import frame_times, frames_from_times
from mien.face.openface.columns import MEASURES, Columns, find_columns
from mien.face.openface.linking import link_faces
from mien.support.arrays import Floats, Ints
from mien.support.number_tables import Block
from mien.support.tables import reading

_HEAD_WIDTH_MM = 150.0
_LARGEST_VALUE = 1e9
_SUMMARY = np.dtype(
    [
        ("frame", "f8"),
        ("tracker", "f8"),
        ("time", "f8"),
        ("tracked", "?"),
        ("visible", "?"),
        ("place", "f8", 3),
        ("sum", "f8"),
    ]
)


@dataclass(frozen=True)
class Index:
    """A table's frames and faces.

    ``rows`` is faces × frames: the row that holds each face, or -1 where it is not visible. ``block_ends``
    counts the rows up to the end of each block. ``axis`` is the x about which the faces are mirrored.
    """

    columns: Columns
    times: Floats
    period: float
    rows: Ints
    axis: float
    blocks: list[Block]
    block_ends: Ints
    last_block: Floats

    def values(self, rows: Ints) -> Floats:
        """The usable columns at some rows."""
        values = np.empty((len(rows), self.last_block.shape[1]), dtype=np.float32)
        blocks = np.searchsorted(self.block_ends, rows, side="right")
        for block in np.unique(blocks):
            last = block == len(self.blocks) - 1
            parsed = self.last_block if last else self.columns.table.read(self.blocks[block])
            if len(parsed) != np.diff(self.block_ends, prepend=0)[block]:
                raise MienError(f"{self.columns.table.path}: changed while it was read. Let OpenFace finish.")
            with np.errstate(over="ignore"):
                values[blocks == block] = parsed[rows[blocks == block] - self.block_ends[block]]
        return values


def load_index(path: Path, fps: float | None) -> Index:
    """The index of a table, kept for as long as the file is unchanged."""
    if fps is not None and not 0 < fps < np.inf:
        raise MienError(f"{path}: the frames a second must be a positive number, not {fps}.")
    with reading(path):
        status = path.stat()
    return _build(path, fps, (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns))


@lru_cache(maxsize=4)
def _build(path: Path, fps: float | None, _version: tuple[int, ...]) -> Index:
    columns = find_columns(path)
    blocks, parts = [], [np.empty(0, _SUMMARY)]
    for block, values in columns.table.blocks():
        blocks.append(block)
        parts.append(_summarise(columns, values))
    summary = np.concatenate(parts)
    summary["frame"] = _frame_numbers(summary)
    if columns.has_points and not columns.groups.keys() & {"face_id", "face"}:
        summary["tracker"] = _order_in_frame(summary)
    rows = _distinct_rows(path, summary)
    times, frames, period = frame_times(path, summary["frame"][rows], summary["time"][rows], fps)
    visible = summary["visible"][rows]
    if not visible.any() and np.sum(summary["tracked"]) > 1:
        raise MienError(f"{path}: every row with a face lacks a value. Check for an empty column.")
    rows, frames = rows[visible], frames[visible]
    places = summary["place"][rows]
    faces = link_faces(path, frames, summary["tracker"][rows], places)
    grid = np.full((faces.max(initial=0) + 1, len(times)), -1, dtype=np.int32)
    grid[faces, frames] = rows
    axis = float(places[:, 0].min() + places[:, 0].max()) / 2 if len(rows) else 0.0
    block_ends = np.cumsum([len(part) for part in parts[1:]])
    return Index(columns, times, period, grid, axis, blocks, block_ends, values)


def _summarise(columns: Columns, values: Floats) -> np.ndarray:
    values = np.where(np.abs(values) < np.finfo(np.float32).max, values, np.nan)

    def column(name: str, default: Floats | float) -> Floats | float:
        return columns.get(values, name)[:, 0] if name in columns.groups else default

    summary = np.zeros(len(values), _SUMMARY)
    summary["frame"], summary["time"] = column("frame", np.nan), column("timestamp", np.nan)
    summary["tracker"] = np.nan_to_num(column("face_id", column("face", 0.0)))
    measures = np.hstack([columns.get(values, group) for group in MEASURES])
    summary["sum"] = np.nansum(measures, axis=1)
    summary["place"] = _places(columns, values, summary["tracker"])
    summary["tracked"] = np.nan_to_num(measures).any(axis=1) & (column("success", 1.0) != 0)
    whole = np.all(np.abs(measures) < _LARGEST_VALUE, axis=1) & (summary["place"][:, 2] > 0)
    summary["visible"] = whole & (column("success", 1.0) > 0)
    return summary


def _places(columns: Columns, values: Floats, trackers: Floats) -> Floats:
    """Each row's x, y and face width, from the best evidence that the table has."""
    if columns.has_points:
        x, y = np.moveaxis(columns.points(values), 2, 0)
        return np.column_stack([x.mean(axis=1), y.mean(axis=1), np.ptp(x, axis=1)])
    if "place" in columns.groups:
        return np.column_stack(
            [np.nan_to_num(columns.get(values, "place")), np.full(len(values), _HEAD_WIDTH_MM)]
        )
    return np.column_stack([trackers, np.zeros(len(values)), np.ones(len(values))])


def _frame_numbers(summary: np.ndarray) -> Floats:
    stamped = np.isfinite(summary["time"])
    frames: Floats = summary["frame"].copy()
    if np.isfinite(frames).any():
        return frames
    if len(np.unique(summary["time"][stamped])) > 1:
        frames[stamped] = frames_from_times(summary["time"][stamped])
        return frames
    # A still has a row for each face, so a new picture begins where the face number stops rising.
    return np.cumsum(np.diff(summary["tracker"], prepend=np.inf) <= 0, dtype=np.float64)


def _order_in_frame(summary: np.ndarray) -> Ints:
    """py-feat numbers no faces, but writes those of a frame one after another. A repeated row is no other."""
    seen = np.cumsum(np.diff(summary["sum"], prepend=np.nan) != 0)
    opens_frame = np.diff(summary["frame"], prepend=np.nan) != 0
    return np.asarray(seen - np.maximum.accumulate(seen * opens_frame))


def _distinct_rows(path: Path, summary: np.ndarray) -> Ints:
    """The rows that belong to a frame, in order of frame, with exact repeats dropped."""
    rows = np.lexsort((summary["tracker"], summary["frame"]))
    has_frame = np.isfinite(summary["frame"])
    rows = rows[has_frame[rows]]
    if not len(rows):
        raise MienError(f"{path}: has no rows of measurements. Run OpenFace on the recording again.")
    same = {name: np.diff(summary[name][rows]) == 0 for name in ("frame", "tracker", "sum")}
    repeated = same["frame"] & same["tracker"]
    if len(clashes := np.flatnonzero(repeated & ~same["sum"])):
        raise MienError(
            f"{path}: frame {summary['frame'][rows[clashes[0]]]:g} has two rows for one face. "
            "Keep one recording to a table, with all its columns and in its own order."
        )
    return np.asarray(rows[np.r_[True, ~repeated]])
