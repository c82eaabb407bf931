"""Scanning synthetic video: rest, several faces, resuming and clusters."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pandas as pd
import pytest
from actors import assert_events

import mien
from mien import synthetic

SMILES = [("smile", start, start + 2.0) for start in (5.0, 29.0, 64.0, 100.0, 140.0, 170.0)]


@pytest.fixture(scope="module")
def long_video(tmp_path_factory):
    return synthetic.write_video(tmp_path_factory.mktemp("long") / "long.mp4", 180, SMILES, 3, fps=7.5)


def test_five_minutes_of_rest_under_drifting_light_and_a_sliding_patch(model, tmp_path):
    found = model.scan(
        synthetic.write_video(tmp_path / "rest.mp4", 300, seed=21, drift=True, patch=True, fps=7.5)
    )
    assert (found["label"] != "(missing)").sum() <= 1
    assert (found["label"] == "(missing)").sum() >= 12


def test_each_face_has_its_own_events_and_they_teach_again(model, tmp_path):
    left = synthetic.frames(12, [("smile", 8, 10)], seed=1, fps=15)
    right = synthetic.frames(12, [("brow-raise", 1, 2.5), ("brow-raise", 7.5, 9)], seed=2, fps=15)
    both = (np.hstack([one * (now >= 4), other]) for (now, one), (_, other) in zip(left, right, strict=True))
    path = synthetic.write_frames(tmp_path / "two.mp4", both, 15)
    found = model.scan(path)
    assert found.iloc[0][["face", "label", "start", "end"]].tolist() == [1, "(missing)", 0, 4]
    assert_events(found[found["face"] == 1], [("smile", 8, 10)])
    assert_events(found[found["face"] == 2], [("brow-raise", 1, 2.5), ("brow-raise", 7.5, 9)])
    assert set(model.scan(path, face="right")["face"]) == {2}
    with pytest.raises(mien.MienError, match="no face 3; it has 2"):
        model.scan(path, face=3)
    # Face 2 is alone during its first event, and must still answer to its number.
    again = mien.fit(found).predict(found.assign(start=found["start"] - 0.3, end=found["end"] + 0.3)[1:])
    assert again["label"].tolist() == ["smile", "brow-raise", "brow-raise"]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals")
def test_a_killed_scan_carries_on_to_the_same_events(model, studio, long_video, tmp_path):
    command = [
        sys.executable,
        "-m",
        "mien",
        "scan",
        studio / "demo.mien",
        long_video,
        "-o",
        tmp_path / "out.csv",
    ]
    environment = os.environ | {"MIEN_CACHE": str(tmp_path / "cache")}

    def entries():
        return {path.name: path.stat().st_ino for path in tmp_path.glob("cache/*/[!.]*.npz")}

    with subprocess.Popen(command, env=environment, start_new_session=True) as first:
        while len(entries()) < 6 and first.poll() is None:
            time.sleep(0.01)
        os.killpg(first.pid, signal.SIGKILL)
    done = entries()
    assert not (tmp_path / "out.csv").exists()
    subprocess.run(command, env=environment, check=True)
    assert done.items() < entries().items(), "finished chunks are kept, not made again"
    resumed = pd.read_csv(tmp_path / "out.csv")
    assert_events(resumed, SMILES)
    pd.testing.assert_frame_equal(resumed.iloc[:, 1:], model.scan(long_video).iloc[:, 1:], atol=2e-3)


def test_on_a_very_still_face_an_action_alone_has_the_events_of_a_full_scan(model, long_video):
    """A smile narrows the eyes a little, and nothing else moves a wink's score."""
    assert_events(full := model.scan(long_video), SMILES)
    for action in model.actions:
        alone = model.select(action).scan(long_video, rate=model.rate)
        assert alone.to_numpy().tolist() == full[full["label"] == action].to_numpy().tolist()


def test_a_cluster_that_loses_a_worker_gives_the_same_events(model, long_video, monkeypatch):
    distributed = pytest.importorskip("distributed", reason="needs the dask extra")
    plain, killed = model.scan(long_video), []
    monkeypatch.setenv("MIEN_NO_CACHE", "1")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options, silence_logs=logging.CRITICAL) as cluster:

        def kill_a_busy_worker():
            deadline = time.monotonic() + 60
            while not killed and time.monotonic() < deadline:
                if all(worker.processing for worker in list(cluster.scheduler.workers.values())):
                    killed.append(cluster.workers[0].pid)
                    os.kill(killed[0], signal.SIGTERM if os.name == "nt" else signal.SIGKILL)
                time.sleep(0.02)

        threading.Thread(target=kill_a_busy_worker, daemon=True).start()
        found = model.scan(long_video, scheduler=cluster.scheduler_address)
    assert killed
    pd.testing.assert_frame_equal(found, plain, atol=2e-3)


def test_a_bad_rate_and_a_scan_of_nothing_readable_are_errors(model, studio, tmp_path):
    with pytest.raises(mien.MienError, match="rate is 'fast'"):
        model.scan(studio / "recording.mp4", rate="fast")
    with pytest.raises(mien.MienError, match=r"gone\.mp4"):
        model.scan(tmp_path / "gone.mp4")
