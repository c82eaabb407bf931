"""mien live, on files and on a stand-in for a camera."""

import json
import os
import signal
import subprocess
import sys

import pytest
from cameras import FakeCamera

from mien import synthetic

posix = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and poll")


def told(out):
    return [(line["label"], line["event"]) for line in map(json.loads, out.splitlines())]


def test_a_file_gives_a_line_for_each_start_and_end(run, studio, tmp_path, monkeypatch):
    # No frame is dropped, or a pause of the machine could cost a whole smile.
    monkeypatch.setattr("mien.media.camera._newest", lambda frames, *_: frames)
    video = synthetic.write_video(
        tmp_path / "a.mp4", 4, [("smile", 1, 2), ("brow-raise", 1, 2), ("smile", 3, 5)]
    )
    done = run("live", studio / "demo.mien", "--source", video, "--actions", "smile")
    assert (done.status, done.err) == (0, "")
    assert told(done.out) == [("smile", "start"), ("smile", "end")] * 2
    first = json.loads(done.out.splitlines()[0])
    assert list(first) == ["time", "face", "label", "event"]
    assert first["face"] == 1 and 1 < first["time"] < 2
    assert os.listdir(tmp_path) == ["a.mp4"]  # noqa: PTH208


def test_a_camera_that_is_unplugged_ends_its_events_and_says_so(run, studio, monkeypatch):
    FakeCamera(monkeypatch, [rgb[..., ::-1] for _, rgb in synthetic.frames(2.5, [("smile", 1, 9)], fps=30)])
    done = run("live", studio / "demo.mien")
    assert told(done.out) == [("smile", "start"), ("smile", "end")]
    assert done.status == 2 and "Camera 0 has stopped giving pictures" in done.err


def test_what_is_wrong_is_said_before_any_camera_is_opened(run, monkeypatch, studio):
    camera = FakeCamera(monkeypatch, None)
    for words, message in [
        (["gone.mien"], "gone.mien"),
        ([studio / "recording.mp4"], "--source"),
        (["--actions", "wink"], "no action 'wink'"),
    ]:
        done = run("live", *words)
        assert done.status == 2 and message in done.err and camera.number is None
    assert "Camera 0 cannot be opened" in run("live").err


@pytest.fixture(scope="module")
def long_smile(tmp_path_factory):
    path = tmp_path_factory.mktemp("live") / "smile.mp4"
    return synthetic.write_video(path, 30, [("smile", 1.5, 40)], fps=5)


@pytest.fixture
def smiling(studio, long_smile):
    """The command, just after it has printed a start."""
    command = [sys.executable, "-m", "mien", "live", studio / "demo.mien", "--source", long_smile]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert told(process.stdout.readline()) == [("smile", "start")]
        yield process
        process.kill()


@posix
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_stopping_it_ends_what_has_started(smiling, stop):
    smiling.send_signal(stop)
    out, err = smiling.communicate(timeout=15)
    assert (smiling.returncode, told(out), err) == (0, [("smile", "end")], "")


@posix
def test_a_closed_pipe_ends_it_without_waiting_for_an_event(smiling):
    smiling.stdout.close()
    assert (smiling.wait(15), smiling.stderr.read()) == (0, "")
