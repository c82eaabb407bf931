"""The built-in actions: on synthetic video, as they are refined, and on the public data."""

import runpy
import zipfile

import numpy as np
import pandas as pd
import pytest
from actors import assert_events, marks, perform

import mien
from mien import synthetic

ACTED = [
    ("blink", 1, 1.25),
    ("smile", 2, 4),
    ("brow-raise", 5, 6),
    ("blink", 6.5, 6.75),
    ("blink", 6.85, 7.1),
    ("nod", 8, 9.5),
    ("shake", 10.5, 12),
    ("mouth-open", 13, 14.5),
]
TONGUES = [("tongue", start, start + 1) for start in (16, 19, 22)]


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return synthetic.write_video(tmp_path_factory.mktemp("builtin") / "a.mp4", 25, ACTED + TONGUES, fps=25)


@pytest.fixture(scope="module")
def found(video):
    return mien.builtin().scan(video)


def only(table, *labels):
    return table[table["label"].isin(labels)].reset_index(drop=True)


def test_each_is_found_with_no_teaching(found):
    parted = [("mouth-open", start, end) for _, start, end in [ACTED[1], *TONGUES]]
    assert_events(found, ACTED + parted, within=0.4)


def test_some_are_picked_in_any_case_and_the_rate_follows_the_briefest(video, found):
    assert [mien.builtin(names).rate for names in ("smile", "smile,brow-raise", "nod", None)] == [
        7.5,
        15,
        30,
        30,
    ]
    pd.testing.assert_frame_equal(
        mien.builtin().select(" Blink, SMILE").scan(video), only(found, "blink", "smile")
    )
    for wanted, message in ("frown", "no action 'frown'. Choose from blink"), (" , ", "No action was named"):
        with pytest.raises(mien.MienError, match=message):
            mien.builtin().select(wanted)


def test_saved_they_hold_no_face_and_scan_the_same(video, found, tmp_path):
    mien.builtin().save(path := tmp_path / "builtin.mien")
    assert sum(entry.file_size for entry in zipfile.ZipFile(path).infolist()) < 50_000
    assert mien.load(path).examples.empty
    pd.testing.assert_frame_equal(mien.load(path).scan(video), found)


def test_a_new_action_and_its_false_alarm_shift_no_other(video, found, tmp_path):
    refusal = marks(video, [("(none)", 13, 14.5)], action="tongue")
    mien.builtin().add(pd.concat([marks(video, TONGUES), refusal])).save(tmp_path / "more.mien")
    more = mien.load(tmp_path / "more.mien").scan(video)
    assert_events(only(more, "tongue").query("start > 12"), TONGUES)
    pd.testing.assert_frame_equal(only(more, *mien.builtin().actions), found)


def test_a_false_alarm_stops_in_a_built_in_action_and_the_rest_stay(video, found):
    refused = only(found, "brow-raise")[["path", "start", "end"]].assign(label="(none)")
    after = mien.builtin().add(refused).scan(video)
    pd.testing.assert_frame_equal(after, only(found, *set(found["label"]) - {"brow-raise"}))


@pytest.mark.parametrize("label", ["smile", "mouth-open"])
def test_a_none_typed_over_one_event_spares_another_at_the_same_time(tmp_path, label):
    video = synthetic.write_video(tmp_path / "b.mp4", 9, [("smile", 3, 6), ("mouth-open", 1.5, 6)], fps=10)
    found = (model := mien.builtin("smile,mouth-open")).scan(video)
    assert len(found) == 2
    after = model.add(only(found, label).assign(label="(none)")).scan(video)
    pd.testing.assert_frame_equal(after, only(found, *set(model.actions) - {label}))


def test_marks_teach_a_built_in_action_what_it_missed(tmp_path):
    sneers = [("sneer", start, start + 2) for start in range(3, 90, 6)]
    taught, tested = (perform(tmp_path / f"{name}.csv", 93, sneers) for name in "ab")
    assert only(mien.builtin("smile").scan(tested), "smile").empty
    as_smiles = [("smile", start, end) for _, start, end in sneers]
    assert_events(mien.builtin("smile").add(marks(taught, as_smiles)).scan(tested), as_smiles, within=0.5)


