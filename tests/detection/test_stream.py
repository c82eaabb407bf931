"""Live video, a frame at a time."""

import pandas as pd
from actors import assert_events

from mien import synthetic
from mien.demo import RECORDING
from mien.media import open_clip


def test_a_stream_gives_the_events_of_a_scan_as_they_end(model, studio):
    stream, events, scores = model.stream(), [], {}
    with open_clip(studio / "recording.mp4") as clip:
        for frame in clip.frames():
            update = stream.push(frame.rgb(), frame.time)
            assert all(frame.time - event.end < 1.3 for event in update.events)
            events += update.events
            scores[round(frame.time, 2)] = update.scores[1]["smile"]
    assert_events(pd.DataFrame(events + stream.finish()), RECORDING)
    assert scores[2.0] > 0.5 > scores[5.0]


def test_a_stream_reports_a_face_that_leaves(model):
    stream = model.stream()
    updates = [stream.push(picture * (now < 1), now) for now, picture in synthetic.frames(2)]
    assert (list(updates[0].scores), updates[-1].scores) == ([1], {})
    assert [event[:4] for event in stream.finish()] == [(1, "(missing)", 1.0, 1.96)]
