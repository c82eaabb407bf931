"""A recording is meshed only now and then. It must show what a stream, meshed in every frame, shows."""

import cv2
import numpy as np
import pandas as pd
import pytest
from scenes import appearances, follow, head, stage

import mien
from mien import synthetic
from mien.face import skipping
from mien.face.read import read_tracks
from mien.face.track import joined
from mien.face.tracker import FaceTracker
from mien.media import open_clip
from mien.media.frame import ArrayFrame
from mien.signals.named import measure_signals
from mien.synthetic.portrait import EYES, pose_portrait

FPS = 25
TIMES = np.arange(60) / FPS


@pytest.fixture
def meshed(monkeypatch):
    """The times of the frames that are given to the tracker."""
    times, step = [], FaceTracker.step

    def noted(tracker, frame, *time):
        times.extend([] if time else [frame.time])
        return step(tracker, frame, *time)

    monkeypatch.setattr(FaceTracker, "step", noted)
    return times


def bumps(half_width, *centres, times=TIMES):
    return sum(np.cos(np.clip((times - centre) / half_width, -1, 1) * np.pi / 2) ** 2 for centre in centres)


def acted(action, amounts, side=240, light=1.0, has_glasses=False, is_backlit=False):
    noise = np.random.default_rng(0)
    for amount in amounts.round(3).tolist():
        picture = pose_portrait({action: amount}).copy()
        for x, y in np.array(list(EYES.values()) * has_glasses, int).tolist():
            cv2.ellipse(picture, (x, y), (36, 26), 0, 0, 360, (0, 0, 0), 7)
            cv2.line(picture, (x - 14, y + 12), (x - 4, y - 12), (255, 255, 255), 4)
        picture = light * picture
        if is_backlit:
            picture[cv2.ellipse(np.ones(picture.shape[:2]), (265, 215), (85, 125), 0, 0, 360, 0, -1) > 0] = (
                255
            )
        small = cv2.resize(picture[50:400, 90:440], (side, side), interpolation=cv2.INTER_AREA)
        yield (small + noise.normal(0, 1.5, (side, side, 1))).clip(0, 255).astype(np.uint8)


def streamed(pictures):
    tracker = FaceTracker()
    return joined([tracker.step(picture, index / FPS)[1] for index, picture in enumerate(pictures)])


def signal(track, name):
    return next(values for one, values in measure_signals(track).items() if one.name == name).mean(axis=1)


BLINKS = bumps(0.12, 0.72, 1.28, 1.8)
BROW_RAISE = "brow-raise", 0.25 * bumps(0.25, 0.75, 1.75), "brow_outer"
CASES = {
    "slowly growing smile": ("smile", TIMES / 6, "mouth_width", {}),
    "slight brow raise": (*BROW_RAISE, {}),
    "slow small nod": ("nod", 0.15 * np.sin(2 * np.pi * TIMES), "pitch", {}),
    "blinks behind glasses": ("blink", BLINKS, "eye_open", {"has_glasses": True}),
    "blinks in a small face": ("blink", BLINKS, "eye_open", {"side": 80}),
    "blinks in a dim face": ("blink", BLINKS, "eye_open", {"light": 0.25}),
    "brow raise against the light": (*BROW_RAISE, {"light": 0.25, "is_backlit": True}),
}


@pytest.mark.parametrize("case", CASES)
def test_a_slow_slight_or_brief_action_shows_as_if_every_frame_were_meshed(case, meshed):
    action, amounts, name, options = CASES[case]
    pictures = list(acted(action, amounts, **options))
    (track,) = follow(pictures, FPS)
    found, expected = signal(track, name), signal(streamed(pictures), name)
    assert len(meshed) < 0.6 * len(TIMES)
    assert np.polyfit(amounts, found, 1)[0] / np.polyfit(amounts, expected, 1)[0] > 0.7
    assert abs(np.corrcoef(amounts, found)[0, 1]) > 0.85


