"""Choose an action's features and their weights, from its marks."""

import numpy as np

from mien.detection import movement
from mien.detection.action import BRIEF_SECONDS, Action, window_for
from mien.detection.features import Population, columns_of, details_of
from mien.detection.footage import Evidence
from mien.detection.rest import learn_rest
from mien.detection.stack import Stack
from mien.detection.tuning import Tuning
from mien.support.arrays import Bools, Floats, Ints

FOLDS, MOST_FRAMES = 4, 500


def fit_action(evidence: Evidence, usual: Population, tuning: Tuning) -> tuple[Action, Floats]:
    """An action with the usual threshold, and its raw score in the footage."""
    footage, window = evidence.footage, window_for(evidence.seconds, tuning)
    clock, named = footage.clock, len(usual.rest)
    directions, held_out = zip(*(_project(evidence, own, tuning) for own in footage.details), strict=True)
    details = clock.mean(np.column_stack(held_out), window)
    features = np.hstack([footage.features(window), details])
    rests = evidence.rests(features)
    changes = features - rests[footage.owners]
    if evidence.is_brief:
        changes -= clock.mean(changes, 3 * BRIEF_SECONDS)
    weights = _choose_weights(evidence, changes, rests, usual, tuning)
    rise = changes @ weights
    heights = [np.quantile(rise[mark], 1 if evidence.is_brief else 0.8) for mark in evidence.marks]
    weights /= max(np.median(heights), 1e-3)
    shares = weights * (evidence.shown @ changes)
    shares /= shares.sum() or 1
    rest = learn_rest(
        evidence,
        rests,
        float(evidence.lacking @ (changes @ weights) ** 2),
        weights,
        shares,
        usual,
        tuning,
    )
    used = [own if weight else own[:0] for own, weight in zip(directions, weights[named:], strict=True)]
    pace = evidence.seconds, evidence.is_brief
    action = Action(
        evidence.label, *pace, weights, shares, used, rest, tuning, tuning.edge, tuning.threshold, []
    )
    return action, features @ weights


def _choose_weights(
    evidence: Evidence, changes: Floats, rests: Floats, usual: Population, tuning: Tuning
) -> Floats:
    """A few features whose sum is 1 in the marks and 0 elsewhere, by least squares with an L1 penalty."""
    named, scales = len(usual.within), _scales(evidence, changes, usual, tuning)
    changes = changes / scales
    effects, others = evidence.shown @ changes, evidence.confusable(changes)
    # What differs between resting people makes rest harder to find.
    unnamed = rests[:, named:].var(axis=0) / scales[named:] ** 2 + effects[named:] ** 2 / len(rests)
    between = np.append((usual.between / scales[:named]) ** 2, unnamed)
    gram = (changes.T * (evidence.shown + evidence.lacking)) @ changes
    gram += np.diag(tuning.least_ridge + tuning.strangeness * between)
    # While marks are few, keep the score small in whatever else a face may do, and in the other actions.
    anything = np.eye(len(effects)) + others.T @ others / max(len(others), 1)
    gram += tuning.ridge / len(evidence.marks) * anything
    return np.asarray(_lasso(gram, effects, _penalties(evidence, effects, tuning)) / scales)


def _scales(evidence: Evidence, changes: Floats, usual: Population, tuning: Tuning) -> Floats:
    """How much each feature varies for other reasons than the action."""
    named, effects = len(usual.within), evidence.shown @ changes
    seconds, variances = evidence.footage.clock.lengths @ evidence.absent, evidence.lacking @ changes**2
    variances[:named] += (usual.within**2 - variances[:named]) * tuning.prior / (seconds + tuning.prior)
    # A direction among hundreds of numbers fits a few marked frames better than it will fit the next.
    variances[named:] += tuning.detail_error * effects[named:] ** 2 / evidence.lengths.sum()
    if not evidence.is_brief:
        # What an action holds is steady in it, and alike from mark to mark. A trimmed clip may hold rest.
        variances += (evidence.shown * ~evidence.footage.is_trimmed) @ (changes - effects) ** 2
    return np.asarray(np.sqrt(variances) + 1e-6)


