"""How a score becomes events: edges, covers, blinks and answered false alarms."""

import cv2
import numpy as np
import pandas as pd
import pytest
from actors import assert_events, marks, perform

import mien
from mien.detection.hills import Hills, overlap
from mien.signals.frontal import Frontal
from mien.signals.named import SIGNALS

SMILES = [("smile", start, start + 1.2) for start in np.arange(2.0, 30, 4).tolist()]
BLINKS = [("squint", 1, 1.25), ("squint", 4, 4.3), ("squint", 7, 7.62)]


def test_hills_meet_the_spans_that_they_overlap():
    random = np.random.default_rng(0)
    starts, ends = np.sort(random.uniform(0, 100, 80)).reshape(-1, 2).T
    others = np.sort(random.uniform(-5, 105, (30, 2)), axis=1).T
    own, spans, overlaps = Hills(starts, ends, np.ones(40)).meeting(*others)
    table = np.zeros((40, 30))
    table[own, spans] = overlaps
    np.testing.assert_allclose(table, overlap(starts[:, None], ends[:, None], *others))


def test_events_start_as_early_as_their_coder_marks_them(tmp_path):
    early = [(label, start - 0.3, end) for label, start, end in SMILES]
    model = mien.fit(marks(perform(tmp_path / "a.csv", 32, SMILES), early))
    assert_events(model.scan(perform(tmp_path / "b.csv", 32, SMILES)), early, within=0.15)


def test_one_slow_blink_among_three_leaves_doubles_apart_and_a_closure_out(tmp_path):
    model = mien.fit(marks(perform(tmp_path / "a.csv", 10, BLINKS), BLINKS))
    double = [("squint", 2, 2.2), ("squint", 2.35, 2.55)]
    assert_events(model.scan(perform(tmp_path / "b.csv", 12, [*double, ("squint", 6, 9)])), double, 0.1)


def test_an_odd_look_beside_a_loss_is_no_event_but_the_start_of_a_recording_counts(tmp_path):
    model = mien.fit(marks(perform(tmp_path / "a.csv", 32, SMILES), SMILES))
    odd = [("smile", 9.35, 12.65), ("smile", 18, 23)]
    table = pd.read_csv(path := perform(tmp_path / "b.csv", 30, [("smile", -1, 0.65), *odd]))
    is_lost = table["timestamp"].between(10, 12) | table["timestamp"].between(22, 24)
    table.assign(success=1 - is_lost).to_csv(path, index=False)
    assert_events(model.scan(path), [("smile", 0, 0.65), ("smile", 18, 22)])


def test_a_loose_none_stops_the_false_alarm_in_it(tmp_path):
    path = perform(tmp_path / "a.csv", 40, [*SMILES, ("smile", 34, 35.2), ("nod", 34, 35.2)])
    assert_events(mien.fit(marks(path, [*SMILES, ("(none)", 32, 38)])).scan(path), SMILES)


def test_suggestions_are_unmarked_and_spread_over_recordings(tmp_path):
    paths = [perform(tmp_path / f"{name}.csv", 32, SMILES, name) for name in "abc"]
    suggested = mien.fit(marks(paths[0], SMILES[:3])).suggest(paths, count=6)
    assert suggested["path"].nunique() == 3
    own = suggested[suggested["path"] == paths[0]]
    assert not any(((own["start"] < end) & (own["end"] > start)).any() for _, start, end in SMILES[:3])


@pytest.mark.parametrize("glare", [0, 255])
def test_an_eye_closes_even_behind_glare(glare):
    crops, points = np.full((2, 64, 64), 120, np.uint8), np.zeros((2, 68, 2))
    points[:, [40, 41], 1] = 0.1
    cv2.circle(crops[0], (16, 17), 2, 30, -1)
    cv2.line(crops[1], (10, 18), (25, 18), 50)
    crops[:, 14:20, 20:22] = np.maximum(crops[:, 14:20, 20:22], glare)
    opened, closed = SIGNALS[0].compute(Frontal(points, crops, np.zeros((2, 0)), np.zeros((2, 0))))
    assert closed < opened / 2


def test_real_blinks_under_a_hand_are_found_and_one_answered_none_is_not(shared_data):
    video = shared_data / "portrait.mp4"
    true = pd.read_csv(shared_data / "portrait.csv").query("label == 'blink'").assign(path=str(video))
    blinks = true[["label", "start", "end"]].to_numpy().tolist()
    model = mien.fit(true[1:4])
    found = model.scan(video).query("label == 'blink'")
    assert_events(found.query("start > 6"), blinks, within=0.1)
    assert len(found) <= len(blinks) + 1, "a hand that passes her shut eyes may give one more"
    found = model.add(found.query("start < 7").assign(label="(none)")).scan(video)
    assert not found["start"].between(4, 7).any()
    assert_events(found.query("start > 10"), blinks[2:], within=0.1)
