"""When a stream announces starts and ends, on made-up measurements of one face."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

import mien
from mien.detection.detector import Frames
from mien.detection.features import population
from mien.detection.follower import Follower
from mien.detection.likeness import MarkedSpans


@pytest.fixture(scope="module")
def detector():
    return mien.builtin(["blink", "smile"])._detectors[0]


def change(detector, label):
    """The least change of the columns that raises an action's score by 1."""
    weights = detector.actions[detector.labels.index(label)].weights[: detector.width]
    return weights / (weights @ weights)


def face(detector, times, events, seed=0):
    """Each frame's measures: the usual face with a little noise, and each (action, start, end)."""
    rest, _, within = (own[: detector.width] for own in population("mesh"))
    measures = rest + 0.1 * within * np.random.default_rng(seed).normal(size=(len(times), detector.width))
    for label, start, end in events:
        amount = np.clip(np.minimum(times - start, end - times) / 0.04, 0, 1)
        measures += 1.2 * amount[:, None] * change(detector, label)
    return measures.astype(np.float32)


def follow(detector, times, measures, labels=None):
    """The started and the ended events. It checks that each start has one end, before the next start."""
    follower, started, ended, under_way = Follower(detector, labels or detector.labels, 1), [], [], {}
    for time, row in zip(times.tolist(), measures, strict=True):
        ends, starts = follower.push(time, row[None] if np.isfinite(row).any() else None)
        assert all(under_way.pop(one.label).start == one.start <= one.end <= time + 0.001 for one in ends)
        assert all(under_way.setdefault(one.label, one) is one for one in starts)
        started, ended = started + starts, ended + ends
    last = follower.finish()
    assert sorted(one.label for one in last) == sorted(under_way)
    assert follower.finish() == []
    return started, ended + last


def assert_spans(events, expected, within=0.2):
    assert [one.label for one in events] == [label for label, _, _ in expected]
    np.testing.assert_allclose([one[2:4] for one in events], [one[1:] for one in expected], atol=within)


@pytest.mark.parametrize("fps", [15, 30, 60])
def test_starts_are_prompt_and_ends_are_right_at_any_frame_rate(detector, fps):
    times, events = np.arange(0, 9, 1 / fps), [("blink", 1, 1.2), ("smile", 2, 4), ("smile", 5, 6)]
    started, ended = follow(detector, times, face(detector, times, events))
    assert_spans(ended, events)
    delays = [one.end - start for one, (_, start, _) in zip(started, events, strict=True)]
    assert min(delays) > 0 and max(delays) < 0.2 + 1 / fps


@pytest.mark.parametrize("seed", range(4))
def test_dropped_frames_split_no_event(detector, seed):
    random, times = np.random.default_rng(seed), np.arange(0, 12, 1 / 30)
    stall = random.uniform(3, 4)
    times = times[(random.random(len(times)) > 0.4) & ((times < stall) | (times > stall + 0.8))]
    events = [("smile", 2, 6), ("smile", 9, 11)]
    assert_spans(follow(detector, times, face(detector, times, events, seed))[1], events, within=0.3)


@pytest.mark.parametrize("seed", range(6))
def test_every_start_has_one_end_whatever_the_face_does(detector, seed):
    random = np.random.default_rng(seed)
    times = np.cumsum(random.choice([1 / 60, 1 / 15, 0.5, 3], 300, p=[0.3, 0.67, 0.02, 0.01]))
    events = [
        (random.choice(detector.labels), start, start + random.exponential(1))
        for start in random.uniform(0, times[-1], 20)
    ]
    measures = face(detector, times, events, seed)
    for first in random.integers(len(times), size=8):
        measures[first : first + random.integers(1, 12), random.choice([0, 6]) :] = np.nan
    assert follow(detector, times, measures)[0]


def test_a_long_smile_that_wavers_is_one_event(detector):
    times = np.arange(0, 30, 1 / 15)
    measures = face(detector, times, [("smile", 8, 26)])
    measures[(times > 9) & (times < 25) & (times % 3 < 0.1)] -= change(detector, "smile")
    assert_spans(follow(detector, times, measures)[1], [("smile", 8, 26)])


@pytest.mark.parametrize("hidden", [np.s_[:], np.s_[6:]], ids=["absent", "covered"])
def test_an_event_ends_where_it_is_lost_from_view_but_outlives_a_flicker(detector, hidden):
    times = np.arange(0, 6, 1 / 30)
    measures = face(detector, times, [("smile", 2, 9)])
    measures[((times > 3) & (times < 3.15)) | (times > 4), hidden] = np.nan
    follower = Follower(detector, ["smile"], 1)
    ends = {
        time: follower.push(time, row[None] if np.isfinite(row).any() else None)[0]
        for time, row in zip(times.tolist(), measures, strict=True)
    }
    ((time, events),) = [(time, events) for time, events in ends.items() if events]
    assert time < 4.5
    assert_spans(events, [("smile", 2, 4)])


