import numpy as np
import pandas as pd
import pympi
import pytest
from actors import assert_events, clips, marks, perform

import mien

SMILES = [("smile", start, start + 1.2) for start in np.arange(2.0, 30, 4).tolist()]
MIXED = [("smile", 2, 3), ("frown", 5, 6.5), ("nod", 9, 10.2), ("smile", 12, 13.5), ("frown", 12.5, 14)]


def test_a_fit_survives_occurrences_that_nobody_marked(tmp_path):
    model = mien.fit(marks(perform(tmp_path / "a.csv", 32, SMILES), SMILES[:2]))
    assert model.actions == ["smile"]
    assert_events(model.scan(perform(tmp_path / "b.csv", 32, [*SMILES, ("frown", 4, 5)])), SMILES)


def test_overlapping_marks_teach_each_action(tmp_path):
    model = mien.fit(marks(perform(tmp_path / "a.csv", 16, MIXED), MIXED))
    events = [("frown", 1, 2), ("smile", 4, 14), ("nod", 6, 7.2), ("smile", 17, 17.7)]
    assert_events(model.scan(perform(tmp_path / "b.csv", 20, events, person="b")), events)


def test_lookalikes_compete_only_if_someone_looked_for_both_in_one_place(tmp_path):
    smiles, grins = SMILES[:3], [("grin", start, end) for _, start, end in SMILES[3:6]]
    first, second, tested = (perform(tmp_path / f"{name}.csv", 32, SMILES) for name in "abc")
    apart = mien.fit([marks(first, smiles), marks(second, grins)])
    assert_events(apart.scan(tested), [(label, *times) for _, *times in SMILES for label in apart.actions])
    assert len(mien.fit(marks(first, [*smiles, *grins])).scan(tested)) == len(SMILES)
    short = {label: perform(tmp_path / f"{label}.csv", 5, SMILES[:1]) for label in apart.actions}
    model = mien.fit([marks(path, [(label, *SMILES[0][1:])]) for label, path in short.items()])
    assert [action.rivals for action in model._detector.actions] == [["smile"], ["grin"]]


def test_actions_that_once_came_together_unmarked_do_not_compete(tmp_path):
    frowns = [("frown", start, start + 1.2) for start in (4, 8, 12)]
    both = [SMILES[0], ("frown", *SMILES[0][1:])]
    path = perform(tmp_path / "a.csv", 32, [*SMILES[1:4], *frowns, *both])
    model = mien.fit(marks(path, [*SMILES[:4], *frowns]))
    assert [action.rivals for action in model._detector.actions] == [[], []]
    assert_events(model.scan(perform(tmp_path / "b.csv", 10, both)), both)


def test_an_action_of_one_person_is_said_to_need_another_when_people_are_held_out(tmp_path):
    frowns = [("frown", 4, 5), ("frown", 12, 13)]
    acted = {"a": [*SMILES[:3], *frowns], "b": SMILES[:3]}
    examples = [
        marks(perform(tmp_path / f"{name}.csv", 16, own, name), own, person=name)
        for name, own in acted.items()
    ]
    assert "frown: too few separate marks to test. Mark it on a second person." in mien.fit(examples).advice


def test_marks_outside_coded_time_are_tested_too(tmp_path):
    path = perform(tmp_path / "a.csv", 32, SMILES[3:])
    assert "found 4 of 4" in mien.fit(marks(path, [*SMILES[3:], ("(coded)", 0, 10)])).advice


def test_a_quiet_coded_span_leaves_other_marks_their_surroundings(shared_data):
    path = shared_data / "conversation/conversation.webm"
    presses = [("lip-press", *times) for times in ((38.08, 44.08), (50.28, 53.88), (79.96, 81.36))]
    found = mien.fit(marks(path, [*presses, ("(coded)", 21.08, 44.56)], person="Tom")).scan(
        pd.DataFrame({"path": [path], "person": "Tom"}), rate=30
    )
    laughs = np.array([2.5, 100, 114, 165])
    assert len(found) >= len(presses)
    assert not any(((one.start < laughs) & (laughs < one.end)).any() for one in found.itertuples())


def test_only_coded_time_supplies_background(tmp_path):
    path = perform(tmp_path / "a.csv", 32, SMILES)
    (excerpt,) = mien.fit(marks(path, [SMILES[0], ("(coded)", 0, 5)]))._store.excerpts
    times = excerpt.track.times[excerpt.background()]
    assert (times.min(), times.max(), ((times > 2) & (times < 3.2)).any()) == (
        0,
        pytest.approx(5, abs=0.1),
        False,
    )


