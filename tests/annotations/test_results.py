"""People, unread time and covered actions, in the table and through every output."""

import dataclasses
import json
import math

import pandas as pd
import pytest
from codings import described, eventful_scan, scan_result, touch

import mien
from mien.annotations import read_inputs, read_marks
from mien.annotations.events import write_events
from mien.annotations.results import EVENT_COLUMNS
from mien.annotations.summary import summarise
from mien.errors import MienError

MARKS = [
    ("pair.mp4", 1, "Ann (left)", "smile", None, 1, 2),
    ("pair.mp4", 2, "=Bo & <é>", "(missing)", "smile", 10, 40),
    ("pair.mp4", 2, "=Bo & <é>", "blink", None, 12, 12.5),
    ("pair.mp4", 2, "=Bo & <é>", "(missing)", None, 30, 50),
    ("short.mp4", 1, None, "smile", None, 3, 4),
    ("short.mp4", 1, None, "(missing)", None, 20, 60),
]


@pytest.fixture
def result(tmp_path):
    return eventful_scan(tmp_path)


def test_optional_columns_are_there_only_when_filled(result, tmp_path):
    assert list(result.events) == [*EVENT_COLUMNS, "person", "status", "action"]
    pd.testing.assert_frame_equal(dataclasses.replace(result).events, result.events)
    video = tmp_path / "pair.mp4"
    plain = scan_result([(video, 1, "(missing)", 1, 2, math.nan, {"status": ""})], {video: (5, (1,))})
    assert list(plain.events) == EVENT_COLUMNS
    assert not {"person", "status"} & set(summarise(plain))


def test_unread_time_has_rows_that_say_why(result, tmp_path):
    write_events(result, tmp_path / "e.csv")
    lines = (tmp_path / "e.csv").read_text("utf-8").splitlines()
    assert lines[5].endswith("gone.mp4,1,(missing),,,,,unreadable,")
    assert lines[7].endswith("short.mp4,1,(missing),20.0,60.0,,,cut-short,")


@pytest.mark.parametrize("name", ["e.csv", "e.eaf", "e.boris"])
def test_people_and_covered_actions_survive_every_format(result, tmp_path, name):
    written = write_events(result, tmp_path / name)
    assert described(read_marks(written)) == MARKS
    assert [mark.action for mark in read_inputs(written) if mark.action] == ["smile"]


@pytest.mark.parametrize(("name", "tier"), [("e.eaf", "*: smile"), ("e.boris", "smile")])
def test_picking_an_action_keeps_the_time_in_which_it_was_unseen(result, tmp_path, name, tier):
    marks = read_marks(write_events(result, tmp_path / name), tiers=[tier])
    assert described(marks) == [mark for mark in MARKS if mark[3] != "blink"]


def test_an_unread_file_gets_no_empty_coding(result, tmp_path):
    written = write_events(result, tmp_path / "e.eaf")
    assert written == sorted(tmp_path.glob("*.eaf")) == [tmp_path / "e-pair.eaf", tmp_path / "e-short.eaf"]
    project = json.loads(write_events(result, tmp_path / "e.boris")[0].read_text())
    assert list(project["observations"]) == ["pair", "short"]
    assert "gone.mp4 (unreadable)" in project["project_description"]
    subjects = {row[1] for one in project["observations"].values() for row in one["events"]}
    assert subjects == {subject["name"] for subject in project["subjects_conf"].values()}


def test_an_unread_file_is_missing_for_every_face_and_need_not_exist(result):
    marks = read_marks(result, need_files=False)
    assert described(marks) == [("gone.mp4", None, None, "(missing)", None, None, None), *MARKS]
    with pytest.raises(MienError, match="lists no clips"):
        read_marks(result.events[result.events["status"] == "unreadable"])


def test_agreement_leaves_out_only_what_was_unseen(result, tmp_path):
    (tmp_path / "truth.csv").write_text(
        "path,face,label,start,end\npair.mp4,1,smile,1,2\nshort.mp4,1,smile,3,4\ngone.mp4,2,smile,1,2\n"
        "pair.mp4,2,smile,15,16\npair.mp4,2,blink,12,12.5\npair.mp4,2,blink,15,15.5\n"
    )
    recall = mien.agree(tmp_path / "truth.csv", result).set_index("label")["recall"]
    assert (recall["smile"], recall["blink"]) == (1, 0.5)


def test_the_summary_counts_each_actions_own_visible_time(result):
    summary = summarise(result)
    covered = summary[summary["face"] == 2].set_index("label")
    assert covered["visible_duration"].to_dict() == {"smile": 20, "blink": 40}
    assert covered["rate_per_minute"].to_dict() == {"smile": 0, "blink": 1.5}
    assert set(covered["person"]) == {"=Bo & <é>"}
    assert summary["status"].tolist() == ["ok"] * 4 + ["unreadable"] * 2 + ["cut-short"] * 2
    assert summary.loc[6, "count":"rate_per_minute"].tolist() == [1, 1, 1, 20, 3]


@pytest.mark.parametrize("duration", [math.nan, 5])
def test_the_summary_has_no_figures_where_nothing_was_read(tmp_path, duration):
    video = tmp_path / "v.mp4"
    rows = [(video, 1, "(missing)", 0, 5, math.nan, {"status": "crashed"})] if duration == 5 else []
    summary = summarise(scan_result(rows, {video: (duration, (1,), {}, "crashed")}))
    assert summary.to_csv(index=False).splitlines()[1].endswith("v.mp4,1,smile,,,,,,,,,crashed")


def test_an_action_column_counts_only_on_missing_rows(tmp_path):
    touch(tmp_path, "a.mp4")
    (tmp_path / "m.csv").write_text(
        "path,label,start,end,action\na.mp4,smile,1,2,walks\na.mp4,smile,2,3,\n"
        "a.mp4,(Missing),3,4, Smile\na.mp4,(missing),4,5,NA\n"
    )
    assert [mark.action for mark in read_marks(tmp_path / "m.csv")] == [None, None, "smile", None]
