"""A mark as the app keeps it, and the manifest that holds them."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, Unpack

from mien.annotations import Mark, read_marks
from mien.annotations.links import relative_link
from mien.annotations.manifest import COLUMNS, MAX_SECONDS, SUFFIXES, column_name
from mien.annotations.marks import absolute, parse_face
from mien.errors import MienError
from mien.face.track import FaceChoice
from mien.inputs import ReadOptions
from mien.labels import MISSING, NONE
from mien.support.cells import guard
from mien.support.tables import Table, read_table

Json = dict[str, Any]
MAX_NAME = 200
_COLUMNS = (*COLUMNS, "action")
# An empty column's name says which edit the file was written after. Spreadsheets keep it.
_STAMP = re.compile(r"mien.edit.(\d{1,9})", re.IGNORECASE)
_NOT_TEXT = re.compile(r"[\x00\ud800-\udfff]")


@dataclass(frozen=True)
class Row:
    """``path`` is relative to the folder. ``action`` is what a ``(none)`` rejects or a ``(missing)`` hides.

    ``notes`` are the cells of the user's own columns.
    """

    path: str
    label: str
    person: str | None = None
    start: float | None = None
    end: float | None = None
    face: FaceChoice = None
    action: str | None = None
    notes: tuple[tuple[str, str], ...] = ()

    @property
    def key(self) -> tuple[object, ...]:
        return self.path, self.face, self.label, self.start, self.end, self.action

    def as_mark(self, folder: Path) -> Mark:
        action = self.action if self.label in (NONE, MISSING) else None
        cells = self.label, self.person, self.start, self.end, self.face
        return Mark(absolute(folder / self.path), self.path, *cells, origin="A mark", action=action)

    def as_json(self) -> Json:
        return vars(self) | {"notes": dict(self.notes)}

    @classmethod
    def from_json(cls, data: Json) -> Row:
        """Refuses what a manifest could not hold."""
        start, end = (None if data.get(name) is None else float(data[name]) for name in ("start", "end"))
        if not 0 <= (start or 0) <= (MAX_SECONDS if end is None else end) <= MAX_SECONDS:
            raise MienError(f"A mark cannot run from {start} to {end} s.")
        label, person, action = data["label"], data.get("person"), data.get("action")
        notes = tuple((str(name), str(cell)) for name, cell in dict(data.get("notes") or {}).items())
        if not all(isinstance(text, str) for text in (data["path"], label, person or "", action or "")):
            raise MienError("A mark's path, label and person must be text.")
        if _NOT_TEXT.search(data["path"]):
            raise MienError(f"{data['path']}: its name is not UTF-8, so no manifest can hold it. Rename it.")
        if (start is None) != (end is None) or {column_name(name) for name, _ in notes} & {*_COLUMNS}:
            raise MienError("A mark needs both a start and an end, or neither, and each cell once.")
        return cls(
            data["path"], label, person, start, end, parse_face(str(data.get("face") or "")), action, notes
        )


#: A row before and after an edit. None before is a new row, and None after a deleted one.
Change = tuple[Row | None, Row | None]
Rows = dict[tuple[object, ...], Row]


def checked_name(text: str) -> str:
    """The name of an action or a person, as a manifest will give it back."""
    name = " ".join(text.split())
    if not 0 < len(name) <= MAX_NAME or re.search(r"[\x00-\x1f\x7f\ud800-\udfff]", name):
        raise MienError(f"A name needs 1 to {MAX_NAME} ordinary characters.")
    return name


def apply(rows: Rows, changes: Iterable[Change]) -> list[Change]:
    """Make changes, and return those that changed anything.

    A row keeps the cells that its change leaves alone. One that has gone meanwhile comes back as changed.
    """
    made: list[Change] = []
    for before, after in changes:
        found = rows.pop(before.key, None) if before else None
        if before and after and found:
            names = [one.name for one in fields(Row) if getattr(before, one.name) != getattr(after, one.name)]
            after = replace(found, **{name: getattr(after, name) for name in names})
        if after and after.key in rows:
            after = None
        if after:
            rows[after.key] = after
        if found != after:
            made.append((found, after))
    return made


def read_rows(path: Path, folder: Path, **options: Unpack[ReadOptions]) -> tuple[list[Row], int]:
    """The rows of any coding, with paths from ``folder``, and the edit after which the app wrote it, or 0."""
    choices = options.get("tiers", ()), options.get("label_from")
    marks = read_marks(path, *choices, need_files=False, media=options.get("media"))
    table = (read_table(path, _is_header) if path.suffix.lower() in SUFFIXES else None) or Table([], [])
    names = [name or f"column {number}" for number, name in enumerate(table.names, start=1)]
    cells = {f"{path}, line {line}": dict(zip(names, own, strict=False)) for line, own in table.rows}
    link = cache(partial(link_to, folder=folder))
    rows = [_row(mark, link(mark.path), cells.get(mark.origin or "", {})) for mark in marks]
    return rows, max((int(stamp[1]) for name in names if (stamp := _STAMP.fullmatch(name))), default=0)


def link_to(place: Path, folder: Path) -> str:
    """A recording's name. Within the folder it follows no link, so that it is the name that is listed."""
    return (
        place.relative_to(folder).as_posix() if place.is_relative_to(folder) else relative_link(place, folder)
    )


def _is_header(names: list[str]) -> bool:
    return {"path", "label"} <= set(map(column_name, names))


def _row(mark: Mark, link: str, cells: Mapping[str, str]) -> Row:
    if (mark.start is None) != (mark.end is None):
        raise MienError(f"{mark.origin}: has only one of start and end. Add the other column.")
    filled = {name: cell for name, cell in cells.items() if cell.strip()}
    action = next((cell for name, cell in filled.items() if column_name(name) == "action"), None)
    notes = tuple(
        ("note" if _STAMP.fullmatch(name) else name, cell)
        for name, cell in filled.items()
        if column_name(name) not in _COLUMNS
    )
    action = mark.action if mark.label in (NONE, MISSING) else action
    return Row(link, str(mark.label), mark.person, mark.start, mark.end, mark.face, action, notes)


def in_order(rows: Iterable[Row]) -> list[Row]:
    """By recording and time. Of two marks of one span the later is taught, so a ``(none)`` comes first."""
    return sorted(rows, key=lambda row: (row.path, row.start or 0, row.end or math.inf, row.label != NONE))


def manifest_bytes(rows: Sequence[Row], edit: int) -> bytes:
    own = list(dict.fromkeys(name for row in rows for name, _ in row.notes))
    lines: list[list[object]] = [[*_COLUMNS, *own, f"mien edit {edit}"]]
    lines += [
        [*(getattr(row, name) for name in _COLUMNS), *map(dict(row.notes).get, own), ""] for row in rows
    ]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [guard(cell) if isinstance(cell, str) else cell for cell in line] for line in lines
    )
    return text.getvalue().encode()
