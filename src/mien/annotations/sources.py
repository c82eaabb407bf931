"""Read marks from whatever the user gives: folders, manifests, ELAN, BORIS or pandas."""

import logging
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from mien.annotations.boris.export import read_export
from mien.annotations.folders import entries, find_clips, is_one_clip, read_action_folders
from mien.annotations.manifest import is_coding_table, is_manifest, read_frame, read_manifest
from mien.annotations.marks import (
    LabelFrom,
    Mark,
    ParseContext,
    absolute,
    exists,
    is_missing,
    is_reserved,
    merge_spellings,
    raise_problems,
    with_action,
)
from mien.errors import MienError
from mien.media.files import is_media_file
from mien.support.files import PathLike

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger(__name__)

type OneSource = PathLike | Mark | pd.DataFrame
type Source = OneSource | Sequence[OneSource]
_PROJECT_SUFFIXES = (".eaf", ".boris", ".boris.gz")


def read_marks(
    source: Source,
    tiers: Sequence[str] = (),
    label_from: LabelFrom | None = None,
    need_labels: bool = True,
    need_files: bool = True,
    media: str | None = None,
) -> list[Mark]:
    """Read a coding, a set of examples, or a list of those. Raises one MienError that lists every wrong row.

    ``need_labels`` and ``need_files`` say whether a row with no label, or whose clip does not exist, is
    wrong. A recording that is only ever marked ``(missing)`` is left out, so it need not exist.
    `mien.inputs.InputReader` describes the other options.
    """
    reading = _reading(tiers, label_from, media, need_labels)
    sources = _listed(source)
    marks = [
        mark if isinstance(one, Mark) else replace(with_action(mark), file_number=number)
        for number, one in enumerate(sources)
        for mark in _read_or_note(one, reading)
    ]
    if need_files:
        used = {mark.path for mark in marks if not is_missing(mark.label)}
        marks = [mark for mark in marks if mark.path in used]
    found = cache(exists)
    for mark in marks:
        if need_labels and mark.label is None:
            reading.problems.append(f"{mark.origin}: the label is empty. Name the action, or remove the row.")
        if need_files and not is_missing(mark.label) and not found(mark.path):
            reading.problems.append(_not_found(mark))
    raise_problems(_in_line_order(reading.problems))
    if need_files and not marks:
        names = ", ".join(str(one) for one in sources if isinstance(one, str | os.PathLike))
        raise MienError(f"{names or 'The table'}: lists no clips. Add a row for each example.")
    return merge_spellings(marks)


def read_inputs(
    inputs: Source, tiers: Sequence[str] = (), label_from: LabelFrom | None = None, media: str | None = None
) -> list[Mark]:
    """Read what to predict or scan, in order: clips, folders of clips, and anything `read_marks` takes.

    Action labels are dropped and reserved ones kept. A clip that does not exist is still a mark, so that it
    can fail alone.
    """
    reading = _reading(tiers, label_from, media, need_labels=False)
    marks = [with_action(mark) for one in _listed(inputs) for mark in _read_input(one, reading)]
    raise_problems(reading.problems)
    if not marks:
        raise MienError("The input lists no clips. Give a clip, a folder of clips, or a manifest with rows.")
    return merge_spellings([mark if is_reserved(mark.label) else replace(mark, label=None) for mark in marks])


def _reading(
    tiers: Sequence[str], label_from: LabelFrom | None, media: str | None, need_labels: bool
) -> ParseContext:
    if label_from not in (None, *get_args(LabelFrom)):
        raise MienError(f"Labels cannot come from {label_from!r}. Choose tier, value or both.")
    return ParseContext(
        [], (tiers,) if isinstance(tiers, str) else tuple(tiers), label_from, media, need_labels
    )


def _listed(source: Source) -> list[OneSource]:
    if not hasattr(source, "columns"):
        source = getattr(source, "events", source)  # A whole scan stands for its events.
    if isinstance(source, str) or hasattr(source, "columns") or not isinstance(source, Iterable):
        return [source]  # type: ignore[list-item]
    return list(source)  # type: ignore[arg-type]


