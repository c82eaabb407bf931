"""Frames as they happen, from files and from a stand-in for OpenCV's camera."""

import threading
import time
from contextlib import closing

import numpy as np
import pytest
from cameras import FakeCamera

import mien
from mien import synthetic
from mien.media import camera
from mien.media.camera import live_frames

BLUE_LEFT = np.zeros((48, 64, 3), np.uint8)
BLUE_LEFT[:, :32, 0] = 255  # As OpenCV gives it: blue first.


@pytest.fixture(scope="module")
def second(tmp_path_factory):
    return synthetic.write_frames(tmp_path_factory.mktemp("live") / "second.mp4", [BLUE_LEFT] * 31, 30)


def test_a_file_comes_no_faster_than_it_plays(second):
    began = time.perf_counter()
    seen = [(frame.time, time.perf_counter() - began) for frame in live_frames(second)]
    assert seen[-1][0] == pytest.approx(1)
    assert all(shown <= elapsed + 0.02 for shown, elapsed in seen)


def test_a_slow_caller_loses_frames_and_not_time(second):
    times = []
    for frame in live_frames(second):
        times.append(frame.time)
        time.sleep(0.3)
    assert len(times) < 12 and times[-1] == pytest.approx(1)


def test_a_camera_gives_timed_rgb_and_is_let_go(monkeypatch):
    device = FakeCamera(monkeypatch, [BLUE_LEFT] * 1000)
    with closing(live_frames("2", mirror=True)) as frames:
        first, second = next(frames), next(frames)
    assert 0 <= first.time < second.time
    assert first.rgb()[0, [0, -1]].tolist() == [[0, 0, 0], [0, 0, 255]]
    assert device.number == 2 and device.released.wait(5)


@pytest.mark.parametrize(
    ("pictures", "hangs", "message"),
    [
        (None, False, "Camera 0 cannot be opened"),
        ([], False, "gives no picture. Close any other program"),
        ([], True, "gives no picture"),
        ([BLUE_LEFT] * 3, False, "has stopped giving pictures"),
        ([BLUE_LEFT] * 3, True, "has stopped giving pictures"),
    ],
)
def test_a_camera_that_is_absent_busy_or_unplugged_is_named(monkeypatch, pictures, hangs, message):
    monkeypatch.setattr(camera, "SILENT_SECONDS", 0.5)
    FakeCamera(monkeypatch, pictures, hangs)
    with pytest.raises(mien.MienError, match=message):
        list(live_frames(0))


def test_waiting_for_a_camera_can_be_cancelled(monkeypatch):
    FakeCamera(monkeypatch, [], hangs=True)
    cancel = threading.Event()
    threading.Timer(0.1, cancel.set).start()
    with mien.listening(print, cancel), pytest.raises(mien.Cancelled):
        next(live_frames(0))


def test_a_source_that_is_no_camera_and_no_video_is_refused(tmp_path):
    (tmp_path / "notes.mp4").write_text("not a video")
    for source, message in [
        (200, "no camera 200"),
        (tmp_path / "gone.mp4", "no such file"),
        (tmp_path / "notes.mp4", "cannot be read"),
    ]:
        with pytest.raises(mien.MienError, match=message):
            next(live_frames(source))