@pytest.mark.parametrize("seconds", [0.5, 3, 10])
def test_a_face_that_is_first_seen_smiling_is_heard_the_next_time(detector, seconds):
    times, later = np.arange(0, seconds + 6, 1 / 15), ("smile", seconds + 3, seconds + 5)
    started, ended = follow(detector, times, face(detector, times, [("smile", -1, seconds), later]))
    assert_spans([one for one in ended if one.end > seconds + 0.5], [later])
    assert started[-1].end < later[1] + 0.3


def test_a_face_that_rests_unlike_others_starts_nothing_until_it_moves(detector):
    times = np.arange(0, 8, 1 / 15)
    measures = face(detector, times, [("smile", 6, 7)]) + 0.6 * change(detector, "smile")
    assert_spans(follow(detector, times, measures)[1], [("smile", 6, 7)])


def test_an_action_yields_to_a_rival_that_is_not_reported(detector):
    smile = detector.actions[1]
    weak = replace(smile, label="smirk", threshold=1.3 * smile.threshold)
    times = np.arange(0, 5, 1 / 30)
    measures = face(detector, times, [("smile", 2, 4)])
    for rivals, count in (([], 1), (["smile"], 0)):
        both = replace(detector, actions=[smile, replace(weak, rivals=rivals)])
        assert len(follow(both, times, measures, ["smirk"])[0]) == count


def test_a_movement_like_one_that_was_marked_none_is_not_announced(detector):
    times, events = np.arange(0, 8, 1 / 30), [("blink", 2, 2.2), ("blink", 5, 5.2)]
    measures = face(detector, times, events)
    measures[(times > 5) & (times < 5.2), -3] += 40  # The head tips down.
    frames = Frames(times, measures, np.zeros(len(times), bool))
    true, false = detector.outlines(frames, np.array([2.0, 5]), np.array([2.2, 5.2]))[:, None]
    assert_spans(follow(detector, times, measures)[1], events)
    taught = replace(
        detector,
        actions=[replace(detector.actions[0], refused=false)],
        marked=MarkedSpans(["blink"], [""], true),
    )
    assert_spans(follow(taught, times, measures)[1], events[:1])


def test_a_follower_holds_no_more_after_ten_minutes_than_after_four(detector):
    times, follower, sizes = np.arange(0, 601.0), Follower(detector, detector.labels, 1), []
    events = [("smile", start, start + 3) for start in range(5, 600, 20)]
    for time, row in zip(times.tolist(), face(detector, times, events), strict=True):
        follower.push(time, row[None])
        sizes += [len(pickle.dumps(follower._past)) + len(pickle.dumps(follower._recent))] * (
            time in (240, 600)
        )
    assert sizes[1] <= sizes[0]


def test_a_smile_is_heard_after_a_long_hint_of_one(detector):
    times = np.arange(0, 42, 1 / 15)
    measures = face(detector, times, [("smile", 39, 41)])
    hint = detector.actions[1].edge * detector.actions[1].tuning.ceiling + 0.15
    measures += np.interp(times, [30, 31, 39, 39.1], [0, hint, hint, 0])[:, None] * change(detector, "smile")
    started, ended = follow(detector, times, measures)
    assert len(started) == 1 and started[0].end < 39.3 and ended[0].end == pytest.approx(41, abs=0.2)


def test_a_pose_that_is_like_a_none_waits_until_it_has_lasted(detector):
    times = np.arange(0, 9, 1 / 30)
    measures = face(detector, times, [("smile", 2, 2.4), ("smile", 5, 8)])
    frames = Frames(times, measures, np.zeros(len(times), bool))
    true = detector.outlines(frames, np.array([5.0]), np.array([8.0]))
    assert len(follow(detector, times, measures)[1]) == 2
    smile = replace(detector.actions[1], refused=0.3 * true)
    taught = replace(detector, actions=[smile], marked=MarkedSpans(["smile"], [""], 2.5 * true))
    assert_spans(follow(taught, times, measures)[1], [("smile", 5, 8)])


def test_a_score_that_swings_about_rest_is_no_pose(detector):
    times = np.arange(0, 9, 1 / 30)
    swing = -np.sin(2 * np.pi * (times - 5) / 0.8) * ((times > 5) & (times < 7.4))
    measures = face(detector, times, []) + 0.8 * swing[:, None] * change(detector, "smile")
    assert follow(detector, times, measures)[0] == []


def test_a_second_smile_is_announced_though_the_first_never_quite_passed(detector):
    times = np.arange(0, 20, 1 / 15)
    amount = np.interp(times, [9.9, 10, 12, 12.1, 14, 14.1, 17, 17.1], [0, 1.2, 1.2, 0.3, 0.3, 1.2, 1.2, 0])
    measures = face(detector, times, []) + amount[:, None] * change(detector, "smile")
    assert_spans(follow(detector, times, measures)[1], [("smile", 10, 12), ("smile", 14, 17)], within=0.3)