def test_a_false_alarm_relabelled_none_is_not_raised_again(tmp_path):
    lookalikes = [(action, start, start + 1.2) for start in (4.0, 12.0) for action in ("smile", "sneer")]
    first, second = (perform(tmp_path / name, 32, [*SMILES, *lookalikes]) for name in ("a.csv", "b.csv"))
    found = mien.fit(marks(perform(tmp_path / "c.csv", 32, SMILES), SMILES)).scan(first)
    is_false = found["start"].round().isin([4, 12])
    assert is_false.sum() == 2
    found.assign(label=found["label"].mask(is_false, "(none)")).to_csv(
        tmp_path / "corrected.csv", index=False
    )
    assert_events(mien.fit(tmp_path / "corrected.csv").scan(second), SMILES)


def test_the_rate_follows_the_briefest_action(tmp_path):
    blinks = [("squint", start, start + 0.2) for start in (1.0, 3.0, 3.6)]
    quick, slow = (mien.fit(marks(perform(tmp_path / "a.csv", 8, own), own)) for own in (blinks, SMILES[:2]))
    assert (quick.rate, slow.rate) == (30, 7.5)
    assert_events(quick.scan(perform(tmp_path / "b.csv", 8, blinks)), blinks, within=0.1)


def test_rest_gives_no_events_though_no_example_shows_it(tmp_path):
    model = mien.fit(clips(tmp_path, ["smile", "frown", "squint", "neutral"]))
    assert model.scan(perform(tmp_path / "rest.csv", 70, person="b", identity=8)).empty


def test_a_point_event_is_given_a_length(tmp_path):
    path = perform(tmp_path / "a.csv", 12, SMILES[:3])
    model = mien.fit(marks(path, [("smile", start + 0.6, start + 0.6) for _, start, _ in SMILES[:3]]))
    assert_events(model.scan(path), SMILES[:3])


def test_an_elan_file_with_an_offset_teaches_the_model_of_its_manifest(tmp_path):
    path = perform(tmp_path / "a.csv", 16, MIXED[:2])
    eaf = pympi.Eaf()
    eaf.add_linked_file(path, relpath="./a.csv", mimetype="text/csv", time_origin=500)
    eaf.add_linguistic_type("detail", "Symbolic_Association", timealignable=False)
    eaf.add_tier("face")
    eaf.add_tier("kind", "detail", parent="face")
    for label, start, end in MIXED[:2]:
        eaf.add_annotation("face", int(start * 1000) - 500, int(end * 1000) - 500, "x")
        eaf.add_ref_annotation("kind", "face", int(start * 1000), label)
    eaf.to_file(tmp_path / "a.eaf")
    mien.fit(tmp_path / "a.eaf", tiers=["kind"]).save(tmp_path / "elan.mien")
    mien.fit(marks(path, MIXED[:2])).save(tmp_path / "manifest.mien")
    assert (tmp_path / "elan.mien").read_bytes() == (tmp_path / "manifest.mien").read_bytes()


def test_events_cross_chunk_borders_and_missing_time_is_no_action(tmp_path):
    model = mien.fit(marks(perform(tmp_path / "a.csv", 16, MIXED), MIXED))
    events = [("smile", 26, 36), ("frown", 59.5, 61)]
    table = pd.read_csv(path := perform(tmp_path / "b.csv", 90, [*events, ("frown", 71, 73)]))
    table.assign(success=1 - table["timestamp"].between(70, 75)).to_csv(path, index=False)
    result = model.scan_in_full(path, rate="all")
    assert_events(result.events, events)
    missing = result.events[result.events["label"] == "(missing)"]
    assert missing[["start", "end"]].to_numpy().tolist() == [pytest.approx([70, 75], abs=0.05)]
    frames = result.frames
    assert frames["time"].tolist() == table["timestamp"].tolist()
    assert (frames["score_frown"].isna() == ~frames["visible"]).all()


def test_an_occurrence_that_a_coder_and_a_scan_both_mark_counts_once(tmp_path):
    coded = marks(path := perform(tmp_path / "a.csv", 16, MIXED), MIXED, person="a")
    model = mien.fit(coded)
    found = model.scan(path)
    assert len(mien.fit([coded, found]).examples) == len(model.add(found).examples) == len(MIXED)


def test_a_mark_far_past_the_end_is_left_out(tmp_path):
    model = mien.fit(marks(perform(tmp_path / "a.csv", 12, SMILES[:3]), [*SMILES[:2], ("smile", 10, 112)]))
    assert (len(model.examples), "lasts 12.0 s" in str(*model.left_out)) == (2, True)


def test_a_table_of_events_is_refused_where_a_whole_scan_is_needed(tmp_path):
    model = mien.fit(marks(path := perform(tmp_path / "a.csv", 12, SMILES[:3]), SMILES[:3]))
    with pytest.raises(mien.MienError, match="scan_in_full"):
        mien.summarise(model.scan(path))
    assert mien.agree(model.scan_in_full(path), model.scan(path))["f1"].tolist() == [1, 1]
