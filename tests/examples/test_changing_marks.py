"""Marks can be added, moved, relabelled and removed, in any order."""

import logging
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from actors import clips, marks, perform

import mien
from mien.annotations import Mark, spans
from mien.detection.measured import Measured
from mien.detection.stack import Stack
from mien.examples.surroundings import wanted_time

EVENTS = [
    (action, start, start + 1.2)
    for start, action in zip(range(2, 70, 6), ["smile", "frown"] * 6, strict=True)
]


@pytest.fixture
def path(tmp_path):
    return perform(tmp_path / "a.csv", 75, EVENTS)


def taught(model):
    return sorted(map(tuple, model.examples[["label", "start", "end"]].to_numpy().tolist()))


def assert_same_store(one, other):
    for ours, theirs in zip(one._store.excerpts, other._store.excerpts, strict=True):
        np.testing.assert_equal(*(own.track.take(slice(None)).arrays() for own in (ours, theirs)))
        np.testing.assert_equal(ours.background(), theirs.background())
    assert taught(one) == taught(other)


@pytest.mark.parametrize("seed", range(3))
def test_two_steps_give_the_model_of_one(path, tmp_path, seed):
    other = perform(tmp_path / "b.csv", 75, EVENTS, person="b")
    table = pd.concat([marks(path, [*EVENTS, ("(coded)", 0, 75)]), marks(other, EVENTS[:5])])
    shuffled = table.sample(frac=1, random_state=seed)
    mien.fit(shuffled[:6]).save(tmp_path / "m.mien")
    at_once, in_steps = mien.fit(table), mien.load(tmp_path / "m.mien").add(shuffled[6:])
    assert_same_store(at_once, in_steps)
    pd.testing.assert_frame_equal(at_once.scan(other), in_steps.scan(other))


@pytest.mark.parametrize("seed", range(20))
def test_more_marks_never_call_for_more_of_a_recording_that_they_are_not_in(seed):
    random = np.random.default_rng(seed)

    def some(name):
        starts = random.uniform(0, 900, random.integers(1, 60))
        labels = random.choice(["smile", "(coded)"], len(starts))
        return [
            Mark(Path(name), name, label, None, at, at + 40) for label, at in zip(labels, starts, strict=True)
        ]

    old, subject = some("a"), (Path("a"), None)
    before, after = wanted_time(old)[subject], wanted_time(old + some("b"))[subject]
    assert spans.length(after) > 0 == spans.length(spans.difference(after, before))


def test_a_later_mark_moves_or_rejects_an_earlier_one(path, caplog):
    first = marks(path, EVENTS[:4])
    second = marks(path, [("smile", 2.2, 3.3), ("(none)", 8.1, 9.2), ("frown", 14, 15.2)], face=1)
    with caplog.at_level(logging.INFO, "mien"):
        together = mien.fit([first, second])
    assert "replace 2 earlier" in caplog.text
    assert taught(together) == sorted([*second.iloc[:, :3].itertuples(index=False), *EVENTS[2:4]])
    assert_same_store(together, mien.fit(first).add(second))
    assert ("frown", 8, 9.2) in taught(restored := together.add(first))
    assert "(none)" not in set(restored.examples["label"])


def test_a_false_alarm_beside_an_action_in_one_file_leaves_that_action(path):
    rows = [*EVENTS[:2], ("(none)", 2.1, 3.2)]
    assert taught(mien.fit(marks(path, rows))) == sorted(rows)


def test_marks_are_rejected_and_removed_with_the_recording_gone(path):
    model, fewer = mien.fit(marks(path, EVENTS[:3])), mien.fit(marks(path, EVENTS[:2]))
    Path(path).unlink()
    assert_same_store(model.remove(marks(path, EVENTS[2:3])), fewer)
    assert taught(model.add(marks(path, [("(none)", 14, 15.2)]))) == [("(none)", 14, 15.2), *taught(fewer)]
    assert "no face is visible" in str(*model.add(marks(path, EVENTS[-1:])).left_out)
    with pytest.raises(mien.MienError, match="does not exist"):
        model.add(marks(path + ".csv", EVENTS[:1]))


