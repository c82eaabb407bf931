"""What a scan keeps in the cache, and so need not do again."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import mien
from mien import synthetic
from mien.detection import chunks as measuring, features
from mien.face import chunks, recording
from mien.face.read import read_tracks
from mien.inputs import InputReader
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
    monkeypatch.setattr(recording, "track_frames", lambda *given: calls.append(1) or track_frames(*given))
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


@pytest.fixture(scope="module")
def textured(model):
    """The demo's model, with every detail in its first action's score."""
    first, *others = model._detector.actions
    widths = [(one.channel.is_upper == (one.part == "eyes")).sum() for one in features.details_of("mesh")]
    directions = [np.random.default_rng(0).normal(0, 0.05, width).astype(np.float32) for width in widths]
    weights = np.append(first.weights[: -len(widths)], np.ones(len(widths)))
    changed = mien.Model(model.settings, model._store)
    actions = [replace(first, directions=directions, weights=weights), *others]
    changed._detector = replace(model._detector, actions=actions)
    return changed


def test_a_prepared_recording_is_not_even_opened_again_wherever_its_folder_goes(
    textured, video, reads, tmp_path, monkeypatch
):
    (tmp_path / "study").mkdir()
    assert mien.prepare(shutil.copy(video, tmp_path / "study")) == []
    moved = (tmp_path / "study").rename(tmp_path / "moved") / video.name
    with monkeypatch.context() as patch:
        for name in (
            "detection.chunks.read_appearances",
            "face.read.open_clip",
            "face.chunks.open_clip",
            "detection.recordings.run_jobs",
        ):
            patch.setattr(f"mien.{name}", None)
        cached, entries = textured.scan_in_full(moved, 30), cache.usage().entries
        assert len(mien.measure(moved, 30)) == len(mien.builtin().scan_in_full(moved, 30).frames) == 60
        assert cache.usage().entries == entries
    monkeypatch.setenv("MIEN_NO_CACHE", "1")
    pd.testing.assert_frame_equal(cached.frames, textured.scan_in_full(moved, 30).frames, check_exact=True)


def test_cached_details_give_the_detectors_own_measures(textured, video, reads):
    (scanned,) = textured._scan(InputReader().inputs(video), InputReader(), None)
    (track,) = read_tracks(video, 0, 2, textured.rate)
    np.testing.assert_allclose(
        scanned.faces[1].course.measures[: len(track) - 5], textured._detector.measure(track)[:-5], atol=0.03
    )


def test_the_built_in_actions_cost_no_texture(video, reads, monkeypatch):
    monkeypatch.setattr(measuring, "measure_details", None)
    assert not mien.builtin().scan_in_full(video).failures


def test_a_scan_whose_details_overflow_the_cache_still_resumes(textured, video, reads, monkeypatch):
    monkeypatch.setenv("MIEN_CACHE_GB", "0.0001")
    pd.testing.assert_frame_equal(textured.scan_in_full(video).frames, textured.scan_in_full(video).frames)
    assert len(reads) == 3


def test_rates_that_leave_out_no_frame_share_what_is_read(video, reads):
    mien.builtin().scan(video)
    assert len(mien.measure(video)) == len(mien.measure(video, 10)) == 60
    mien.fit(pd.DataFrame({"path": [video], "label": "smile", "start": 2.5, "end": 3.3, "face": 1}))
    assert len(reads) == 3
    assert len(mien.measure(video, 9)) == 54
