"""What a scan keeps in the cache, and so need not do again."""

from dataclasses import replace

import pandas as pd
import pytest
from PIL import Image

import mien
from mien import synthetic
from mien.face import chunks, recording
from mien.support import cache, parallel


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return synthetic.write_video(
        tmp_path_factory.mktemp("resume") / "a.mp4", 6, [("smile", 2.5, 3.3)], fps=10
    )


@pytest.fixture
def reads(tmp_path, monkeypatch, model):
    """One entry for each chunk that is decoded. Chunks are short, and run in this process."""
    monkeypatch.setenv("MIEN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(chunks, "CHUNK_SECONDS", 2)
    monkeypatch.setattr(parallel, "MIN_TRIAL_SECONDS", 60)
    calls, track_frames = [], recording.track_frames
    monkeypatch.setattr(recording, "track_frames", lambda frames: calls.append(1) or track_frames(frames))
    return calls


def test_a_scan_whose_tracks_overflow_the_cache_still_resumes(model, video, reads, monkeypatch):
    monkeypatch.setenv("MIEN_CACHE_GB", "0.0005")  # Room for one chunk's tracks, of three.
    first = model.scan_in_full(video)
    again = model.scan_in_full(video)
    assert len(reads) == 3
    assert cache.usage().size < cache.usage().limit
    pd.testing.assert_frame_equal(first.frames, again.frames)


def test_another_model_reuses_the_tracks(model, studio, video, reads):
    strict = mien.load(studio / "demo.mien")
    actions = [replace(action, threshold=100) for action in model._detector.actions]
    strict._detectors = [replace(model._detector, actions=actions)]
    assert "smile" in set(model.scan(video)["label"])
    assert strict.scan(video).empty
    assert len(reads) == 3


def test_a_warning_is_repeated_when_the_scores_come_from_the_cache(model, tmp_path, reads, caplog):
    (folder := tmp_path / "frames").mkdir()
    for number, (_, picture) in enumerate(synthetic.frames(0.2)):
        Image.fromarray(picture).save(folder / f"{number}.png")
    model.scan(folder), model.scan(folder)
    assert (len(reads), caplog.text.count("Frames carry no times")) == (1, 2)