def _read_or_note(source: OneSource, reading: ParseContext) -> list[Mark]:
    try:
        if isinstance(source, Mark):
            return [source]
        if isinstance(source, str | os.PathLike):
            return _read_path(Path(source), reading)
        if not hasattr(source, "columns"):
            raise MienError(
                f"Cannot read clips from a {type(source).__name__}. Give a path or a pandas table."
            )
        return read_frame(source, reading)
    except MienError as error:
        reading.problems.append(str(error))
        return []


def _read_path(path: Path, reading: ParseContext) -> list[Mark]:
    name = path.name.lower()
    if not exists(path):
        raise MienError(f"{path}: no such file or folder. Check the path.")
    if path.is_dir():
        if codings := codings_in(path):
            logger.info("%s: reading %s.", path, ", ".join(coding.name for coding in codings))
            return [mark for coding in codings for mark in _read_or_note(coding, reading)]
        return read_action_folders(path, reading)
    if name.endswith(".eaf"):
        from mien.annotations.elan.read import read_elan

        return read_elan(path, reading)
    if name.endswith(_PROJECT_SUFFIXES):
        from mien.annotations.boris.read import read_boris

        return read_boris(path, reading)
    if is_media_file(path) or path.suffix.lower() in (".xls", ".ods", ".numbers", ".mien"):
        raise MienError(f"{path}: is not a coding. Give a folder, or a .csv, .xlsx, .eaf or .boris file.")
    for read in (read_manifest, read_export):
        if (marks := read(path, reading)) is not None:
            return marks
    raise MienError(
        f"{path}: has no column named path. A manifest begins with a row such as path,label. "
        "For ELAN, give the .eaf file and not its text export. "
        "For BORIS, give the .boris project or its aggregated events, and not its tabular events."
    )


def codings_in(folder: Path) -> list[Path]:
    """The ELAN files that a folder holds, or else its only project or manifest, or else its exports."""
    files = [entry for entry in entries(folder) if entry.is_file()]
    if elan := [file for file in files if file.suffix.lower() == ".eaf"]:
        return elan
    if len(files) < len(entries(folder)):
        return []
    codings = [file for file in files if _is_project(file) or is_manifest(file)]
    if len(codings) > 1:
        raise MienError(f"{folder}: holds {', '.join(file.name for file in codings)}. Give the one to read.")
    return codings or list(filter(is_coding_table, files))


def _is_project(path: Path) -> bool:
    return path.name.lower().endswith(_PROJECT_SUFFIXES)


def _read_input(source: OneSource, reading: ParseContext) -> list[Mark]:
    if not isinstance(source, str | os.PathLike):
        return _read_or_note(source, reading)
    path, given = Path(source), os.fspath(source)
    try:
        if exists(path) and path.is_dir():
            if given and not is_one_clip(path) and (clips := list(find_clips(path))):
                return [Mark(absolute(clip), str(clip), origin=str(clip)) for clip in clips]
        elif exists(path) and (path.suffix.lower() == ".txt" or _is_project(path) or is_coding_table(path)):
            return _read_or_note(path, reading)
    except MienError as error:
        logger.debug("%s", error)  # As a clip, it fails alone and with the same cause.
    return [Mark(absolute(path), given, origin=given)]


def _not_found(mark: Mark) -> str:
    # The rows of one ELAN file or BORIS observation share a recording, and so share a message.
    origin = re.sub(r", (tier|event) .*", "", mark.origin or mark.given, flags=re.DOTALL)
    if "://" in mark.given and not mark.given.startswith("file:"):
        return f"{origin}: {mark.given!r} is a URL, and only local files are read. Download it first."
    return f"{origin}: {mark.given!r} does not exist (looked for {mark.path}). Correct the path."


def _in_line_order(problems: list[str]) -> list[str]:
    def place(problem: str) -> tuple[str, int]:
        match = re.match(r"(.*?), (?:line|row) (\d+):", problem)
        return (match[1], int(match[2])) if match else ("", 0)

    return sorted(problems, key=place)