def test_a_label_is_special_only_when_added_to_them(video):
    named, unnamed = (
        mien.fit(marks(video, TONGUES).assign(label=label)).scan(video) for label in ("blink", "anything")
    )
    assert len(named) >= len(TONGUES)
    np.testing.assert_array_equal(*(own[["start", "end", "confidence"]] for own in (named, unnamed)))


FLOORS = {
    "blink, conversation": 0.96,
    "blink, javanese": 0.96,
    "blink, portrait": 0.7,
    "smile, conversation": 0.9,
    "mouth-open, conversation": 0.84,
    "speaking, grid": 0.95,
    "brow-raise, krsl": 0.65,
    "nod, buhmap": 0.95,
    "shake, buhmap": 0.97,
}


def test_they_hold_their_floors_on_real_faces(shared_data):
    figures = dict(runpy.run_path(str(shared_data.parent / "event_protocols.py"))["builtin"]())
    assert not {name: figures[name] for name, floor in FLOORS.items() if figures[name] < floor}


def test_a_false_smile_beside_a_hand_stops_and_the_real_ones_stay(shared_data):
    found = (
        (model := mien.builtin("smile")).scan(path := shared_data / "portrait.mp4").query("label == 'smile'")
    )
    assert found["end"].iloc[0] < 3
    after = model.add(found[:1].assign(label="(none)"))
    assert "corrected" in after.advice
    pd.testing.assert_frame_equal(only(after.scan(path), "smile"), only(found[1:], "smile"))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("mark", [("smile", 158, 161), ("smile", 149.35, 170.6), ("(none)", 158, 161)])
def test_one_answer_within_a_long_laugh_keeps_a_named_persons_smiles(shared_data, mark):
    path, model = shared_data / "conversation/conversation.webm", mien.builtin(["smile"])
    named = pd.DataFrame({"path": [path], "person": "Tom"})
    before, after = (
        only(one.scan(named, rate=30), "smile").eval("end - start").sum()
        for one in (model, model.add(marks(path, [mark], person="Tom")))
    )
    assert before > 50
    assert after == pytest.approx(before, rel=0.15)


@pytest.mark.parametrize("label", ["smile", "grin"])
def test_marked_smiles_do_not_take_the_open_mouths_that_nobody_marked(shared_data, label):
    path, model = shared_data / "conversation/conversation.webm", mien.builtin(["mouth-open", "smile"])
    smiles = [(label, *times) for times in ((0.8, 4), (83.6, 89.2), (96.9, 101.7), (108.4, 117.2))]
    model = model.add(marks(path, [("mouth-open", 132.6, 134.8)]))
    refined = model.add(marks(path, smiles))
    before, after = (only(one.scan(path), "mouth-open").eval("end - start").sum() for one in (model, refined))
    assert after == pytest.approx(before, rel=0.05)


def test_part_of_a_smile_in_a_short_clip_does_not_set_that_persons_rest(shared_data):
    table = pd.read_csv(shared_data / "javanese/manifest.csv").query("person == 'p02'")
    clips = table[["person"]].assign(path=[shared_data / "javanese" / name for name in table["path"]])
    before = only((model := mien.builtin("smile")).scan(clips, rate=30), "smile")
    longest = before.loc[before.eval("end - start").idxmax()]
    middle = (longest["start"] + longest["end"]) / 2
    model = model.add(marks(longest["path"], [("smile", middle - 0.4, middle + 0.4)], person="p02"))
    assert len(only(model.scan(clips, rate=30), "smile")) >= len(before) - 1 > 2


def test_two_trimmed_events_move_a_built_in_actions_edges_only_a_little(tmp_path):
    opened = [("mouth-open", start, start + 2) for start in (2, 7, 12)]
    video = synthetic.write_video(tmp_path / "a.mp4", 16, opened, fps=15)
    before = (model := mien.builtin("mouth-open")).scan(video)
    after = model.add(before[:2].assign(end=before["end"][:2] - 0.6)).scan(video)
    assert len(before) == len(after) == len(opened)
    assert after["end"].iloc[-1] == pytest.approx(before["end"].iloc[-1], abs=0.15)
