"""What is held in pieces reads as it would whole, and a new mark copies little of it."""

import numpy as np
import pytest
from actors import marks, perform

import mien
from mien.detection.detector import filled
from mien.detection.stack import Stack
from mien.examples.pieces import PiecedTrack
from mien.face.track import Track, joined


def random_track(random):
    times = np.sort(random.choice(np.arange(0, 130, 0.5), 40, replace=False))
    shapes = (3, 3), (3,), (2, 2), (0,)
    return Track("mesh", times, random.random((40, 2)) < 0.7, *(random.random((40, *own)) for own in shapes))


@pytest.mark.parametrize("seed", range(5))
def test_a_track_in_pieces_reads_as_a_whole_one(seed):
    random = np.random.default_rng(seed)
    earlier, later = random_track(random), random_track(random)
    whole, pieced = joined([earlier, later]), PiecedTrack.of(earlier).joined(PiecedTrack.of(later))
    is_kept = random.random(len(whole)) < 0.6
    whole, pieced = whole.take(is_kept), pieced.kept(is_kept)
    for name in ("times", "present", "visible"):
        np.testing.assert_equal(getattr(pieced, name), getattr(whole, name))
    for frames in (slice(None), slice(0), slice(3, 5), slice(2, 30), whole.visible, np.array([1, 20])):
        np.testing.assert_equal(pieced.take(frames).arrays(), whole.take(frames).arrays())


@pytest.mark.parametrize("seed", range(5))
def test_a_stack_reads_as_one_array(seed):
    random = np.random.default_rng(seed)
    whole, is_wanted = random.random((30, 4)), random.random(30) < 0.8
    whole[random.integers(30, size=3), 1], whole[:, 2] = np.nan, np.nan
    stack = Stack(np.split(whole, np.sort(random.integers(31, size=8)))).filled(0).take(is_wanted)
    whole, frames, directions = filled(whole)[is_wanted], np.array([0, 3, 4, 15]), random.random((4, 2))
    np.testing.assert_allclose(stack.whole(), whole)
    np.testing.assert_allclose(stack.rows(frames), whole[frames])
    np.testing.assert_allclose(stack.mean(frames), whole[frames].mean(axis=0))
    np.testing.assert_allclose(stack @ directions, whole @ directions)


def test_a_new_mark_shares_the_distant_frames_with_the_last_model(tmp_path):
    events = [("smile", 2, 3), ("smile", 25, 26), ("smile", 95, 96), ("smile", 90, 91)]
    path = perform(tmp_path / "a.csv", 100, events)
    first = mien.fit(marks(path, events[:3]))
    assert first.rate
    both = first, first.add(marks(path, events[3:]))
    old, new = ([*model._store.excerpts[0].track.pieces.values()] for model in both)
    assert [ours is theirs for ours, theirs in zip(old, new, strict=True)] == [True, True, False]
    old, new = (model._measured[0].details[0].pieces for model in both)
    assert [ours is theirs for ours, theirs in zip(old, new, strict=True)] == [True, True, False]
