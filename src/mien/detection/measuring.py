"""The named signals of each face in each frame, in plain units."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Unpack

import numpy as np
import pandas as pd

from mien.annotations import Mark, Source
from mien.detection.chunks import ChunkContents, ChunkJob, MeasuredChunk
from mien.detection.features import details_of
from mien.detection.recordings import Rate, Scanned, parse_rate, read_recordings, report_failures
from mien.errors import ClipError
from mien.examples.gathering import TIMED_RATE
from mien.inputs import InputReader, ReadOptions
from mien.signals.named import SIGNALS

COLUMNS = [one.name + side for one in SIGNALS for side in (("_left", "_right") if one.is_sided else ("",))]
PIECE_ROWS = 10_000


def measure(inputs: Source, rate: Rate = None, **options: Unpack[ReadOptions]) -> pd.DataFrame:
    """The named signals, with a row for each face and frame.

    Parameters
    ----------
    inputs
        Video, stills or OpenFace tables: files, folders, manifests or pandas tables, or a list of those.
    rate : float or "all", optional
        Frames a second. By default, every frame.
    **options
        ``mirror``, ``fps``, ``face``, ``tiers``, ``label_from`` and ``media``.

    Returns
    -------
    DataFrame
        ``path,face,time,visible,eye_open_left,eye_open_right,…``, and last ``person`` if anyone is named.
        Distances are in units of the distance between the eyes, and angles in degrees. Left and right are the
        person's own. A cell is NaN where its part of the face is not visible. ``attrs["failures"]`` says what
        could not be read.
    """
    reader = InputReader(**options)
    failures: list[ClipError] = []
    table = pd.concat(measure_in_pieces(reader.inputs(inputs), reader, rate, failures), ignore_index=True)
    table.attrs["failures"] = [str(error) for error in failures]
    return table


def measure_in_pieces(
    marks: Sequence[Mark], reader: InputReader, rate: Rate, failures: list[ClipError]
) -> Iterator[pd.DataFrame]:
    """`measure`'s table, some rows at a time. What cannot be read is added to ``failures``."""
    is_anyone_named = any(mark.person for mark in marks)
    for scanned in _read(marks, partial(_signals, reader, parse_rate(rate, None)), reader, failures):
        for number, face in scanned.faces.items():
            times, present, _, signals = face.course
            person = {"person": scanned.recording.people.get(number)} if is_anyone_named else {}
            for first in range(0, max(len(times), 1), PIECE_ROWS):
                rows = slice(first, first + PIECE_ROWS)
                place = {"path": scanned.recording.given, "face": number, "time": times[rows].round(3)}
                values = dict(zip(COLUMNS, signals[rows].T.astype(float).round(4), strict=True))
                yield pd.DataFrame(place | {"visible": present[rows]} | values | person)


def prepare(inputs: Source, rate: Rate = TIMED_RATE, **options: Unpack[ReadOptions]) -> list[ClipError]:
    """Read recordings into the cache, so that teaching from them and any scan at this rate are quick.

    It takes what `measure` takes, and returns an error for each recording that could not be read in full.
    """
    reader = InputReader(**options)
    failures: list[ClipError] = []
    job = partial(_signals, reader, parse_rate(rate, TIMED_RATE), with_details=True)
    for _ in _read(reader.inputs(inputs), job, reader, failures):
        pass
    return failures


def _read(
    marks: Sequence[Mark], job: partial[MeasuredChunk], reader: InputReader, failures: list[ClipError]
) -> Iterator[Scanned]:
    is_any_read = False
    for scanned in read_recordings(marks, job, reader.fps, "Measuring"):
        failures += scanned.failures
        is_any_read |= not scanned.recording.is_unread
        yield scanned
    report_failures(failures, is_any_read)


def _signals(
    reader: InputReader, rate: float | None, job: ChunkJob, with_details: bool = False
) -> MeasuredChunk:
    contents = ChunkContents(job, reader, rate)
    chunk = contents.signals()
    if with_details:
        contents.details(range(len(details_of(contents.front_end))))
    # A table's action units follow the signals that video has too.
    return chunk._replace(measures=np.ascontiguousarray(chunk.measures[:, : len(COLUMNS)]))
