import math
import shutil
from pathlib import Path

import pandas as pd
import pytest
from codings import AWKWARD_LABELS, scan_result, touch

from mien.annotations import read_marks
from mien.annotations.events import event_outputs, write_events
from mien.annotations.summary import summarise
from mien.errors import MienError

VIDEO, TABLE = Path("=videos/é #1 100%.mp4"), Path("tables/b.csv")


@pytest.fixture
def result(tmp_path, monkeypatch):
    touch(tmp_path / "study", VIDEO, TABLE, "out/.keep")
    monkeypatch.chdir(tmp_path / "study")
    rows = [
        (VIDEO, 1 + index % 2, label, index / 4, 2.125, 0.5) for index, label in enumerate(AWKWARD_LABELS)
    ]
    rows += [
        (VIDEO, 1, "NA", 2.125, 3, 1),
        (VIDEO, 2, "(missing)", 30, 60, math.nan),
        (TABLE, 1, "NA", 0, 1, 1),
    ]
    return scan_result(rows, {VIDEO: (60, (1, 2)), TABLE: (5, (1,))})


@pytest.mark.parametrize("name", ["e.csv", "out/e.csv", "out/e.eaf", "out/e.boris"])
def test_events_read_back_the_same_after_the_study_is_copied(result, tmp_path, name):
    written = write_events(result, name)
    assert written == event_outputs(name, result.recordings)
    copy = shutil.copytree(tmp_path / "study", tmp_path / "copy")
    marks = read_marks([copy / path for path in written])
    found = [
        (str(mark.path.relative_to(copy)), mark.face, mark.label, mark.start, mark.end) for mark in marks
    ]
    assert sorted(found) == sorted(result.events.iloc[:, :5].itertuples(index=False, name=None))


@pytest.mark.parametrize("name", ["e.csv", "e.eaf", "e.boris"])
def test_a_scan_that_found_nothing_is_written(result, name):
    written = write_events(scan_result([], {VIDEO: (60, ())}), name)
    assert read_marks(written, need_files=False) == []


def test_elan_files_are_named_after_their_recordings():
    outputs = event_outputs("e.eaf", ["ann/v.mp4", "bo/v.mp4", "bo/V.mov", "w.mp4"])
    assert [path.name for path in outputs] == ["e-ann-v.eaf", "e-bo-v.eaf", "e-bo-V (2).eaf", "e-w.eaf"]


def test_a_failed_recording_changes_no_other_name(result):
    assert write_events(scan_result([], {TABLE: (5, (1,))}), "e.eaf", planned=[VIDEO, TABLE]) == [
        Path("e-b.eaf")
    ]


def test_an_unknown_format_is_refused():
    with pytest.raises(MienError, match=r"\.csv, \.eaf or \.boris"):
        event_outputs("e.xlsx", ["a.mp4"])


def test_rates_count_only_visible_time_and_absent_actions_get_rows(result):
    summary = summarise(result).set_index(["path", "face", "label"])
    assert len(summary) == 3 * len(AWKWARD_LABELS)
    assert summary.loc[str(VIDEO), 1, "NA"].tolist()[:5] == [2, 2, 1, 60, 2]
    assert summary.loc[str(VIDEO), 2, "01"].tolist()[:5] == [1, 0.875, 0.875, 30, 2]
    absent = summary.loc[str(TABLE), 1, "01"]
    assert (absent["count"], absent["rate_per_minute"]) == (0, 0)
    assert pd.isna(absent["mean_duration"])
