"""Marks from a manifest: a table with path, and any of label, person, start, end and face."""

import logging
import re
import unicodedata
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from mien.annotations.marks import Mark, ParseContext, absolute, exists, fold, is_missing, parse_face
from mien.errors import MienError
from mien.labels import NONE
from mien.support.cells import decimal_mark, parse_time
from mien.support.tables import IsHeader, Table, find_header, read_table

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger(__name__)

SUFFIXES = frozenset({".csv", ".tsv", ".txt", ".xlsx"})
COLUMNS = ("path", "label", "person", "start", "end", "face")
# Read only on (missing) rows, since many manifests use these names for something else.
_DETAIL_COLUMNS = ("action", "status")
MAX_SECONDS = 1e7
_NO_VALUE = frozenset({"", "na", "n/a", "nan", "null", "none", "-"})
_SECONDS = re.compile(r"(?<=\w)([ _]*[(\[](s|secs?|seconds)[)\]]|[ _](s|secs?|seconds))$")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")
_NEAR_MISSES = {
    "start": re.compile(r"(start|begin|onset)([ _(]+(time|ms|frame)\)?)?"),
    "end": re.compile(r"(end|stop|offset)([ _(]+(time|ms|frame)\)?)?"),
    "person": re.compile(r"(person|subject|participant)([ _]id)?"),
}


def is_manifest(path: Path) -> bool:
    """Whether a file is a table with a ``path`` column. Any workbook counts, as it can be no clip."""
    return _has_header(path, _is_header)


def is_coding_table(path: Path) -> bool:
    """Whether a table holds marks and not a face's landmarks: a manifest, or what BORIS or ELAN exports."""
    return _has_header(path, lambda names: _is_header(names) or _is_exported(names))


def is_aggregated(names: list[str]) -> bool:
    """Whether this is the header of the aggregated events that BORIS exports."""
    return {"behavior", "start", "stop"} <= set(map(column_name, names))


def read_manifest(path: Path, reading: ParseContext) -> list[Mark] | None:
    """The marks of a manifest, or None if the file is not one. Its paths are relative to its folder."""
    # A title may hold the word "path" too, so a row that also names other columns comes first.
    if (table := read_table(path, _is_full_header) or read_table(path, _is_header)) is None:
        return None
    folder = absolute(path).parent
    return _marks(table, str(path), "line", [folder, path.resolve().parent], reading)


def read_frame(frame: pd.DataFrame, reading: ParseContext) -> list[Mark]:
    """The marks of a pandas table. Its paths are relative to the working folder."""
    names = [str(name) for name in frame.columns]
    if not _is_header(names):
        raise MienError("The table has no column named path. Give it the columns path and label.")
    cells = frame.astype(object).where(frame.notna(), "").to_numpy().tolist()
    rows = [(number, [str(cell) for cell in row]) for number, row in enumerate(cells, start=1)]
    return _marks(Table(names, rows), "The table", "row", [Path.cwd()], reading)


def column_name(name: str) -> str:
    """A header in lower case, without a unit of seconds."""
    return _SECONDS.sub("", fold(unicodedata.normalize("NFKC", name)))


def _has_header(path: Path, is_header: IsHeader) -> bool:
    suffix = path.suffix.lower()
    return suffix == ".xlsx" or (suffix in SUFFIXES and find_header(path, is_header) is not None)


def _is_exported(names: list[str]) -> bool:
    """BORIS's aggregated or tabular events, or ELAN's text with its "Begin Time - ss.msec"."""
    columns = set(map(column_name, names))
    is_elans = any(column.startswith("begin time - ") for column in columns)
    return is_elans or is_aggregated(names) or {"behavior", "time", "subject"} <= columns


def _is_header(names: list[str]) -> bool:
    return "path" in map(column_name, names)


def _is_full_header(names: list[str]) -> bool:
    return _is_header(names) and len(set(map(column_name, names)).intersection(COLUMNS)) > 1


def _marks(table: Table, source: str, unit: str, folders: list[Path], reading: ParseContext) -> list[Mark]:
    positions = _positions(table, source, reading.need_labels)
    rows = [
        (line, cells, {name: cells[at] if at < len(cells) else "" for name, at in positions.items()})
        for line, cells in table.rows
    ]
    decimal = decimal_mark(
        (row.get(name, "") for *_, row in rows for name in ("start", "end")), table.separator
    )
    locate = cache(partial(_locate, folders))
    width = max(position for position, name in enumerate(table.names) if name) + 1
    # R writes NA for an empty cell, but an action may have that name too.
    blanks = _NO_VALUE - {fold(row.get("label", "")) for *_, row in rows} | {""}
    marks = []
    for line, cells, row in rows:
        origin = f"{source}, {unit} {line}"
        action, status = (row.pop(name, "") for name in _DETAIL_COLUMNS)
        if _is_aside(row, cells) and not exists(locate(row["path"] or "\0")):
            logger.info("%s: names no clip, so it is skipped.", origin)
            continue
        try:
            if any(cell.strip() for cell in cells[len(table.names) :]) or _spills(cells[width:]):
                raise ValueError(
                    "has more cells than the header; put quotes around a cell that holds a comma"
                )
            mark = _mark(row, locate(row["path"]), origin, decimal)
            marks.append(
                _narrowed(mark, None if fold(action) in blanks else action, fold(status) not in _NO_VALUE)
            )
        except ValueError as error:
            reading.problems.append(f"{origin}: {error}.")
    return marks


