"""Read the cells of an ``.xlsx`` workbook as the text that was typed into them."""

import datetime
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import openpyxl

from mien.errors import MienError

_ZERO_PADDED = re.compile(r"0+(?:\.(0+))?")


def read_sheets(path: Path, check_size: Callable[[Path, int], None]) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet, by its title. ``check_size`` sees the unpacked size first."""
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(path, sum(member.file_size for member in archive.infolist()))
        with (
            closing(openpyxl.load_workbook(path, read_only=True, data_only=True)) as values,
            closing(openpyxl.load_workbook(path, read_only=True)) as formulas,
        ):
            visible = [sheet for sheet in values.worksheets if sheet.sheet_state == "visible"]
            return {sheet.title: list(_rows(sheet, formulas[sheet.title])) for sheet in visible}
    except MienError, MemoryError:
        raise
    except Exception as error:  # openpyxl lets through whatever its ZIP and XML readers raise
        raise MienError(f"{path}: is not a readable workbook ({error}). Save it again as .xlsx.") from error


def _rows(values: Any, formulas: Any) -> Iterator[list[str]]:
    # Some programs state a wrong size for the sheet.
    values.reset_dimensions()
    formulas.reset_dimensions()
    for row, typed in zip(values.iter_rows(), formulas.iter_rows(), strict=True):
        # A formula that no spreadsheet has worked out has no value, and must not pass for an empty cell.
        yield [
            _text(formula if cell.value is None and cell.data_type == "n" else cell)
            for cell, formula in zip(row, typed, strict=True)
        ]


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        # A spreadsheet takes a typed 1:02 for hours and minutes, and shows it as typed.
        if seconds == 0 and "s" not in cell.number_format.lower():
            return f"{minutes // 60:.0f}:{minutes % 60:02.0f}"
        return f"{minutes:.0f}:{seconds:06.3f}"
    if type(value) in (int, float) and (padded := _ZERO_PADDED.fullmatch(cell.number_format)):
        shown = f"{value:0{len(padded[0])}.{len(padded[1] or '')}f}"
        if float(shown) == value:
            return shown
    return "" if value is None else str(value)
