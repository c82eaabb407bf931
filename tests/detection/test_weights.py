"""What is learned from the marks: which features, and at what cost."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from actors import assert_events, marks, perform

import mien
from mien import synthetic
from mien.annotations import Mark
from mien.detection.features import columns_of, details_of, population
from mien.detection.learning import learn_detector
from mien.detection.measured import Measured
from mien.detection.stack import Stack
from mien.detection.tuning import Tuning
from mien.detection.weights import fit_action

NAMES = [column.name for column in columns_of("mesh")]
STARTS = (2, 6, 10)


def excerpt(seconds, spans, moves=(), name="a", noise=1.0):
    """In each (column, start, end) of ``moves``, that column is higher by eight of its usual spreads."""
    times, random = np.arange(max(round(seconds * 30), 1)) / 30, np.random.default_rng(list(name.encode()))
    columns = noise * random.normal(size=(len(times), len(NAMES)))
    for column, start, end in moves:
        columns[slice(*np.searchsorted(times, [start, end])), NAMES.index(column)] += 8
    columns = (columns * population("mesh").within[: len(NAMES)]).astype(np.float32)
    details = [noise * random.normal(size=(len(times), 20)).astype(np.float32) for _ in details_of("mesh")]
    own = [Mark(Path(name), name, label=label, start=start, end=end) for label, start, end in spans]
    return Measured(own, None, times, columns, [Stack([own]) for own in details])


def learned(*excerpts):
    return learn_detector(excerpts, "mesh", Tuning()).actions


def thrice(name, seconds):
    return [(name, start, start + seconds) for start in STARTS]


def used(action):
    return {name for name, weight in zip(NAMES, action.weights, strict=False) if weight}


@pytest.mark.parametrize("count", [1, 3])
def test_a_named_signal_carries_what_the_details_show_too(count):
    one = excerpt(14, thrice("blink", 0.2)[:count], thrice("eye_open_both", 0.2)[:count])
    for detail in one.details:
        detail.pieces[0] += one.columns[:, :1] / one.columns[:, 0].std()
    (action,) = learned(one)
    assert action.shares[0] > 0.7


def test_a_clear_action_uses_one_part_of_the_face():
    one = excerpt(14, thrice("blink", 0.2), thrice("eye_open_both", 0.2))
    mouth, spreads = NAMES.index("mouth_width"), one.columns.std(axis=0)
    one.columns[:, mouth] += 0.4 * one.columns[:, 0] * spreads[mouth] / spreads[0]
    assert used(*learned(one)) == {"eye_open_both"}


def test_what_another_action_shares_counts_for_less():
    both = [*thrice("mouth_open", 1), *thrice("pitch", 1), ("mouth_open", 12, 13)]
    (alone,) = learned(excerpt(12, thrice("a", 1), both))
    beside, _ = learned(excerpt(14, [*thrice("a", 1), ("b", 12, 13)], both))
    assert beside.shares[NAMES.index("mouth_open")] < alone.shares[NAMES.index("mouth_open")] / 2


def test_texture_tells_a_tongue_from_an_open_mouth(tmp_path):
    events = [*thrice("tongue", 1.2), ("mouth-open", 4, 5.2), ("mouth-open", 8, 9.2)]
    taught, other = (
        synthetic.write_video(tmp_path / f"{seed}.mp4", 12, events, seed, fps=7.5) for seed in (1, 2)
    )
    model = mien.fit(marks(taught, [*events[:3], ("(coded)", 0, 12)]))
    assert_events(model.scan(other), events[:3])
    details = [detail.name for detail in details_of("mesh")]
    assert model._detector.actions[0].shares[-len(details) :][details.index("texture_mouth")] > 0.2


def test_one_mark_is_enough_to_begin(tmp_path):
    events = thrice("smile", 1)
    model = mien.fit(marks(perform(tmp_path / "a.csv", 4, events[:1]), events[:1]))
    assert_events(model.scan(perform(tmp_path / "b.csv", 14, [*events, ("frown", 4, 5)])), events)


AWKWARD = {
    "a mark fills its recording": [excerpt(3, [("a", 0, 3)])],
    "a brief one does": [excerpt(0.2, [("a", 0, 0.2)])],
    "marks leave no background": [excerpt(4, [("a", 0, 2), ("b", 2, 4)], [("pitch", 0, 2)])],
    "nothing moves": [excerpt(14, thrice("a", 1), noise=0)],
    "one frame": [excerpt(0, [("a", 0, 1)])],
    "a still beside video": [excerpt(0, [("a", None, None)]), excerpt(14, thrice("b", 1), name="b")],
    "an excerpt has no frame": [
        excerpt(14, thrice("a", 1)),
        excerpt(1, [("b", None, None)], name="b").take(np.zeros(30, bool)),
    ],
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_footage_gives_finite_weights(case):
    actions = learned(*AWKWARD[case])
    assert actions
    for action in actions:
        assert np.isfinite([*action.weights, *action.shares, action.threshold]).all()


@pytest.mark.parametrize("kept", ["pose_", "AU"])
def test_a_table_of_pose_or_of_units_alone_teaches(tmp_path, kept):
    events = thrice("nod", 1.2)
    table = pd.read_csv(path := perform(tmp_path / "a.csv", 14, events))
    table["AU12_r"] = sum(2.0 * table["timestamp"].between(start, end) for _, start, end in events)
    table.filter(regex=f"^(frame|timestamp|success|{kept})").to_csv(path, index=False)
    assert_events(mien.fit(marks(path, events)).scan(path), events)


def test_each_of_many_actions_is_learned_from_a_bounded_sample(monkeypatch):
    clips = [
        excerpt(0.2, [(f"action {number % 20}", None, None)], [(NAMES[number % 18], 0, 1)], str(number))
        for number in range(400)
    ]
    sizes = []

    def counting(evidence, *others):
        sizes.append(len(evidence.footage.people))
        return fit_action(evidence, *others)

    monkeypatch.setattr("mien.detection.learning.fit_action", counting)
    assert len(learned(*clips)) == 20
    assert 20 < min(sizes) <= max(sizes) <= 70
