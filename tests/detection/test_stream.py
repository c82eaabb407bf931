"""Live video, a frame at a time."""

import math

import numpy as np
import pandas as pd
import pytest
from actors import assert_events

import mien
from mien import synthetic
from mien.demo import RECORDING
from mien.detection.follower import MEMORY_SECONDS
from mien.media import open_clip


def updates_of(stream, path):
    with open_clip(path) as clip:
        return [stream.push(frame.rgb(), frame.time) for frame in clip.frames()]


def test_a_stream_gives_the_events_of_a_scan_as_they_start_and_end(model, studio):
    updates = updates_of(stream := model.stream(), studio / "recording.mp4")
    started = [event for update in updates for event in update.started]
    events = [event for update in updates for event in update.events] + stream.finish()
    assert_events(pd.DataFrame(events), RECORDING)
    assert sorted(event[:3] for event in started) == sorted(event[:3] for event in events)
    assert all(event.end - event.start < (1 if event.label == "nod" else 0.3) for event in started)
    assert all(update.time - event.end < 1.3 for update in updates for event in update.events)
    scores = {round(update.time, 2): update.scores[1]["smile"] for update in updates}
    assert scores[2.0] > 0.5 > scores[5.0]


def test_an_update_has_each_face_s_box_and_signals():
    stream, frames = mien.builtin().stream(), synthetic.frames(2, [("smile", 1, 3)], fps=5)
    first, *_, last = [stream.push(np.hstack([picture, picture]), now) for now, picture in frames]
    assert first.scores.keys() == first.boxes.keys() == first.signals.keys() == {1, 2}
    left, top, right, bottom = first.boxes[2]
    assert 320 < left < 480 < right < 640 and 0 < top < 120 < bottom < 240
    assert last.signals[1]["mouth_width"] > first.signals[1]["mouth_width"] + 0.03
    assert all(map(math.isfinite, [*last.signals[1].values(), *last.scores[1].values()]))
    assert {"eye_open_left", "eye_open_right", "yaw"} < last.signals[1].keys()


def test_a_stream_reports_a_face_that_leaves(model):
    stream = model.stream()
    updates = [stream.push(picture * (now < 1), now) for now, picture in synthetic.frames(2)]
    assert (list(updates[0].scores), updates[-1].scores) == ([1], {})
    assert [event[:4] for event in stream.finish()] == [(1, "(missing)", 1.0, 1.96)]


def test_a_face_that_is_long_gone_is_forgotten_but_for_when_it_left(model):
    stream, (_, picture) = model.stream(), next(synthetic.frames(1))
    for now, shown in [(0, picture), (1, 0 * picture), (MEMORY_SECONDS + 2, 0 * picture)]:
        stream.push(shown, now)
    assert not stream._followers
    assert [event[:4] for event in stream.push(picture, 200).events] == [(1, "(missing)", 1, 200)]


def test_a_selection_reports_only_its_actions(model):
    _, picture = next(synthetic.frames(1))
    assert list(model.select("left-wink").stream().push(picture, 0).scores[1]) == ["left-wink"]


def test_a_frame_that_is_refused_costs_the_stream_nothing(model):
    stream, (_, picture) = model.stream(), next(synthetic.frames(1))
    stream.push(picture, 1)
    for frame, time in [(picture, 1), (picture, math.nan), (picture / 255, 2)]:
        with pytest.raises(mien.MienError):
            stream.push(frame, time)
    assert list(stream.push(picture, 3).scores) == [1]
