"""What a model learns from its examples, each part on first use."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from mien.annotations import Mark
from mien.detection.detector import Detector
from mien.detection.learning import learn_detector
from mien.detection.measured import Held, Measured, measure_store
from mien.detection.tuning import Tuning
from mien.errors import ClipError, MienError
from mien.examples.excerpts import actions_in, examples_in, is_timed
from mien.examples.store import ExampleStore
from mien.face.track import FrontEnd
from mien.finder import Finder
from mien.model_file import Learned
from mien.recognition.classifier import ClipClassifier
from mien.recognition.settings import Settings, recipe_named

if TYPE_CHECKING:
    from mien.detection.validation import HeldOutEvents


class Learner(Finder):
    """The state behind a `Model`."""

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
        self._held: Held = {}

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
        return self._held_out.summary(" around the marks") if self._held_out else ""

    @cached_property
    def _held_out(self) -> HeldOutEvents | None:
        if not self._recipe.can_scan or not actions_in(filter(is_timed, self._store.marks)):
            return None
        from mien.detection.validation import follow_stored, hold_out_events

        return hold_out_events(self._measured, self._learn, follow_stored)

    @cached_property
    def _measured(self) -> list[Measured]:
        measured, self._held = measure_store(self._store, self._held)
        return measured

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
