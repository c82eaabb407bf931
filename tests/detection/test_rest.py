"""Where rest is found, and how a person's own events set their height."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from actors import assert_events, marks, perform

import mien
from mien.detection.detector import Frames
from mien.detection.measured import Measured
from mien.face.read import read_tracks
from mien.signals.clock import Clock

RATE = 7.5
SMILES = [("smile", start, start + 2) for start in (2.0, 8.0, 14.0)]


@pytest.fixture(scope="module")
def smiles(tmp_path_factory):
    return mien.fit(marks(perform(tmp_path_factory.mktemp("rest") / "a.csv", 20, SMILES), SMILES))


def spans(model, rise):
    """The events in a raw score that lies this far above a known rest."""
    (action,), clock = model._detector.actions, Clock(np.arange(len(rise)) / RATE)
    standard = action.standard(clock, rise, 0.0, np.zeros((len(rise), 0)))
    hills = action.hills(clock, action.score(clock, rise, standard))
    return np.column_stack(hills.take(action.is_event(hills))[:2])


def wander(seconds, spread):
    noise = np.convolve(np.random.default_rng(0).normal(size=int(seconds * RATE)), np.hanning(15), "same")
    return spread * noise / noise.std()


@pytest.mark.parametrize("seconds", [2, 20])
@pytest.mark.parametrize("label", ["(rest)", None])
def test_a_smile_throughout_is_found_beside_the_persons_resting_clip(smiles, tmp_path, seconds, label):
    paths = [
        perform(tmp_path / name, seconds, events, person="b", identity=8)
        for name, events in (("rest.csv", []), ("smile.csv", [("smile", -1, 99)]))
    ]
    found = smiles.scan(pd.DataFrame({"path": paths, "label": [label, None], "person": "b"}))
    assert_events(found, [("smile", 0, seconds)])
    assert Path(found["path"][0]).name == "smile.csv"


@pytest.mark.parametrize("end", [75, 90])
def test_an_action_held_for_a_minute_is_one_event(smiles, tmp_path, end):
    events = [("smile", 15, end)]
    assert_events(smiles.scan(perform(tmp_path / "b.csv", 90, events, person="b")), events)


def test_an_hour_of_noise_is_not_scaled_up_into_events(smiles):
    assert len(spans(smiles, wander(3600, 0.15))) <= 3


def test_faint_events_that_stand_apart_from_the_noise_are_found(smiles):
    times = np.arange(300 * RATE) / RATE
    heights = np.where(times // 10 % 2, 0.4, 0.55)
    assert len(spans(smiles, wander(300, 0.02) + heights * (times % 10 > 8))) == 30


def test_a_slow_drift_is_no_event_but_a_faint_frozen_action_is(smiles):
    times = np.arange(60 * RATE) / RATE
    assert (len(spans(smiles, 0.3 * np.sin(times / 9))), len(spans(smiles, np.full(150, 0.35)))) == (0, 1)


def test_a_slight_movement_in_a_still_score_is_not_magnified_into_an_event(smiles):
    times = np.arange(60 * RATE) / RATE
    assert [len(spans(smiles, height * (times % 20 > 18))) for height in (0.2, 0.4)] == [0, 3]


def test_strangers_who_smile_or_rest_throughout_are_told_apart_alone(shared_data):
    table = pd.read_csv(shared_data / "london/manifest.csv")
    table["path"] = [shared_data / "london" / path for path in table["path"]]
    table["label"] = table["label"].replace({"neutral": "(rest)"})
    people = table["person"].unique()
    detector = mien.fit(table[table["person"].isin(people[:8])])._detector
    times, right = np.arange(20 * RATE) / RATE, []
    for path, label in table.loc[table["person"].isin(people[8:]), ["path", "label"]].to_numpy():
        still = Measured.of(read_tracks(path)[0])
        measures = detector.project(still.columns, still.details).repeat(len(times), axis=0)
        ((trace,),) = detector.trace([Frames(times, measures, np.zeros(len(times), bool))], None)
        right.append(detector.actions[0].is_event(trace.hills).any() == (label != "(rest)"))
    assert np.mean(right) >= 0.8
