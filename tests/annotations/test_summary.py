"""The figures of a summary: by recording, by person and in bins."""

import math
from dataclasses import replace

import numpy as np
import pytest
from codings import eventful_scan, quick, scan_result
from hypothesis import given, strategies as st

from mien import MienError, summarise

NAN = math.nan


def events(path, label, *times, face=1):
    return [(path, face, label, start, end, 0.9) for start, end in times]


def test_an_interval_is_left_out_only_if_an_event_could_hide_in_it(tmp_path):
    video = tmp_path / "a.mp4"
    rows = events(video, "smile", (80, 81), (1, 2), (4, 8), (14, 16))
    rows += events(video, "(missing)", (10, 10.1), (20, 69.9))
    (row,) = summarise(scan_result(rows, {video: (100, (1,))})).to_dict("records")
    assert (row["median_duration"], row["median_interval"], row["share_of_visible"]) == (1.5, 4, 0.16)


def test_an_event_over_a_bins_edge_is_counted_once_and_its_time_is_shared(tmp_path):
    video = tmp_path / "a.mp4"
    rows = events(video, "smile", (1, 2), (8, 14), (20, 21)) + events(video, "(missing)", (30, 42))
    table = summarise(scan_result(rows, {video: (45, (1,))}), bin_seconds=10)
    expected = {
        "bin_end": [10, 20, 30, 40, 45],
        "count": [2, 0, 1, NAN, 0],
        "total_duration": [3, 4, 1, NAN, 0],
        "visible_duration": [10, 10, 10, 0, 3],
        "share_of_visible": [0.3, 0.4, 0.1, NAN, 0],
        "mean_duration": [3.5, NAN, 1, NAN, NAN],
        "median_interval": [6, NAN, 6, NAN, NAN],
    }
    np.testing.assert_equal(table[list(expected)].astype(float).to_dict("list"), expected)


def test_a_persons_events_are_pooled_and_unnamed_faces_are_not(tmp_path):
    a, b, c = (tmp_path / f"{name}.mp4" for name in "abc")
    rows = events(a, "smile", (1, 2), (4, 5), (9, 10)) + events(b, "smile", (20, 29), face=2)
    recordings = {a: (10, (1,), {1: "ann"}), b: (50, (1, 2), {2: "ann"}), c: (5, (1,))}
    result = scan_result(rows + events(c, "smile", (1, 2)), recordings)
    ann, *unnamed = summarise(result, "person").to_dict("records")
    assert [(row["path"], row["face"], row["count"]) for row in unnamed] == [(str(b), 1, 0), (str(c), 1, 1)]
    names = "person", "recordings", "count", "rate_per_minute", "median_duration", "median_interval"
    assert [ann[name] for name in names] == ["ann", 2, 4, 4, 1, 3]
    bins = summarise(result, "person", 20).query("person == 'ann'")
    assert bins[["count", "visible_duration"]].to_numpy().tolist() == [[3, 30], [1, 20], [0, 10]]


def test_unread_recordings_keep_their_rows(tmp_path):
    table = summarise(eventful_scan(tmp_path), "person", 30)
    unread = table[table["status"] == "unreadable"]
    assert unread["recordings"].tolist() == [0, 0]
    assert unread.loc[:, "count":"median_interval"].isna().all(axis=None)


@quick
@given(st.lists(st.integers(0, 600), unique=True), st.floats(0.7, 80))
def test_bins_add_up_to_the_whole(tmp_path, tenths, seconds):
    video, times = tmp_path / "a.mp4", np.sort(tenths[: len(tenths) // 2 * 2]).reshape(-1, 2) / 10
    rows = events(video, "smile", *times[::2]) + events(video, "(missing)", *times[1::2])
    result, summed = scan_result(rows, {video: (60, (1,))}), ["count", "total_duration", "visible_duration"]
    bins = summarise(result, bin_seconds=seconds)
    np.testing.assert_allclose(
        *(one[summed].sum().astype(float) for one in (bins, summarise(result))), atol=0.1
    )
    assert bins["share_of_visible"].dropna().between(0, 1).all()


@pytest.mark.parametrize(
    ("options", "problem"),
    [({"by": "face"}, "not by 'face'"), ({"bin_seconds": 0}, "positive"), ({"bin_seconds": 1e-9}, "longer")],
)
def test_a_summary_that_cannot_be_made_is_refused(tmp_path, options, problem):
    with pytest.raises(MienError, match=problem):
        summarise(eventful_scan(tmp_path), **options)


def test_confirmed_events_are_counted_apart(tmp_path):
    video = tmp_path / "a.mp4"
    result = scan_result(events(video, "smile", (7, 8), (1, 2), (3, 4)), {video: (10, (1,))})
    checked = replace(result, events=result.events.assign(confirmed=[False, True, False]))
    assert summarise(checked, bin_seconds=5)[["count", "confirmed"]].to_numpy().tolist() == [[2, 1], [1, 0]]
    assert "confirmed" not in summarise(result)
