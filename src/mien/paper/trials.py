"""Split labelled clips as the paper does, and score an estimator on the splits."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone

from mien.errors import MienError
from mien.solver.checks import check_counts
from mien.support.arrays import Floats, Ints

logger = logging.getLogger(__name__)

Estimators = Mapping[str, Any] | Sequence[Any] | Any


class Split(NamedTuple):
    """Positions of the clips to teach and of those to test."""

    teach: Ints
    test: Ints


@dataclass(frozen=True)
class Trial:
    """Labelled clips, in the form in which each is taught and the form in which it is tested."""

    taught: Sequence[Floats]
    tested: Sequence[Floats]
    labels: NDArray[Any]
    splits: list[Split]

    def averaged(self) -> Trial:
        """The same trial with each clip as one vector, its mean frame."""
        taught, tested = ([clip.mean(axis=0) for clip in clips] for clips in (self.taught, self.tested))
        return Trial(taught, tested, self.labels, self.splits)


class Outcome(NamedTuple):
    """The recognition rate of each split, the share of each true label by prediction, and the time taken."""

    rates: Floats
    confusion: pd.DataFrame
    seconds: float


def random_splits(
    labels: NDArray[Any], sizes: Callable[[int], tuple[int, int]], runs: int, seed: int
) -> list[Split]:
    """Draw from each class. ``sizes`` maps a class's size to the numbers taught and tested."""
    random = np.random.default_rng(seed)
    splits = []
    for _ in range(runs):
        teach, test = [], []
        for label in np.unique(labels):
            members = random.permutation(np.flatnonzero(labels == label))
            taught, tested = sizes(len(members))
            teach.append(members[:taught])
            test.append(members[taught : taught + tested])
        splits.append(Split(np.concatenate(teach), np.concatenate(test)))
    return splits


def halves(size: int) -> tuple[int, int]:
    """Teach half of a class and test the rest."""
    return size // 2, size - size // 2


def check_settings(solver: str, runs: int, seed: int) -> None:
    """Refuse bad settings before any clip is read."""
    check_counts(runs=runs)
    if solver not in ("fast", "paper"):
        raise MienError(f"solver is {solver!r}: choose 'fast' or 'paper'")
    if seed < 0:
        raise MienError(f"seed is {seed}: give a whole number, zero or more")


def by_name(estimators: Estimators) -> dict[str, Any]:
    """Name one estimator, or a list of them, by their representations."""
    if not isinstance(estimators, Mapping):
        listed = estimators if isinstance(estimators, list | tuple) else [estimators]
        estimators = {" ".join(repr(estimator).split()): estimator for estimator in listed}
    if not estimators or not all(hasattr(estimator, "fit") for estimator in estimators.values()):
        raise MienError("estimators must be a scikit-learn classifier, or a list or dictionary of them")
    return dict(estimators)


def takes_clips(estimator: Any, trial: Trial) -> bool:
    """Whether it takes clips × frames × features. Pipelines and searches do not say, so they are tried."""
    if hasattr(estimator, "has_low_rank"):
        return True
    try:
        _teach(estimator, trial, trial.splits[0])
    except MienError:
        raise
    except ValueError:
        return False
    return True


def run_trial(name: str, estimator: Any, trial: Trial) -> Outcome:
    """Teach a fresh copy of the estimator on each split and test it."""
    began = time.perf_counter()
    truths, predictions, rates = [], [], []
    for number, split in enumerate(trial.splits, start=1):
        truths.append(trial.labels[split.test])
        predictions.append(_teach(estimator, trial, split).predict(_gather(trial.tested, split.test)))
        rates.append(np.mean(predictions[-1] == truths[-1]))
        logger.info("%s, split %d of %d: %.2f", name, number, len(trial.splits), rates[-1])
    order = pd.unique(trial.labels)
    shares = pd.crosstab(np.concatenate(truths), np.concatenate(predictions), normalize="index")
    confusion = shares.reindex(index=order, columns=order, fill_value=0.0).rename_axis(
        index=None, columns=None
    )
    return Outcome(np.array(rates), confusion, time.perf_counter() - began)


def _teach(estimator: Any, trial: Trial, split: Split) -> Any:
    taught = clone(estimator, safe=False)
    taught.fit(_gather(trial.taught, split.teach), trial.labels[split.teach])
    return taught


def _gather(clips: Sequence[Floats], positions: Ints) -> Floats | list[Floats]:
    chosen = [clips[position] for position in positions]
    return np.array(chosen) if len({clip.shape for clip in clips}) == 1 else chosen
