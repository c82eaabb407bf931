"""Write a scan's events in the format that the output's name asks for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from mien.annotations.boris.write import write_boris
from mien.annotations.elan.copies import match_codings
from mien.annotations.elan.write import write_elan
from mien.annotations.links import distinct_names, relative_link
from mien.annotations.marks import absolute
from mien.annotations.results import Recording, ScanResult, require_scan
from mien.errors import MienError
from mien.support.files import PathLike, check_outputs, is_stream
from mien.support.tables import write_csv

Recordings = Sequence[Recording | PathLike]


@dataclass(frozen=True)
class _ElanFile:
    """An output, and the user's coding that it copies, whose clock is ``origin`` milliseconds behind."""

    path: Path
    coding: Path | None
    origin: int


def event_outputs(
    path: PathLike | None, recordings: Recordings, add_to: PathLike | None = None
) -> list[Path]:
    """The files that `write_events` will write. Raises `MienError` if it could not.

    Several recordings give an ELAN file each: ``events.eaf`` becomes ``events-<recording>.eaf``, or
    ``events-<coding>.eaf`` for the copy of a coding.
    """
    if _suffix(path, add_to) == ".eaf":
        files = _elan_files(Path(path or ""), _paths(recordings), add_to)
        return [file.path for own in files.values() for file in own]
    return [] if path is None else [Path(path)]


def write_events(
    result: ScanResult, path: PathLike | None, add_to: PathLike | None = None, planned: Recordings = ()
) -> list[Path]:
    """Write events as CSV, ELAN or BORIS, and return the files written.

    Parameters
    ----------
    path
        Its suffix picks the format. None writes CSV to standard output.
    add_to
        An ELAN file, or a folder of them. Each that codes a scanned recording is copied, with mien's tiers.
    planned
        The recordings given to `event_outputs`, so that one that failed changes no other file's name.
    """
    require_scan(result)
    paths = _paths([*planned, *result.recordings])
    if (suffix := _suffix(path, add_to)) == ".eaf":
        return _write_elan_files(result, _elan_files(Path(path or ""), paths, add_to))
    outputs = event_outputs(path, paths)
    check_outputs(outputs, paths)
    if suffix == ".boris":
        write_boris(outputs[0], result)
    else:
        write_with_paths(result.events, path, result.recordings)
    return outputs


def write_with_paths(
    table: pd.DataFrame | Iterator[pd.DataFrame], path: PathLike | None, recordings: Sequence[Recording] = ()
) -> None:
    """As `write_csv`, with any paths right from the table's own folder, so that a folder's tables join.

    They name recordings, or else files.
    """
    folder = Path.cwd() if path is None or is_stream(Path(path)) else absolute(Path(path)).parent
    places = {recording.given: recording.path for recording in recordings}

    def placed(piece: pd.DataFrame) -> pd.DataFrame:
        if "path" not in piece:
            return piece
        names = piece["path"].dropna().unique()
        cells = {given: _path_cell(given, places.get(given) or absolute(given), folder) for given in names}
        return piece.assign(path=piece["path"].map(cells))

    write_csv(map(placed, table if isinstance(table, Iterator) else [table]), path)


def _suffix(path: PathLike | None, add_to: PathLike | None) -> str:
    suffix = "" if path is None else Path(path).suffix.lower()
    if suffix not in ("", ".csv", ".txt", ".eaf", ".boris"):
        raise MienError(
            f"{path}: events are written as .csv, .eaf or .boris. End the name with one of those."
        )
    if add_to is not None and suffix != ".eaf":
        raise MienError(f"{add_to}: to add tiers to a copy, write to an .eaf, such as both.eaf.")
    return suffix


def _elan_files(path: Path, recordings: list[Path], add_to: PathLike | None) -> dict[Path, list[_ElanFile]]:
    """For each recording, a copy of each of its codings, or a new file if it has none."""
    codings = {} if add_to is None else match_codings(Path(add_to), recordings, path)
    plans = [
        (recording, coding, origin)
        for recording in recordings
        for coding, origin in codings.get(recording, {}).items() or [(None, 0)]
    ]
    names = distinct_names([coding or recording for recording, coding, _ in plans])
    is_single = len(plans) == 1 and not (add_to and Path(add_to).is_dir())
    files: dict[Path, list[_ElanFile]] = {recording: [] for recording in recordings}
    for name, (recording, coding, origin) in zip(names, plans, strict=True):
        files[recording].append(
            _ElanFile(path if is_single else path.with_stem(f"{path.stem}-{name}"), coding, origin)
        )
    return files


def _write_elan_files(result: ScanResult, files: dict[Path, list[_ElanFile]]) -> list[Path]:
    every = [file for own in files.values() for file in own]
    check_outputs([file.path for file in every], [*files, *(file.coding for file in every)])
    written = []
    for recording, events in result.by_recording():
        # A file with empty tiers would say that nothing happened.
        for file in [] if recording.is_unread else files[recording.path]:
            write_elan(file.path, recording, events, result.actions, file.coding, file.origin)
            written.append(file.path)
    return written


def _paths(recordings: Recordings) -> list[Path]:
    return list(
        dict.fromkeys(one.path if isinstance(one, Recording) else absolute(Path(one)) for one in recordings)
    )


def _path_cell(given: str, place: Path, folder: Path) -> str:
    """The path as given, if that finds the recording from the table's folder too."""
    if (folder / given).resolve() == place.resolve():
        return given
    return relative_link(place, folder)
