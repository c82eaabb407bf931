"""What every method shares: a dictionary of the teaching frames, and a decision from the coefficients."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from mien.errors import MienError
from mien.estimators.clips import batches, multiply, validate_clips
from mien.estimators.rules import coefficient_scores, nearness_scores, residual_scores
from mien.solver import Dictionary
from mien.support.arrays import Floats, softmax

# A class that explains all of a clip is e⁵, about 150 times, as likely as one that explains none of it.
SHARPNESS = 5
LEAST_VARIANCE = 1e-6


@dataclass(frozen=True, eq=False)
class ClipParts:
    """One clip as Y = DX + L + E. As in the paper, frames are columns.

    Attributes
    ----------
    coefficients : array of shape (atoms, frames)
        X. The estimator's ``dictionary_.group_index`` gives each atom's position in ``classes_``.
    action : array of shape (features, frames)
        DX.
    low_rank : array of shape (features, frames)
        L, the resting face. Zero for a method that has no low-rank term.
    error : array of shape (features, frames)
        E, whatever the other parts leave.
    """

    coefficients: Floats
    action: Floats
    low_rank: Floats
    error: Floats


class Solution(NamedTuple):
    """What a method finds for a batch. The residual rule sets ``low_rank`` and ``outliers`` aside."""

    coefficients: Floats
    low_rank: Floats | float = 0.0
    outliers: Floats | float = 0.0


class DictionaryClassifier(
    ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    ClassifierMixin,  # type: ignore[misc]
    TransformerMixin,  # type: ignore[misc]
    BaseEstimator,  # type: ignore[misc]
    ABC,
):
    """Base of the classifiers that explain a clip with the frames they were taught.

    Everywhere, ``X`` is clips × frames × features, or a list of frames × features arrays of any lengths.
    The rows of a 2-D ``X`` are clips of one frame.

    Attributes
    ----------
    has_low_rank : bool
        Whether the method finds the resting face itself. If not, subtract it from the clips first.
    classes_ : array
        The labels, sorted.
    dictionary_ : Dictionary
        Every teaching frame that is not zero, scaled to unit norm, in the order given.
    atom_clips_ : array of ints
        The teaching clip that each atom came from.
    n_features_in_ : int
    n_iter_ : int
        Always 1: teaching is one pass, and the solvers run when clips are classified.
    """

    has_low_rank: ClassVar[bool] = False
    rule: str

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Take each frame of the clips ``X`` as an atom of its clip's label in ``y``."""
        self._check_options()
        if y is None:
            raise MienError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        clips, labels = validate_clips(self, X, reset=True), column_or_1d(y, warn=True)
        check_consistent_length(clips, labels)
        check_classification_targets(labels)
        classes, groups = np.unique(labels, return_inverse=True)
        frames = np.concatenate(clips, dtype=np.float64)
        sources = np.repeat(np.arange(len(clips)), [len(clip) for clip in clips])
        norms = np.linalg.norm(frames, axis=1)
        kept = norms > 0
        if len(empty := np.setdiff1d(groups, groups[sources[kept]])):
            raise MienError(f"every frame of '{classes[empty[0]]}' is zero: give it a clip that shows it")
        self.classes_: NDArray[Any] = classes
        self.atom_clips_ = sources[kept]
        self.dictionary_ = Dictionary((frames[kept] / norms[kept, None]).T, groups[self.atom_clips_])
        self._n_features_out = len(self.atom_clips_)
        self.n_iter_ = 1
        self._prepare()
        return self

    def decompose(self, X: Any) -> list[ClipParts]:
        """Return each clip's coefficients, action part and low-rank part."""
        return self._each_clip(X, self._parts)

    def transform(self, X: Any) -> Floats:
        """Return the coefficients, averaged over each clip's frames: clips × atoms."""
        return np.array(self._each_clip(X, lambda _, solution: solution.coefficients.mean(axis=2)))

    def class_scores(self, X: Any) -> Floats:
        """Return clips × classes scores, for two classes too. A class that explains a whole clip scores 1."""
        return np.array(self._each_clip(X, self._scores))

    def decision_function(self, X: Any) -> Floats:
        """Return `class_scores`; for two classes, the second's score minus the first's."""
        scores = self.class_scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: Any) -> Floats:
        """Return a softmax of `class_scores`. It ranks the classes and is not calibrated."""
        return softmax(SHARPNESS * self.class_scores(X))

    def predict(self, X: Any) -> NDArray[Any]:
        """Return each clip's likeliest class."""
        best = self.class_scores(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        # Atoms are directions, so these models cannot separate the 2-D blobs that scikit-learn scores on.
        tags.classifier_tags.poor_score = True
        return tags

    def _check_options(self) -> None:
        if self.rule not in ("residual", "coefficients"):
            raise MienError(f"rule is {self.rule!r}: choose 'residual' or 'coefficients'")

    def _prepare(self) -> None:
        """Work out whatever depends on the dictionary alone."""

    def _atom_variance(self) -> float:
        """Near 1 for centred features and 0.01 for raw faces, which need that much less damping."""
        return max(float(self.dictionary_.atoms.var(axis=1).sum()), LEAST_VARIANCE)

    @abstractmethod
    def _solve(self, Y: Floats) -> Solution:
        """Explain a batch of shape clips × features × frames."""

    def _each_clip(self, X: Any, describe: Callable[[Floats, Solution], Iterable[Any]]) -> list[Any]:
        """Solve in batches, and return what ``describe`` makes of each clip, in the order given."""
        check_is_fitted(self, "dictionary_")
        self._check_options()
        found: dict[int, Any] = {}
        for positions, Y in batches(validate_clips(self, X, reset=False), len(self.atom_clips_)):
            found.update(zip(positions, describe(Y, self._solve(Y)), strict=True))
        return [found[position] for position in range(len(found))]

    def _parts(self, Y: Floats, solution: Solution) -> Iterable[ClipParts]:
        action = multiply(self.dictionary_.atoms, solution.coefficients)
        low_rank = np.zeros_like(Y) + solution.low_rank
        return map(ClipParts, solution.coefficients, action, low_rank, Y - action - low_rank, strict=True)

    def _scores(self, Y: Floats, solution: Solution) -> Floats:
        X = solution.coefficients
        if self.rule == "residual":
            scores = residual_scores(self.dictionary_, X, Y - solution.low_rank - solution.outliers)
        else:
            scores = coefficient_scores(self.dictionary_, X)
        # Otherwise every class would tie, and the first would win.
        if (unexplained := ~X.any(axis=(1, 2))).any():
            nonnegative = getattr(self, "nonnegative", False)
            scores[unexplained] = nearness_scores(self.dictionary_, Y[unexplained], nonnegative)
        return scores
