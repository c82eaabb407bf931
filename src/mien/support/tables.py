"""Read tables as people and spreadsheets save them, and write CSV that reads back unchanged."""

import csv
import io
import logging
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from mien.errors import MienError
from mien.support.cells import guard, unguard
from mien.support.files import PathLike, atomic_write

if TYPE_CHECKING:
    import pandas as pd

logger = logging.getLogger(__name__)

MAX_BYTES = 256 * 2**20
HEADER_LINES = 100
_HEAD_BYTES = 2**17
_SEPARATORS = ",;\t|"
_ROW_OF_NUMBERS = re.compile(r"([-0-9.]+[,;\t] *){20}")

IsHeader = Callable[[list[str]], bool]
Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Header:
    """Where a text table's column names stand, and how its lines are written."""

    names: list[str]
    line: int
    separator: str
    encoding: str


@dataclass(frozen=True)
class Table:
    """Column names, then the line number and cells of each row that is not empty."""

    names: list[str]
    rows: list[Row]
    separator: str = ","


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a failure to read ``path`` into a `MienError`."""
    try:
        yield
    except OSError as error:
        raise MienError(f"{path}: cannot be read ({error.strerror or error}). Check the path.") from error


def check_size(path: Path, size: int) -> None:
    """Refuse a file that is read whole, if it is far larger than any coding."""
    if size > MAX_BYTES:
        raise MienError(f"{path}: holds more than the limit of {MAX_BYTES >> 20} MB. Split it into several.")


def read_bytes(path: Path) -> bytes:
    """The whole of a file that is within the size limit."""
    with reading(path):
        check_size(path, path.stat().st_size)
        return path.read_bytes()


def decode(data: bytes) -> tuple[str, str]:
    """The text in ``data``, and the name of its encoding."""
    from bs4 import UnicodeDammit

    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"])
    return decoded.unicode_markup or "", decoded.original_encoding or "utf-8"


def find_header(path: Path, is_header: IsHeader) -> Header | None:
    """The first line of a text table that ``is_header`` accepts, looking past any title."""
    with reading(path), path.open("rb") as file:
        text, encoding = decode(file.read(_HEAD_BYTES))
    for number, line in enumerate(islice(io.StringIO(text, newline=None), HEADER_LINES), start=1):
        if _ROW_OF_NUMBERS.match(line):
            break
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True):
            names = [name.strip() for name in split_line(line, separator)]
            if is_header(names):
                return Header(names, number, separator, encoding)
    return None


def split_line(line: str, separator: str) -> list[str]:
    """The cells of one line; none if it cannot be a row of a table."""
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []


def read_table(path: Path, is_header: IsHeader) -> Table | None:
    """Read a text table or an ``.xlsx`` workbook as typed. None if ``is_header`` accepts no row."""
    if path.suffix.lower() == ".xlsx":
        return _read_workbook(path, is_header)
    if (header := find_header(path, is_header)) is None:
        return None
    text, encoding = decode(read_bytes(path))
    if not encoding.startswith("utf"):
        logger.warning("%s: read as Western European text. If letters look wrong, save it as UTF-8.", path)
    return Table(header.names, _filled(_text_rows(path, text, header)), header.separator)


def write_csv(table: pd.DataFrame | Iterator[pd.DataFrame], path: PathLike | None = None) -> None:
    """Write a table, or its pieces as they come, as UTF-8 CSV, to standard output if ``path`` is None.

    Text that a spreadsheet would run gets a leading apostrophe, which `read_table` removes.
    """
    pieces = table if isinstance(table, Iterator) else [table]
    if path is None:
        sys.stdout.flush()
        _write_pieces(pieces, getattr(sys.stdout, "buffer", sys.stdout))  # A notebook's takes only text.
        sys.stdout.flush()
    else:
        with atomic_write(path) as temporary, temporary.open("wb") as file:
            _write_pieces(pieces, file)


def _write_pieces(pieces: Iterable[pd.DataFrame], file: IO[Any]) -> None:
    for number, piece in enumerate(pieces):
        safe = piece.rename(columns=_guard_text)
        for position, kind in enumerate(piece.dtypes):
            if kind.kind not in "biuf":
                safe.isetitem(position, safe.iloc[:, position].map(_guard_text).array)
        safe.to_csv(file, header=not number, index=False, lineterminator="\n", errors="surrogateescape")


def _guard_text(value: object) -> object:
    return guard(value) if isinstance(value, str) else value


def _text_rows(path: Path, text: str, header: Header) -> Iterator[Row]:
    # An unclosed quote would swallow every later row in silence. It swallows this last line too.
    lines = [*islice(io.StringIO(text, newline=None), header.line, None), "\n", "end"]
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True)
    line = header.line + 1
    try:
        for cells in reader:
            if reader.line_num < len(lines):
                yield line, [unguard(cell) for cell in cells]
            elif cells != ["end"]:
                raise csv.Error("a quotation mark is never closed")
            line = header.line + reader.line_num + 1
    except csv.Error as error:
        raise MienError(f"{path}, line {line}: {error}. Check the quotation marks there.") from error


def _filled(rows: Iterable[Row]) -> list[Row]:
    return [(line, cells) for line, cells in rows if any(cell.strip() for cell in cells)]


def _read_workbook(path: Path, is_header: IsHeader) -> Table | None:
    from mien.support.workbooks import read_sheets

    tables = {}
    for title, sheet in read_sheets(path, check_size).items():
        rows = _filled(enumerate(sheet, start=1))
        for position, (_, cells) in enumerate(rows[:HEADER_LINES]):
            if is_header(names := [cell.strip() for cell in cells]):
                tables[title] = Table(names, rows[position + 1 :])
                break
    if len(tables) > 1:
        raise MienError(f"{path}: the sheets {', '.join(tables)} each hold a table. Keep one, or join them.")
    return next(iter(tables.values()), None)