def _penalties(evidence: Evidence, effects: Floats, tuning: Tuning) -> Floats:
    """What each feature must show to be used."""
    columns, details = columns_of(evidence.footage.front_end), details_of(evidence.footage.front_end)
    parts = np.array(
        [one.signal.part or "head" for one in columns] * len(movement.KINDS) + [one.part for one in details]
    )
    is_lopsided = [one.sides == "lopsided" or one.name == "mouth_shift" for one in columns]
    of_sides = tuning.side_doubt * np.array(is_lopsided) / len(evidence.marks) ** 0.5
    # Any change of level has a speed as it comes and goes. Only the head's actions are mostly movements,
    # and a brief one is over before the two can be told apart.
    of_speeds = 1 if evidence.is_brief else tuning.speed_doubt * (parts[: len(columns)] != "head")
    doubts = np.concatenate([of_sides, *[of_sides + of_speeds] * (len(movement.KINDS) - 1)])
    named, unnamed = np.abs(effects[: len(doubts)]), effects[len(doubts) :]
    # The clearer a level shows the action, the less details are let in, or other parts of the face.
    # A speed says too little for that: in quiet footage any sway is clear.
    focus = min(float(named[: len(columns)].max()) / tuning.clear, 1) ** 2
    penalties = np.append(doubts * named, np.where(unnamed > 0, focus * named.max(), np.inf))
    left = (np.abs(effects) - penalties).clip(0)
    behind = left.max() - (left * (parts == parts[:, None])).max(axis=1)
    return np.asarray(penalties + focus * behind + tuning.sparsity * left.max())


def _lasso(gram: Floats, target: Floats, penalties: Floats) -> Floats:
    """Minimise w·gram·w / 2 - target·w + penalties·|w|, always mending the weight that is most wrong."""
    weights, left, diagonal = np.zeros_like(target), target.copy(), np.diag(gram)
    for _ in range(2000):
        pulls = left + diagonal * weights
        steps = np.sign(pulls) * np.maximum(np.abs(pulls) - penalties, 0) / diagonal - weights
        worst = np.argmax(steps**2 * diagonal)
        if steps[worst] ** 2 * diagonal[worst] < 1e-7:
            break
        weights[worst] += steps[worst]
        left -= steps[worst] * gram[worst]
    return weights


def _project(evidence: Evidence, values: Stack, tuning: Tuning) -> tuple[Floats, Floats]:
    """A direction in a detail, by ridge regression, and each frame's place along one learned without it."""
    owners, mass = evidence.footage.owners, evidence.shown + evidence.lacking
    # Frames drawn evenly by weight stand for the rest.
    drawn = np.searchsorted(np.cumsum(mass), (np.arange(MOST_FRAMES) + 0.5) / MOST_FRAMES * mass.sum())
    drawn, counts = np.unique(drawn, return_counts=True)
    rests = evidence.rests(values)
    # People at rest are counter-examples too, so that the direction tells little about who is in the picture.
    people, firsts = (own[:: len(rests) // MOST_FRAMES + 1] for own in np.unique(owners, return_index=True))
    rows = np.vstack([values.rows(drawn) - rests[owners[drawn]], rests[people] - rests.mean(axis=0)])
    targets = np.pad(evidence.shown[drawn] > 0, (0, len(people))).astype(float)
    counts = np.append(counts, np.full(len(people), tuning.strangeness * MOST_FRAMES / len(people)))
    kernel = (rows @ rows.T).astype(float)
    kernel += np.diag(tuning.detail_ridge * (np.diag(kernel)[: len(drawn)].mean() + 1e-9) / counts)

    def direction(used: Bools) -> Floats:
        return np.asarray(
            np.linalg.solve(kernel[np.ix_(used, used)], targets[used]).astype(np.float32) @ rows[used]
        )

    whole, folds = direction(np.ones(len(rows), bool)), _folds(evidence)
    if not folds.any():
        return whole, values @ whole
    numbers, own = np.unique(folds, return_inverse=True)
    partial = np.column_stack([direction(folds[np.append(drawn, firsts)] != fold) for fold in numbers])
    shifts = rests @ (whole[:, None] - partial)
    return whole, (values @ partial)[np.arange(len(own)), own] + shifts[owners, own]


def _folds(evidence: Evidence) -> Ints:
    """Each frame's fold: that of its person if several have marks, or else that of the nearest mark."""
    owners, times = evidence.footage.owners, evidence.footage.clock.times
    if len(marked := np.unique(owners[evidence.shown > 0])) >= 3:
        return np.asarray(np.searchsorted(marked, owners) % FOLDS)
    middles = np.sort([times[mark].mean() for mark in evidence.marks])
    return np.asarray(np.searchsorted((middles[1:] + middles[:-1]) / 2, times) % FOLDS)
