"""A model, and the three ways to get one."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Unpack, overload

import pandas as pd

from mien.annotations import Mark, Source
from mien.annotations.marks import fold
from mien.detection.builtin import DEFINITIONS, chosen
from mien.detection.detector import Detector
from mien.detection.footage import Measured
from mien.detection.learning import learn_detector
from mien.detection.tuning import Tuning
from mien.errors import ClipError, MienError
from mien.examples.corrections import as_later, without
from mien.examples.excerpts import actions_in, check_teachable, examples_in, is_example, is_timed
from mien.examples.gathering import gather, with_times
from mien.examples.store import ExampleStore
from mien.face.track import FrontEnd
from mien.finder import Finder
from mien.inputs import InputReader, ReadOptions, check_kind, prepare_for
from mien.labels import NONE
from mien.media.files import is_table
from mien.model_file import Learned, read_model, write_model
from mien.model_file.archive import open_archive
from mien.recognition.classifier import ClipClassifier
from mien.recognition.predictions import predict
from mien.recognition.settings import Settings, recipe_named
from mien.support.arrays import Floats
from mien.support.files import PathLike

if TYPE_CHECKING:
    from mien.explanation.explanation import Explanation
    from mien.explanation.moment import EventExplanation

logger = logging.getLogger(__name__)


class Model(Finder):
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

    def __init__(
        self,
        settings: Settings | None = None,
        store: ExampleStore | None = None,
        learned: Learned | None = None,
        built_in: Sequence[str] = (),
    ) -> None:
        self.settings = settings or Settings()
        self._recipe = recipe_named(self.settings.recipe)
        self._store = store or ExampleStore(self._recipe.can_scan)
        self._learned = learned or Learned()
        self.built_in, self._taught = list(built_in), actions_in(self._store.marks)
        self.actions = sorted({*self.built_in, *self._taught})
        self.left_out: list[ClipError] = []

    def __repr__(self) -> str:
        return f"<mien.Model of {', '.join(self.actions) or 'no action'}, from {len(self.examples)} examples>"

    @property
    def examples(self) -> pd.DataFrame:
        """What it was taught from: ``path,label,person,start,end,face``."""
        rows = [
            (mark.given, mark.label, mark.person, mark.start, mark.end, mark.face)
            for mark in filter(is_example, self._store.marks)
        ]
        return pd.DataFrame(rows, columns=["path", "label", "person", "start", "end", "face"])

    @property
    def advice(self) -> str:
        """How well it does on examples that it has not seen, which to check, and whether it needs more."""
        if not self._taught:
            return "No action has been taught yet."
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

    def add(self, examples: Source, **options: Unpack[ReadOptions]) -> "Model":
        """A new model with these examples as well. The old ones' recordings are not needed.

        A mark replaces an earlier one of mostly the same span, if they have the same label or either is
        ``(none)``. A whole clip that is given again takes its new label.
        """
        reader = InputReader(**options)
        marks = reader.examples(examples, held={mark.path for mark in self._store.marks})
        if self.built_in:
            spellings = {fold(label): label for label in self.built_in}
            marks = [replace(one, label=spellings.get(fold(str(one.label)), one.label)) for one in marks]
        else:
            _check_labels([*self._store.marks, *marks])
        kinds = {is_table(mark.path): mark for mark in marks}
        if len(kinds) > 1:
            raise MienError(
                f"{kinds[True].given} is an OpenFace table and {kinds[False].given} is not. "
                "One model takes either tables or pictures: teach one model on each."
            )
        if self._store.tracks and self.takes_tables not in kinds:
            check_kind(marks[0].path, self._store.front_end)
        prepare_for("openface" if True in kinds else self._recipe.front_end)
        store, left_out = gather(self._store, marks, reader, self._recipe.track_of)
        return self._with_store(store, left_out)

    def remove(self, examples: Source, **options: Unpack[ReadOptions]) -> "Model":
        """A new model without these examples: those with the same label and mostly the same span."""
        reader = InputReader(**options)
        marks = reader.examples(examples, held={mark.path for mark in self._store.marks})
        unwanted, errors = with_times(as_later(marks, self._store.marks), reader)
        return self._with_store(self._store.with_marks(without(self._store.marks, unwanted)), errors)

    def _with_store(self, store: ExampleStore, left_out: list[ClipError]) -> "Model":
        model = Model(self.settings, store, built_in=self.built_in)
        model.left_out = left_out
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
    ) -> "Explanation": ...

    @overload
    def explain(
        self, clip: Source, *, at: float, action: str | None = None, **options: Unpack[ReadOptions]
    ) -> "EventExplanation": ...

    def explain(
        self,
        clip: Source,
        method: str | None = None,
        *,
        at: float | None = None,
        action: str | None = None,
        **options: Unpack[ReadOptions],
    ) -> "Explanation | EventExplanation":
        """Split one clip into its resting face and its action, with the model's method or another.

        With ``at``, say why `scan` does or does not find an ``action`` at that second of a recording: by
        default the one that comes nearest. If the input lists several recordings, it is the first.
        """
        from mien.explanation.moment import explain_moment
        from mien.explanation.parts import explain

        reader = InputReader(**options)
        if at is not None:
            marks, examples = reader.inputs(clip), examples_in(self._store.excerpts)
            scanned = next(
                (one for one in self._scan(marks, reader, None) if one.recording.path == marks[0].path), None
            )
            return explain_moment(scanned, at, action, self._detector_for(marks[0]), examples, reader)
        mark = reader.one_input(clip)
        self._require_clips()
        check_kind(mark.path, self._store.front_end)
        prepare_for(self._store.front_end)
        settings = replace(self.settings, method=method or self.settings.method)
        model = self if settings == self.settings else Model(settings, self._store)
        return explain(mark, reader.clip(mark, self._recipe.track_of), model._classifier)

    @cached_property
    def _labels_clips(self) -> bool:
        return bool(self._taught) and len({one.label for one in examples_in(self._store.excerpts)}) > 1

    @cached_property
    def _classifier(self) -> ClipClassifier:
        self._require_clips()
        examples = examples_in(self._store.excerpts)
        return ClipClassifier(examples, self.settings, self._learned.clips, self._learned.validation)

    @cached_property
    def _detector(self) -> Detector:
        self._require_actions()
        if not self._recipe.can_scan:
            raise MienError(
                f"The {self._recipe.name} recipe labels trimmed clips only. Fit the default to scan."
            )
        return self._learned.detector or self._learn(self._measured)

    @cached_property
    def _detectors(self) -> Sequence[Detector]:
        """With no example to tie it to one kind of input, it takes both."""
        return [self._detector, *([] if self._store.tracks else [self._learn([], "openface")])]

    @property
    def _marks(self) -> Sequence[Mark]:
        return self._store.marks

    @cached_property
    def _event_advice(self) -> str:
        if self._learned.event_advice is not None:
            return self._learned.event_advice
        if not self._recipe.can_scan or not actions_in(filter(is_timed, self._store.marks)):
            return ""
        from mien.detection.validation import follow_stored, hold_out_events

        return hold_out_events(self._measured, self._learn, follow_stored).summary(" around the marks")

    @cached_property
    def _measured(self) -> list[Measured]:
        return [Measured.of(excerpt) for excerpt in self._store.excerpts]

    def _learn(self, excerpts: Sequence[Measured], front_end: FrontEnd | None = None) -> Detector:
        tuning = Tuning().with_weights(self.settings)
        return learn_detector(excerpts, front_end or self._store.front_end, tuning, built_in=self.built_in)

    def _require_clips(self) -> None:
        self._require_actions()
        if not self._labels_clips:
            raise MienError(
                "Built-in actions are timed events, not labels for whole clips. Use scan, or explain --at."
            )

    def _require_actions(self) -> None:
        if not self.actions:
            raise MienError("This model has no action yet. Add examples of one.")


def _check_labels(marks: Sequence[Mark]) -> None:
    """Refuse, before any clip is read, examples that could not make a model."""
    labels = {str(mark.label) for mark in filter(is_example, marks)}
    check_teachable(labels | ({NONE} if any(map(is_timed, marks)) else set()))


def builtin(actions: str | Iterable[str] | None = None) -> Model:
    """The actions that need no teaching, for video and OpenFace tables. `Model.add` refines and adds to them.

    Parameters
    ----------
    actions : list of str, optional
        Some of blink, brow-raise, mouth-open, nod, shake, smile and speaking. By default, all.
    """
    return Model(built_in=chosen(actions, sorted(DEFINITIONS)))


def fit(
    examples: Source,
    recipe: str = "default",
    method: str = "default",
    lambda_l: float | None = None,
    lambda_g: float | None = None,
    **options: Unpack[ReadOptions],
) -> Model:
    """Teach a model. One example of each action is enough.

    Parameters
    ----------
    examples
        A folder with a subfolder for each action, a manifest, an ELAN or BORIS file, a pandas table, or a
        list of those.
    recipe : {"default", "paper-expression", "paper-au"}
    method : {"default", "c-hislr", "slr", "src", "ridge", "c-hilasso", "pcp-src"}
        What labels a clip. With the paper's recipes, the default is c-hislr.
    lambda_l, lambda_g : float, optional
        The weights of the low-rank term and of the group penalty.
    **options
        ``mirror``, ``fps``, ``face``, ``tiers``, ``label_from`` and ``media``.
    """
    return Model(Settings(recipe, method, lambda_l, lambda_g)).add(examples, **options)


def load(path: PathLike) -> Model:
    """Open a saved model. No code in the file is run."""
    with open_archive(Path(path)) as archive:
        settings, store, built_in, learned = read_model(archive, Path(path))
        model = Model(settings, store, learned, built_in)
        if learned is None:
            logger.info("%s: was saved by another version of mien, so it is being learned again.", path)
        # Learned here, so that examples which make no model are blamed on the file.
        _ = model._labels_clips and model._classifier.validation, model.rate
    return model


def features(clip: Source, recipe: str = "default", **options: Unpack[ReadOptions]) -> Floats:
    """The matrix Y of one clip: features × frames. Frames with no visible face are left out.

    The default recipe gives its measurements at 15 frames a second: edge lengths, head pose and travel, then
    gradient histograms or a table's action units. The paper's recipes give the pixels of their test frames.
    """
    chosen, reader = recipe_named(recipe), InputReader(**options)
    return chosen.features(reader.clip(reader.one_input(clip), chosen.track_of))