def test_a_clip_given_again_takes_its_new_label_unless_it_was_recorded_over(tmp_path):
    examples = clips(tmp_path, ["smile", "frown"])
    model, again = mien.fit(examples), examples[:1].assign(label="squint")
    assert model.add(again).examples["label"].tolist() == ["smile", "frown", "frown", "squint"]
    perform(Path(again["path"][0]), 1, [("squint", -1, 2)])
    assert model.add(again).examples["label"].tolist() == [*examples["label"], "squint"]


def test_the_weights_reach_the_scan(path):
    scores = [
        mien.fit(marks(path, EVENTS[:4]), **weights).scan_in_full(path).frames["score_smile"].tolist()
        for weights in ({}, {"lambda_l": 2}, {"lambda_g": 6})
    ]
    assert scores[0] not in scores[1:]


def test_a_recording_is_known_again_after_its_folder_has_moved(tmp_path):
    (tmp_path / "here").mkdir()
    model = mien.fit(marks(perform(tmp_path / "here" / "a.csv", 30, EVENTS), EVENTS[:3]))
    path = (tmp_path / "here").rename(tmp_path / "there") / "a.csv"
    assert model.suggest(path, count=1)["start"].min() > 15.2
    corrected = model.add(marks(path, [("(none)", 14, 15.2)]))
    assert (taught(corrected)[0], corrected.examples["path"].tolist()) == (
        ("(none)", 14, 15.2),
        [str(path)] * 3,
    )
    (tmp_path / "other").mkdir()
    namesake = marks(perform(tmp_path / "other" / "a.csv", 30, EVENTS, person="b", identity=8), EVENTS[:1])
    assert len(corrected.add(namesake).examples) == 4


def test_a_none_that_names_an_action_corrects_only_that_one(tmp_path):
    events = [("smile", 2, 3), ("frown", 2, 3), ("smile", 6, 7), ("frown", 10, 11)]
    path = perform(tmp_path / "a.csv", 14, events)
    rejections = marks(
        path, [("(none)", 2, 3), ("(none)", 6, 7), ("(none)", 6, 7)], action=["Frown", "frown", "nod"]
    )
    model = mien.fit(marks(path, events)).add(rejections)
    assert sorted(model.examples.fillna("")[["start", "label", "action"]].itertuples(index=False)) == [
        (2, "(none)", "frown"),
        (2, "smile", ""),
        (6, "(none)", "frown"),
        (6, "(none)", "nod"),
        (6, "smile", ""),
        (10, "frown", ""),
    ]
    assert model.remove(rejections[:2]).examples["action"].dropna().tolist() == ["nod"]


def test_a_point_event_stays_one_and_half_a_second_is_not_one(tmp_path):
    path = perform(tmp_path / "a.csv", 10, [("smile", 0, 0.4), ("smile", 3, 3.5), ("smile", 6, 6.5)])
    mien.fit(marks(path, [("smile", 0.1, 0.1), ("smile", 3, 3.5), ("smile", 6.2, 6.2)])).save(
        tmp_path / "m.mien"
    )
    assert [mark.is_point for mark in mien.load(tmp_path / "m.mien")._store.marks] == [True, False, True]


def test_a_new_mark_has_only_its_own_frames_measured(tmp_path, monkeypatch):
    events = [("smile", 2, 3), ("smile", 40, 41), ("smile", 18, 19)]
    path = perform(tmp_path / "a.csv", 45, events)
    expected, first = mien.fit(marks(path, events))._measured, mien.fit(marks(path, events[:2]))
    held, counts, measure = len(first._measured[0].times), [], Measured.of
    monkeypatch.setattr(Measured, "of", lambda one: counts.append(len(one)) or measure(one))
    (found,) = first.add(marks(path, events[2:]))._measured
    assert sum(counts) == len(found.times) - held
    for own, other in zip(
        *([one.times, one.columns, *map(Stack.whole, one.details)] for one in (found, *expected)), strict=True
    ):
        np.testing.assert_allclose(own, other, atol=1e-5)