def _positions(table: Table, source: str, need_labels: bool) -> dict[str, int]:
    names = [column_name(name) for name in table.names]
    if repeated := [name for name in COLUMNS if names.count(name) > 1]:
        raise MienError(f"{source}: has two columns named {repeated[0]}. Rename or remove one.")
    if need_labels and "label" not in names:
        raise MienError(f"{source}: has no column named label. Add one that names each row's action.")
    for wanted, pattern in _NEAR_MISSES.items():
        if wanted not in names and (near := next(filter(pattern.fullmatch, names), None)):
            logger.warning(
                "%s: the column %r is ignored. Name it %s if that is what it holds.", source, near, wanted
            )
    return {name: names.index(name) for name in (*COLUMNS, *_DETAIL_COLUMNS) if name in names}


def _spills(unnamed: list[str]) -> bool:
    """Whether a decimal comma has pushed digits under a header's trailing separator."""
    return bool(unnamed) and unnamed[0].strip().isdigit()


def _is_aside(row: dict[str, str], cells: list[str]) -> bool:
    """Whether a row is a comment, a repeated header, or a row of units or totals."""
    path, label = fold(row["path"]), fold(row.get("label", ""))
    first = fold(next((cell for cell in cells if cell.strip()), ""))
    if all(column_name(cell) == name for name, cell in row.items()):
        return True
    if first.startswith(("#", "```")) and fold(cells[0]) == first and not label:
        return True
    if first in ("total", "totals", "sum") and {path, label} <= {"", first}:
        return True
    return not path and not label and bool(first) and not any(map(str.isdigit, "".join(row.values())))


def _mark(row: dict[str, str], path: Path, origin: str, decimal: str | None) -> Mark:
    wrong = [] if row["path"].strip() else ["the path is empty"]
    label, person = (row[name] if row.get(name, "").strip() else None for name in ("label", "person"))
    if _CONTROL.search(label or ""):
        wrong.append(f"the label {label!r} holds a control character; type it again")
    try:
        start, end = _span(row, decimal)
    except ValueError as error:
        wrong.append(str(error))
    try:
        face = None if fold(row.get("face", "")) in _NO_VALUE else parse_face(row["face"])
    except ValueError as error:
        wrong.append(f"face {error}")
    if wrong:
        raise ValueError("; ".join(wrong))
    return Mark(path, row["path"].strip(), label, person, start, end, face, origin)


def _narrowed(mark: Mark, action: str | None, is_unread: bool) -> Mark:
    """Say which action a ``(missing)`` or ``(none)`` row is about. An unread file hides every face."""
    if not is_missing(mark.label) and fold(mark.label or "") != NONE:
        return mark
    if is_missing(mark.label) and is_unread and not action and (mark.start, mark.end) == (None, None):
        return replace(mark, face=None, person=None)
    return replace(mark, action=action and action.strip())


def _span(row: dict[str, str], decimal: str | None) -> tuple[float | None, float | None]:
    cells = {name: row[name] for name in ("start", "end") if name in row}
    if all(fold(cell) in _NO_VALUE for cell in cells.values()):
        return None, None
    times = {}
    for name, cell in cells.items():
        # Read as the recording's edge, a forgotten time would mark far more than was meant.
        if fold(cell) in _NO_VALUE:
            raise ValueError(f"it has no {name}; give both times, or neither for the whole clip")
        try:
            times[name] = parse_time(cell, decimal)
        except ValueError as error:
            raise ValueError(f"{name} {error}") from error
    if max(times.values()) > MAX_SECONDS:
        raise ValueError(f"a time is over the limit of {MAX_SECONDS:.0f}; give seconds from the start")
    if len(times) == 2 and times["end"] < times["start"]:
        raise ValueError(f"it ends at {times['end']:g} s, before its start at {times['start']:g} s")
    return times.get("start"), times.get("end")


def _locate(folders: list[Path], typed: str) -> Path:
    """The file that a cell means, however the system that saved it writes slashes and accents."""
    if "\0" in typed:
        return folders[0] / typed
    tidy = typed.strip().replace("\\", "/")
    spellings = [tidy, typed, unicodedata.normalize("NFC", tidy), unicodedata.normalize("NFD", tidy)]
    candidates = [folder / spelling for folder in folders for spelling in spellings]
    return absolute(next(filter(exists, candidates), candidates[0]))
