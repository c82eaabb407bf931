"""Tables whose columns cannot show some of the actions."""

import pandas as pd
import pytest
from actors import marks, perform

import mien
from mien.face import chunks

EVENTS = [
    (label, start + 4 * turn, start + 4 * turn + 1.2)
    for turn in range(3)
    for label, start in (("smile", 1), ("nod", 3))
]


@pytest.fixture
def study(tmp_path, monkeypatch):
    """A model of a smile and a nod, and two tables with pose and no landmarks."""
    monkeypatch.setattr(chunks, "CHUNK_SECONDS", 4)
    path = perform(tmp_path / "whole.csv", 14.04, EVENTS)
    for name in "ab":
        pd.read_csv(path).filter(regex="^(frame|timestamp|pose)").to_csv(
            tmp_path / f"{name}.csv", index=False
        )
    return mien.fit(marks(path, EVENTS)), [tmp_path / "a.csv", tmp_path / "b.csv"]


def test_the_others_are_found_and_it_is_named_once_and_never_counted_as_zero(study, caplog):
    model, tables = study
    result = model.scan_in_full(tables)
    (message,) = caplog.messages
    assert "a.csv (and 1 more)" in message and "show smile." in message
    assert not result.failures and result.frames["score_smile"].isna().all()
    missing = result.events[result.events["label"] == "(missing)"]
    assert missing[["action", "start", "end"]].round(1).to_numpy().tolist() == [["smile", 0, 14]] * 2
    summary = mien.summarise(result).set_index("label")
    assert summary.loc["nod", "count"].tolist() == [3, 3]
    assert summary.loc["smile", "visible_duration"].tolist() == [0, 0]
    assert summary.loc["smile", ["count", "total_duration", "share_of_visible"]].isna().all(axis=None)


def test_a_table_that_shows_no_action_is_refused(study):
    model, tables = study
    with pytest.raises(mien.MienError, match=r"a\.csv: lacks .* show smile"):
        model.select("smile").scan(tables[0])
