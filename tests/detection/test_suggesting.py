import pandas as pd
import pytest
from actors import marks, perform

import mien
from mien.annotations.results import EVENT_COLUMNS

SMILES = [("smile", start, start + 1.2) for start in range(2, 40, 5)]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    paths = [perform(folder / f"{person}.csv", 42, SMILES, person) for person in "abc"]
    return mien.fit(marks(paths[0], [*SMILES[:2], ("(coded)", 0, 10)])), pd.DataFrame(
        {"path": paths, "person": [*"abc"]}
    )


def test_suggestions_are_a_manifest_spread_over_people_and_never_repeat_an_answer(study):
    model, pool = study
    suggested = model.suggest(pool, count=6)
    assert list(suggested.columns) == [*EVENT_COLUMNS, "person", "action"]
    assert (len(suggested), set(suggested["person"])) == (6, {"a", "b", "c"})
    answered = model.add(suggested.assign(label=["smile", "(none)"] * 3))
    later = answered.suggest(pool, count=100).merge(answered.examples, on="path")
    assert len(later)
    assert not ((later["start_x"] < later["end_y"]) & (later["end_x"] > later["start_y"])).any()
    assert later.loc[later["person_x"] == "a", "start_x"].min() >= 10


def test_a_bad_count_is_refused(study):
    with pytest.raises(mien.MienError, match="count"):
        study[0].suggest(study[1], count=0)


def test_scans_made_apart_give_the_same_suggestions_with_no_new_scan(study, monkeypatch):
    model, pool = study
    expected, scans = model.suggest(pool, 6), [next(model.scan_each(pool[row : row + 1])) for row in range(3)]
    answered = model.add(expected[:1])
    monkeypatch.setattr("mien.finder.scan_marks", None)
    pd.testing.assert_frame_equal(model.suggest(scans, 6), expected)
    later = answered.suggest(scans, 1000)
    assert len(later) == len(model.suggest(scans, 1000)) - 1
    assert later.merge(expected[:1]).empty


def test_a_none_that_names_an_action_answers_only_that_one(study):
    model, pool = study
    scan = model.scan_in_full(pool)
    every = model.suggest(scan, 1000)
    rejected = every[:1].assign(label="(none)")
    assert len(model.add(rejected.assign(action="frown")).suggest(scan, 1000)) == len(every)
    assert len(model.add(rejected).suggest(scan, 1000)) == len(every) - 1


def test_quality_counts_events_in_unmarked_time_apart(study):
    path = study[1]["path"][0]
    model = mien.builtin("nod").add(marks(path, SMILES[::2]))
    nod, smile = model.quality.to_dict("records")
    assert [smile[name] for name in ("marks", "truth", "found", "hits", "f1")] == [4, 4, 4, 4, 1]
    assert smile["unmarked"] > 0
    assert (nod["marks"], pd.isna(nod["f1"])) == (0, True)
    assert model.remove(model.examples).quality["marks"].tolist() == [0]


def test_false_alarms_in_recordings_with_no_mark_are_not_all_held_out_at_once(tmp_path):
    acted = [("smile", start, start + 1.5) for start in (2, 8, 14)]
    taught = marks(perform(tmp_path / "a.csv", 18, acted), acted)
    alike = [("smile", 2, 3.5), ("frown", 2, 3.5)]
    others = [marks(perform(tmp_path / f"{n}.csv", 6, alike), [("(none)", 2, 3.5)]) for n in range(6)]
    assert "found 3 of 3, missed 0, 0 false" in mien.fit(pd.concat([taught, *others])).advice
