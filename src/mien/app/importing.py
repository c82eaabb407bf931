"""Bring in a coding, or a scan's output. Only what a person decided becomes a mark."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Unpack

from mien.annotations.boris.read import OWN_PROJECT
from mien.annotations.manifest import column_name
from mien.annotations.marks import exists, fold
from mien.app.contents import Contents, person_key
from mien.app.edits import completed, own_actions, require_one_kind, setting
from mien.app.history import Edit
from mien.app.rows import Json, Row, read_rows
from mien.app.study import Study
from mien.errors import MienError
from mien.examples.corrections import standing
from mien.inputs import ReadOptions
from mien.labels import MISSING, RESERVED
from mien.support.cells import parse_number
from mien.support.tables import read_bytes

# The columns with which mien says how it came by an event.
_OF_A_SCAN = ("confidence", "review", "confirmed", "status")
_OWN_FILE = re.compile(rf'ANNOTATOR="mien"|"project_name": ?"{OWN_PROJECT}"'.encode())


class Coding(NamedTuple):
    """A person's ``marks``, the events that mien ``found``, and the recordings that are ``absent``.

    ``is_own`` is true of an ELAN or BORIS file that mien wrote, where nothing says what a person has checked.
    """

    name: str
    marks: list[Row]
    found: list[Row]
    absent: list[str]
    is_own: bool


def read_coding(contents: Contents, path: Path, name: str, **options: Unpack[ReadOptions]) -> Coding:
    """``name`` is what to call the file, which may be a copy."""
    try:
        rows, _ = read_rows(path, contents.folder, **options)
    except MienError as error:
        raise MienError(str(error).replace(str(path), name)) from None
    places = _places(contents, {row.path for row in rows})
    absent = sorted({PurePosixPath(row.path).name for row in rows if row.path not in places})
    rows = [
        replace(row, path=places[row.path], label=contents.spelling(row.label))
        for row in rows
        if row.path in places
    ]
    # A scan's (missing) time is found again by the next.
    is_scan = any(map(_is_found, rows))
    decided = [row for row in rows if not _is_found(row) and not (is_scan and row.label == MISSING)]
    marks = {row.as_mark(contents.folder): _plain(row) for row in decided}
    kept = [marks[mark] for mark in standing(list(marks))]
    return Coding(name, kept, [*filter(_is_found, rows)], absent, bool(_OWN_FILE.search(read_bytes(path))))


def _places(contents: Contents, links: set[str]) -> dict[str, str]:
    """The recording that each link means. One that leads nowhere means the name that ends most like it."""
    places = {link: link for link in links if link in contents.rows_of or exists(contents.path(link))}
    ends = defaultdict(list)
    for name in contents.rows_of:
        for end in _ends(name):
            ends[end].append(name)
    claims = defaultdict(list)
    for link in links - places.keys():
        if (end := next((end for end in _ends(link) if end in ends), ())) and len(ends[end]) == 1:
            claims[ends[end][0]].append((len(end), link))
    for name, own in claims.items():
        # Two links are two recordings, so only a better claim than any other stands.
        (best, link), (second, _), *_ = [*sorted(own, reverse=True), (0, "")]
        if best > second and name not in places:
            places[link] = name
    return places


def _ends(link: str) -> list[tuple[str, ...]]:
    """The longest first."""
    parts = PurePosixPath(link).parts
    return [parts[first:] for first in range(len(parts))]


def _cells(row: Row) -> dict[str, str]:
    return {column_name(name): fold(cell) for name, cell in row.notes}


def _is_found(row: Row) -> bool:
    cells = _cells(row)
    is_decided = row.label in RESERVED or "review" in cells or cells.get("confirmed") == "true"
    is_miens = _confidence(row) is not None or cells.get("confirmed") == "false"
    return is_miens and not is_decided and None not in (row.start, row.end)


def _confidence(row: Row) -> float | None:
    with suppress(ValueError):
        return parse_number(_cells(row).get("confidence", ""))
    return None


def _plain(row: Row) -> Row:
    return replace(row, notes=tuple(note for note in row.notes if column_name(note[0]) not in _OF_A_SCAN))


def bring_in(
    contents: Contents, coding: Coding, labels: Sequence[str] | None = None, is_scan: bool = False
) -> Edit:
    """Add a coding's marks, or only those with these labels. With ``is_scan``, its events are all mien's."""
    marks, found = ([row for row in own if labels is None or row.label in labels] for own in coding[1:3])
    if is_scan:
        found += [row for row in marks if row.label not in RESERVED and None not in (row.start, row.end)]
        marks = [row for row in marks if row.label in RESERVED - {MISSING}]
    if not marks and not found:
        gone = (
            f" Its recordings, such as {coding.absent[0]}, are not in this folder." if coding.absent else ""
        )
        raise MienError(f"{coding.name}: has nothing to bring in.{gone}")
    require_one_kind(contents, marks)
    values: Json = {person_key(row.path, _face(row)): row.person for row in found if row.person}
    values |= own_actions(contents, sorted({row.label for row in marks} - RESERVED))
    if found:
        events = [
            {"path": row.path, "face": _face(row), "label": row.label, "start": row.start, "end": row.end}
            | {"confidence": _confidence(row)}
            for row in found
        ]
        paths = {row.path for row in found}
        kept = [event for name, own in contents.scanned.items() if name not in paths for event in own]
        values["scan"] = {"name": coding.name, "events": kept + events}
    return Edit(
        f"Bring in {coding.name}",
        [(None, completed(contents, row)) for row in marks],
        setting(contents, values),
    )


def _face(row: Row) -> int:
    return row.face if isinstance(row.face, int) else 1


def open_coding(study: Study, path: Path) -> None:
    """Bring a file in, unless it has been as it is now: what was corrected since must not come back."""
    try:
        coding = read_coding(study.contents, path, path.name)
    except MienError as error:
        raise MienError(
            f"{error}\nTo choose how it is read, open its folder and bring it in there."
        ) from None
    identity = hashlib.sha256(read_bytes(path)).hexdigest()
    study.commit(identity, partial(bring_in, coding=coding, is_scan=coding.is_own))
