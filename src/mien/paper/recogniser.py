"""Name the action in clips, with one of the paper's recipes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from mien.face.track import Track
from mien.recognition.recipe import RESTING, Description, Judgement, Parts, People, Taught
from mien.support.arrays import Bools, Ints

if TYPE_CHECKING:
    from mien.paper.recipes import PaperRecipe


class PixelRecogniser:
    """An estimator taught on raw crops. As in the paper, it knows nothing of people."""

    def __init__(self, recipe: PaperRecipe, taught: Taught) -> None:
        crops, groups, _, _, settings = taught
        shown = np.flatnonzero(groups != RESTING)
        clips = [recipe.teaching_clips(crops[index]) for index in shown.tolist()]
        owners = np.repeat(np.arange(len(shown)), [len(own) for own in clips])
        self._estimator = settings.estimator().fit(
            [clip for own in clips for clip in own], groups[shown][owners]
        )
        self._atom_examples = owners[self._estimator.atom_clips_]
        # A method with no low-rank term is handed the resting face.
        self._clips_of = recipe.test_clips if self._estimator.has_low_rank else recipe.teaching_clips

    def judge(self, clips: Sequence[Description], people: People, is_rest: Bools) -> Judgement:
        """Judge each clip by the mean over its sub-videos."""
        parts = [self._clips_of(crops) for crops in clips]
        scores = self._estimator.class_scores([part for own in parts for part in own])
        ends = np.cumsum([len(own) for own in parts])
        evidence = np.array([own.mean(axis=0) for own in np.split(scores, ends[:-1])])
        return Judgement(evidence, np.maximum(1 - evidence.max(axis=1), 0), np.zeros(len(clips), bool))

    def take_apart(self, track: Track, person: str | None, ranking: Ints) -> Parts:
        pieces = self._estimator.decompose(clips := self._clips_of(track.crops))
        X, action, low_rank = (
            np.hstack([getattr(piece, name) for piece in pieces])
            for name in ("coefficients", "action", "low_rank")
        )
        times = track.times[-action.shape[1] :].copy()
        times[0] = track.times[0] if self._estimator.has_low_rank else times[0]
        return Parts(np.concatenate(clips).T, X, action, low_rank, self._atom_examples, {}, times)

    def most_alike(self) -> None:
        return None
