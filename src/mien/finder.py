"""What a model can do with recordings and live video."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack, cast

import pandas as pd

from mien.annotations import Mark, Source
from mien.detection.builtin import chosen
from mien.detection.chunks import ChunkScanner
from mien.detection.detector import Detector
from mien.detection.recordings import Rate, Scanned, parse_rate
from mien.detection.scan import scan_marks, with_lacks_named
from mien.detection.suggestions import suggest
from mien.detection.tables import Scan, joined_scans, tabulate
from mien.errors import MienError
from mien.inputs import InputReader, ReadOptions
from mien.media.files import is_table
from mien.solver.checks import check_counts

if TYPE_CHECKING:
    from mien.detection.stream import Stream


class Finder:
    """Finds a model's ``actions``, or some of them. A `Model` is one, and `select` gives another."""

    actions: list[str]

    @property
    def _detectors(self) -> Sequence[Detector]:
        """One for each kind of input that it takes. They may hold rivals that are not among `actions`."""
        raise NotImplementedError

    @property
    def _marks(self) -> Sequence[Mark]:
        raise NotImplementedError

    @property
    def rate(self) -> float | None:
        """The frames a second that `scan` reads by default."""
        return self._detectors[0].rate

    def select(self, actions: str | Iterable[str] | None) -> Finder:
        """Something that scans, suggests and streams as this does, for these actions only. None is all."""
        if actions is None:
            return self
        if not (wanted := chosen(actions, self.actions)):
            raise MienError(f"No action was named. Choose from {', '.join(self.actions)}.")
        return _Selection(self, wanted)

    def scan(
        self, inputs: Source, rate: Rate = None, scheduler: str | None = None, **options: Unpack[ReadOptions]
    ) -> pd.DataFrame:
        """Find the actions in whole recordings.

        Parameters
        ----------
        inputs
            As in `predict`.
        rate : float or "all", optional
            Frames a second to analyse. By default the model's `rate`.
        scheduler : str, optional
            The address of a Dask scheduler to run on.

        Returns
        -------
        DataFrame
            ``path,face,label,start,end,confidence``, with ``(missing)`` for time with no visible face.
        """
        return self.scan_in_full(inputs, rate, scheduler, with_frames=False, **options).events

    def scan_in_full(
        self,
        inputs: Source,
        rate: Rate = None,
        scheduler: str | None = None,
        with_frames: bool = True,
        **options: Unpack[ReadOptions],
    ) -> Scan:
        """As `scan`, but the result holds ``events`` and ``failures``.

        ``with_frames`` adds each frame's scores and boxes as ``frames``, and ``candidates`` for `suggest`.
        """
        return self._joined(inputs, InputReader(**options), rate, scheduler, with_frames, with_frames)

    def scan_each(
        self,
        inputs: Source,
        rate: Rate = None,
        scheduler: str | None = None,
        with_frames: bool = False,
        **options: Unpack[ReadOptions],
    ) -> Iterator[Scan]:
        """As `scan_in_full`, but gives each recording's result, with candidates, as soon as it is known."""
        reader, actions = InputReader(**options), self._shown.actions
        scans = self._scan(reader.inputs(inputs), reader, rate, scheduler)
        return (tabulate(scanned, actions, with_frames, with_candidates=True) for scanned in scans)

    def suggest(
        self,
        inputs: Source | Scan | Sequence[Scan],
        count: int = 5,
        rate: Rate = None,
        **options: Unpack[ReadOptions],
    ) -> pd.DataFrame:
        """For each action, the ``count`` spans most worth a coder's answer, in `scan`'s columns.

        They are those that it is least sure of, near misses included, spread over people and recordings. None
        is already marked or ``(coded)``. Keep a row's label or change it to ``(none)``, and `add` it.
        Given the results of `scan_in_full` or `scan_each`, even an earlier model's, it scans nothing again.
        """
        check_counts(count=count)
        scans: list[Any] = list(inputs) if isinstance(inputs, list | tuple) else [inputs]
        if not scans or not all(isinstance(one, Scan) and one.candidates is not None for one in scans):
            scans = [self._joined(cast(Source, inputs), InputReader(**options), rate, None, False, True)]
        return suggest(scans, self.actions, self._marks, count)

    def stream(self, mirror: bool = False) -> "Stream":  # noqa: UP037  Quoted, or `inspect.signature` fails.
        """An object that scans live video, a frame at a time."""
        from mien.detection.stream import Stream

        if self._shown.front_end == "openface":
            raise MienError("This model was taught from OpenFace tables, so it cannot take pictures.")
        return Stream(self._detectors[0], mirror, self.actions)

    @property
    def _shown(self) -> Detector:
        return self._detectors[0].only(self.actions)

    def _detector_for(self, mark: Mark) -> Detector:
        """The one that suits a recording or, to refuse it with, another."""
        return self._detectors[-1 if is_table(mark.path) else 0]

    def _joined(
        self,
        inputs: Source,
        reader: InputReader,
        rate: Rate,
        scheduler: str | None,
        with_frames: bool,
        with_candidates: bool,
    ) -> Scan:
        marks, actions = reader.inputs(inputs), self._shown.actions
        scans = self._scan(marks, reader, rate, scheduler)
        return joined_scans((tabulate(one, actions, with_frames, with_candidates) for one in scans), marks)

    def _scan(
        self, marks: Sequence[Mark], reader: InputReader, rate: Rate, scheduler: str | None = None
    ) -> Iterator[Scanned]:
        scanners = [ChunkScanner(one, reader, parse_rate(rate, one.rate)) for one in self._detectors]
        scans = (
            self._without_rivals(scanned)
            for scanner in scanners
            if (own := [mark for mark in marks if self._detector_for(mark) is scanner.detector])
            for scanned in scan_marks(own, scanner, scheduler)
        )
        return with_lacks_named(scans, self.actions)

    def _without_rivals(self, scanned: Scanned) -> Scanned:
        places = [self._detectors[0].labels.index(label) for label in self.actions]
        faces = {
            number: replace(face, traces=[face.traces[place] for place in places])
            for number, face in scanned.faces.items()
        }
        return replace(scanned, faces=faces)


class _Selection(Finder):
    def __init__(self, whole: Finder, actions: list[str]) -> None:
        self._whole, self.actions = whole, actions
        rivals = [name for one in whole._detectors[0].only(actions).actions for name in one.rivals]
        self._needed = [detector.only([*actions, *rivals]) for detector in whole._detectors]

    @property
    def _detectors(self) -> Sequence[Detector]:
        return self._needed

    @property
    def _marks(self) -> Sequence[Mark]:
        return self._whole._marks
