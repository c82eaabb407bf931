"""Gather what the page shows of a scan. ``web/scan.js`` describes the result."""

from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any

import pandas as pd

from mien.annotations.results import Recording, ScanResult, require_scan
from mien.annotations.summary import summarise
from mien.report.curves import score_curves
from mien.report.page import page_showing
from mien.report.previews import MAX_PREVIEWS, make_previews
from mien.support.files import PathLike, atomic_write
from mien.viewer.colours import colours_of

_EVENT = ["face", "label", "start", "end", "confidence", "action"]
_SUMMARY = [
    "face",
    "label",
    "count",
    "rate_per_minute",
    "mean_duration",
    "total_duration",
    "visible_duration",
]


def write_report(result: ScanResult, path: PathLike, mirror: bool = False, fps: float | None = None) -> None:
    """Write a scan as one read-only page. It holds previews of faces, so only its owner can read it.

    Parameters
    ----------
    mirror, fps
        As given to the scan, so that the previews match what it saw.
    """
    require_scan(result)
    result = replace(result, events=result.events.reset_index(drop=True))
    with atomic_write(path, private=True) as temporary:
        curves = score_curves(result)
        events, summaries = _by_path(result.events, _EVENT), _by_path(summarise(result), _SUMMARY)
        recordings = [
            {
                "name": name,
                "duration": None if one.is_unread else float(one.duration),
                "status": one.status,
                "faces": [
                    {
                        "number": int(face),
                        "person": one.people.get(face),
                        "curves": curves.get((one.given, face)),
                    }
                    for face in one.faces
                ],
                "events": events.get(one.given, []),
                "summary": summaries.get(one.given, []),
            }
            for one, name in zip(result.recordings, _names(result.recordings), strict=True)
        ]
        data = {
            "name": Path(path).stem,
            "actions": result.actions,
            "colours": colours_of(result.actions),
            "recordings": recordings,
            "previews": make_previews(result, mirror, fps),
            "maxPreviews": MAX_PREVIEWS,
        }
        temporary.write_bytes(page_showing(data).encode())


def _by_path(table: pd.DataFrame, columns: list[str]) -> dict[str, list[dict[Any, Any]]]:
    """Each recording's rows, with their index as ``id``, and without their empty cells."""
    rows: dict[str, list[dict[Any, Any]]] = {}
    records = table.filter(columns).assign(id=table.index).to_dict("records")
    for given, row in zip(table["path"], records, strict=True):
        rows.setdefault(given, []).append({name: cell for name, cell in row.items() if pd.notna(cell)})
    return rows


def _names(recordings: list[Recording]) -> list[str]:
    """Paths from the folder that holds them all: they differ, and tell no more of the owner's disk."""
    levels = zip(*(one.path.parent.parts for one in recordings), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return [Path(*one.path.parts[shared:]).as_posix() for one in recordings]
