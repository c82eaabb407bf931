"""The public `Model`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Unpack, overload

import pandas as pd

from mien.annotations import Mark, Source
from mien.detection.recordings import Rate
from mien.errors import ClipError
from mien.examples.corrections import as_later, without
from mien.examples.excerpts import check_teachable, examples_in, is_example, is_timed
from mien.examples.gathering import gather, with_times
from mien.examples.store import ExampleStore
from mien.inputs import InputReader, ReadOptions, check_kind, prepare_for
from mien.media.files import is_table
from mien.model.checks import check_kinds, check_labels
from mien.model.learner import Learner
from mien.model.quality import quality_table
from mien.model_file import Learned, write_model
from mien.recognition.predictions import predict
from mien.support.files import PathLike

if TYPE_CHECKING:
    from mien.explanation.explanation import Explanation
    from mien.explanation.moment import EventExplanation


class Model(Learner):
    """Actions. `builtin`, `fit` and `load` make one. It holds the faces of any examples, so guard it.

    Every method that reads clips takes the keyword arguments ``mirror``, ``fps``, ``face``, ``tiers``,
    ``label_from`` and ``media``.

    Attributes
    ----------
    settings : Settings
        The recipe, the method and its weights.
    actions : list of str
        Sorted.
    built_in : list of str
        Those of them that start from a built-in definition.
    left_out : list of ClipError
        The examples that the call which made this model could not use.
    """

    def __repr__(self) -> str:
        return f"<mien.Model of {', '.join(self.actions) or 'no action'}, from {len(self.examples)} examples>"

    @property
    def examples(self) -> pd.DataFrame:
        """What it was taught from: ``path,label,person,start,end,face,action``."""
        rows = [
            (mark.given, mark.label, mark.person, mark.start, mark.end, mark.face, mark.action)
            for mark in filter(is_example, self._store.marks)
        ]
        return pd.DataFrame(rows, columns=["path", "label", "person", "start", "end", "face", "action"])

    @property
    def quality(self) -> pd.DataFrame:
        """How well each action is found around timed marks that are held out in turn.

        ``label,marks,truth,found,hits,unmarked,precision,recall,f1,scheme``. ``truth`` is the marks that
        could be held out. ``unmarked`` events, which may be right, are not among those ``found``.
        """
        return quality_table(self._held_out, self.actions)

    @property
    def advice(self) -> str:
        """How well it does on examples that it has not seen, which to check, and whether it needs more."""
        if not self._taught:
            is_corrected = self.built_in and self._store.marks
            return "The built-in actions are corrected." if is_corrected else "No action has been taught yet."
        has_clips = self._labels_clips and not (self._event_advice and all(map(is_timed, self._store.marks)))
        return "\n".join(
            filter(None, [self._event_advice, self._classifier.validation.advice if has_clips else ""])
        )

    @property
    def takes_tables(self) -> bool:
        """Whether it was taught from OpenFace tables, and so takes those and not pictures."""
        return self._store.front_end == "openface"

    @property
    def rate(self) -> float | None:
        """The frames a second that `scan` reads by default. None if it cannot scan."""
        return super().rate if self._recipe.can_scan and self.actions else None

    def save(self, path: PathLike) -> None:
        """Write one file, atomically, that only its owner can read."""
        learned = Learned(detector=self._detector if self.rate else None)
        if self._labels_clips:
            clips, validation = self._classifier.training.clips, self._classifier.validation
            learned = learned._replace(clips=list(clips), validation=validation)
        learned = learned._replace(event_advice=self._event_advice)
        write_model(Path(path), self.settings, self._store, self.built_in, learned)

    def add(self, examples: Source, **options: Unpack[ReadOptions]) -> Model:
        """A new model with these examples as well. The old ones' recordings are not needed.

        A mark replaces an earlier one of mostly the same span, if they have the same label or either is
        ``(none)``. A whole clip that is given again takes its new label.
        """
        reader = InputReader(**options)
        marks = self._read_marks(examples, reader)
        if not self.built_in:
            check_labels([*self._store.marks, *marks])
        check_kinds(marks, self._store)
        prepare_for("openface" if is_table(marks[0].path) else self._recipe.front_end)
        store, left_out = gather(self._store, marks, reader, self._recipe.track_of)
        return self._with_store(store, left_out)

    def remove(self, examples: Source, **options: Unpack[ReadOptions]) -> Model:
        """A new model without these examples: those with the same label and mostly the same span."""
        reader = InputReader(**options)
        unwanted, errors = with_times(self._read_marks(examples, reader), reader)
        return self._with_store(self._store.with_marks(without(self._store.marks, unwanted)), errors)

    def _read_marks(self, examples: Source, reader: InputReader) -> list[Mark]:
        marks = reader.examples(examples, held={mark.path for mark in self._store.marks})
        return as_later(marks, self._store.marks, self.built_in)

    def _with_store(self, store: ExampleStore, left_out: list[ClipError]) -> Model:
        model = Model(self.settings, store, built_in=self.built_in)
        model.left_out, model._held = left_out, self._held
        if model.actions and not model.built_in:
            check_teachable({example.label for example in examples_in(store.excerpts)})
        return model

    def predict(self, inputs: Source, **options: Unpack[ReadOptions]) -> pd.DataFrame:
        """Label clips: one row each, in order.

        Parameters
        ----------
        inputs
            A clip, a folder of clips, a manifest or a pandas table, or a list of those.

        Returns
        -------
        DataFrame
            ``path,label,confidence,status,known``, then ``score_<action>`` and ``familiarity``.
            A clip that cannot be used has the reason as its ``status``, and no label.
        """
        reader = InputReader(**options)
        return predict(self._classifier, [*filter(is_example, reader.inputs(inputs))], reader)

    @overload
    def explain(
        self, clip: Source, method: str | None = None, **options: Unpack[ReadOptions]
    ) -> Explanation: ...

    @overload
    def explain(
        self,
        clip: Source,
        *,
        at: float,
        action: str | None = None,
        rate: Rate = None,
        **options: Unpack[ReadOptions],
    ) -> EventExplanation: ...

    def explain(
        self,
        clip: Source,
        method: str | None = None,
        *,
        at: float | None = None,
        action: str | None = None,
        rate: Rate = None,
        **options: Unpack[ReadOptions],
    ) -> "Explanation | EventExplanation":  # noqa: UP037  Quoted, or `inspect.signature` fails.
        """Split one clip into its resting face and its action, with the model's method or another.

        With ``at``, say why `scan`, at ``rate``, does or does not find an ``action`` at that second: by
        default the one that comes nearest. If the input lists several recordings, it is in the first.
        """
        from mien.explanation.moment import explain_moment
        from mien.explanation.parts import explain

        reader = InputReader(**options)
        if at is not None:
            marks, examples = reader.inputs(clip), examples_in(self._store.excerpts)
            scanned = next(
                (one for one in self._scan(marks, reader, rate) if one.recording.path == marks[0].path), None
            )
            return explain_moment(scanned, at, action, self._detector_for(marks[0]), examples, reader)
        mark = reader.one_input(clip)
        self._require_clips()
        check_kind(mark.path, self._store.front_end)
        prepare_for(self._store.front_end)
        settings = replace(self.settings, method=method or self.settings.method)
        model = self if settings == self.settings else Model(settings, self._store)
        return explain(mark, reader.clip(mark, self._recipe.track_of), model._classifier)
