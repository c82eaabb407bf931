"""Streams on the public data. benchmarks/live.py measures more."""

import cv2
import numpy as np
import pandas as pd
import pytest

import mien
from mien.annotations.matching import match_events
from mien.media import open_clip


@pytest.fixture(scope="module")
def conversation(shared_data):
    video = shared_data / "conversation" / "conversation.webm"
    return video, pd.read_csv(video.with_name("manifest.csv")).assign(path=str(video))


def starts_and_events(model, path):
    stream = model.stream()
    with open_clip(path) as clip:
        updates = [stream.push(frame, frame.time) for frame in clip.frames()]
    events = [event for update in updates for event in update.events] + stream.finish()
    return [event for update in updates for event in update.started], events


def f1_of_time(truth, found):
    ticks = np.arange(0, 200, 0.02)[:, None]
    true, seen = (
        ((ticks >= own.start.values) & (ticks < own.end.values)).any(axis=1) for own in (truth, found)
    )
    return 2 * (true & seen).sum() / (true.sum() + seen.sum())


def test_a_stream_finds_blinks_and_smiles_as_well_as_a_scan_and_blinks_at_once(conversation):
    (video, marks), model = conversation, mien.builtin(["blink", "smile"])
    started, events = starts_and_events(model, video)
    tables = pd.DataFrame(events).assign(path=str(video)), model.scan(str(video))
    blinks, smiles = (marks[marks.label == label] for label in model.actions)
    live, scanned = (match_events(blinks, own[own.label == "blink"], 0.2) for own in tables)
    assert live.scores.f1[0] > max(scanned.scores.f1[0] - 0.05, 0.9)
    announced = np.array([event.end for event in started if event.label == "blink"])
    assert np.median(announced[live.pairs[:, 1]] - blinks.start.values[live.pairs[:, 0]]) <= 0.2
    live, scanned = (f1_of_time(smiles, own[own.label == "smile"]) for own in tables)
    assert live > max(scanned - 0.05, 0.8)


def test_a_taught_smile_is_announced_at_once_on_a_stranger_and_seldom_in_speech(conversation, shared_data):
    model = mien.fit(conversation[1].query("label in ('smile', '(coded)')"))
    paths = sorted((shared_data / "london").glob("*.jpg"))[12:14]
    stream, stills = model.stream(), [cv2.imread(path)[..., ::-1] for path in paths]
    (start,) = [one for frame in range(90) for one in stream.push(stills[frame >= 30], frame / 30).started]
    assert 1 <= start.end <= 1.2
    minute = sorted((shared_data / "grid").glob("*.mp4"))[::2]
    assert sum(len(starts_and_events(model, path)[0]) for path in minute) <= 1