@pytest.mark.parametrize(
    ("action", "strength", "half_width"),
    [("smile", 0.25, 1.0), ("brow-raise", 0.3, 0.4), ("blink", 0.6, 0.1)],
)
def test_a_slow_slight_or_brief_action_is_taught_and_found_wherever_it_falls_between_meshes(
    action, strength, half_width, tmp_path, meshed
):
    peaks, times = np.array([2.0, 5.75, 9.35]), np.arange(11 * FPS) / FPS
    pictures = acted(action, strength * bumps(half_width, *peaks, times=times))
    path = synthetic.write_frames(tmp_path / "a.mp4", pictures, FPS)
    mark = {"path": path, "label": "it", "start": 2 - half_width / 2, "end": 2 + half_width / 2}
    found = mien.fit(pd.DataFrame([mark])).scan(path, rate="all")
    assert len(set(meshed)) < len(times) / 2
    assert found[["start", "end"]].mean(axis=1).tolist() == pytest.approx(peaks, abs=half_width / 2)


@pytest.mark.parametrize("side", [160, 720])
def test_a_skipped_frame_has_the_crop_that_meshing_it_would_give(side, tmp_path, meshed):
    path = synthetic.write_video(tmp_path / "calm.mp4", 1, size=(side, side))
    (track,) = read_tracks(path)
    is_skipped = ~np.isin(track.times, meshed)
    tracker = FaceTracker()
    with open_clip(path) as clip:
        expected = joined([tracker.step(frame)[1] for frame in clip.frames()])
    assert is_skipped.mean() > 0.6
    assert np.abs(track.landmarks - expected.landmarks).mean() < side / 400
    assert np.abs(track.crops.astype(int) - expected.crops).mean() < 5
    sharpness = [np.abs(np.diff(one.crops[is_skipped].astype(int))).mean() for one in (track, expected)]
    assert sharpness[0] == pytest.approx(sharpness[1], rel=0.015)


@pytest.mark.parametrize("at", [2, 4, 5])
def test_a_change_of_one_frame_is_meshed_with_the_frames_on_either_side(at, meshed):
    follow(acted("blink", 1.0 * (np.arange(8) == at)), FPS)
    assert np.round(np.array(meshed) * FPS).tolist() == sorted({0, at - 1, at, at + 1, 7})


def test_a_second_face_leaves_and_returns_on_the_very_frame(meshed):
    both, alone = stage((head(), 40, 40), (head(), 440, 40)), stage((head(), 40, 40))
    left, right = follow([both] * 7 + [alone] * 10 + [both] * 7, FPS)
    assert left.visible.all()
    assert right.visible.tolist() == [True] * 7 + [False] * 10 + [True] * 7
    assert len(meshed) < 12


@pytest.mark.parametrize("first", [0, 7])
def test_a_still_face_is_meshed_each_half_second_and_each_sixth_frame_from_any_start(first, meshed):
    appearances((index / FPS, head()) for index in range(first, 40))
    frames = np.round(np.array(meshed) * FPS).tolist()
    assert frames[frames.index(13) :] == [13, 19, 25, 31, 37, 38, 39]


def test_few_frames_wait_in_memory_however_large_they_are(monkeypatch, meshed):
    monkeypatch.setattr(skipping, "MAX_PIXELS_WAITING", 3 * head()[..., 0].size)
    frames = (ArrayFrame(head(), index / 1000) for index in range(50))
    assert len(list(skipping.follow(FaceTracker(), frames))) == 50
    assert np.diff(meshed).max() < 0.004


def test_skipping_can_be_refused_whatever_is_cached(tmp_path, meshed):
    path = synthetic.write_video(tmp_path / "calm.mp4", 0.4)
    read_tracks(path)
    meshed.clear()
    (track,) = read_tracks(path, may_skip=False)
    assert meshed == track.times.tolist()
