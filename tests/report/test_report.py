import json
import logging
import math
import os
import re
import stat

import numpy as np
import pandas as pd
import pytest
from codings import AWKWARD_LABELS, eventful_scan, openface_table, scan_result
from numbered import NUMBER_ON_CANVAS, write_numbered

import mien
from mien.report import previews, write_report
from mien.viewer.colours import BUILT_IN

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect


@pytest.fixture
def video(tmp_path):
    """Ten seconds, in a format that no browser plays."""
    return write_numbered(tmp_path / "é #1.avi", 100, 10, "mpeg4")


def scan_of(path, rows, duration=10):
    """The face's box is such that a close-up is the whole of a numbered picture."""
    frames = pd.DataFrame({"path": str(path), "face": 1, "time": np.arange(10 * duration) / 10})
    frames = frames.assign(visible=True, left=9.2, top=9.2, right=54.8, bottom=54.8)
    frames = frames.assign(**{f"score_{row[0]}": 0.5 for row in rows})
    return scan_result([(path, 1, *row) for row in rows], {path: (duration, (1,))}, frames)


def data_of(report):
    return json.loads(re.search('type="application/json">(.*)</script>', report.read_text("utf-8"))[1])


def show(page, result, folder):
    write_report(result, folder / "r.html")
    page.goto((folder / "r.html").as_uri())


def test_events_play_their_own_frames_with_no_video_at_hand(page, video):
    rows = [("smile", 1.05, 1.35, 0.9), ("nod", 1.25, 1.3, 0.6), ("smile", 7.05, 7.2, 0.7)]
    write_report(scan_of(video, [*rows, ("(missing)", 9, 10, math.nan)]), video.with_name("r.html"))
    video.unlink()
    page.goto(video.with_name("r.html").as_uri())
    canvas, timeline = page.locator("#screen canvas"), page.get_by_label("Timeline")

    def assert_loops(numbers):
        script = f"""(canvas, [first, ...rest]) => new Promise((resolve) => {{
            const seen = [];
            (function watch() {{
                const number = ({NUMBER_ON_CANVAS})(canvas);
                if (number !== seen.at(-1) && (seen.length || number === first)) seen.push(number);
                seen.length > rest.length + 1 ? resolve(seen) : requestAnimationFrame(watch);
            }})();
            setTimeout(() => resolve(seen), 20000);
        }})"""
        assert canvas.evaluate(script, list(numbers)) == [*numbers, numbers[0]]

    assert_loops(range(8, 16))
    page.keyboard.press("ArrowRight")
    expect(page.locator("#event h2")).to_have_text("nod")
    assert_loops(range(10, 16))
    timeline.click(position={"x": 0.71 * timeline.bounding_box()["width"], "y": 60})
    expect(page.locator("#event")).to_contain_text("0:07.050 to 0:07.200")
    assert_loops(range(68, 75))
    timeline.click(position={"x": 5, "y": 10})
    expect(page.locator("#event")).to_contain_text("0:01.050 to 0:01.350")
    page.locator(".tile").last.click()
    expect(page.locator("#event h2")).to_have_text("nod")


def test_previews_of_a_real_scan_are_close_ups_and_report_progress(model, studio, tmp_path):
    result, heard = model.scan_in_full(studio / "recording.mp4"), []
    with mien.listening(heard.append):
        write_report(result, tmp_path / "r.html")
    assert heard[-1] == ("Making previews", 1, 1)
    made = data_of(tmp_path / "r.html")["previews"]
    assert len(made) == result.events["confidence"].count() > 0
    for preview in made.values():
        region, boxes = preview["piece"]["frames"][0]["region"], np.reshape(preview["face"]["boxes"], (-1, 4))
        assert (boxes[:, :2] > region[:2]).all()
        assert (boxes[:, 2:] < region[2:]).all()
        assert (boxes[:, 2] - boxes[:, 0] > (region[2] - region[0]) / 3).all()


def test_previews_are_bounded_and_shared_among_the_actions(video, monkeypatch):
    monkeypatch.setattr(previews, "MAX_PREVIEWS", 6)
    monkeypatch.setattr(previews, "MAX_FRAMES", 8)
    rows = [("blink", start, start + 0.1, 0.5) for start in np.arange(0, 9, 0.1)] + [("yawn", 0, 10, 0.5)]
    write_report(scan_of(video, rows), video.with_name("r.html"))
    made = data_of(video.with_name("r.html"))["previews"]
    assert len(made) == 6
    times = [frame["time"] for frame in made["90"]["piece"]["frames"]]
    assert len(times) <= 8
    assert 2 < times[-1] < previews.MAX_SECONDS


def test_labels_stay_text_among_thousands_of_events_in_a_table(page, tmp_path):
    openface_table(500, fps=5).to_csv(table := tmp_path / "$data.csv", index=False)
    rows = [(table, 1, AWKWARD_LABELS[index % 7], index / 50, index / 50 + 0.1, 0.5) for index in range(5000)]
    show(page, scan_result(rows, {table: (100, (1,), {1: "<i>Ann"})}), tmp_path)
    expect(page.locator(".timeline-name")).to_have_text(AWKWARD_LABELS)
    expect(page.locator("#summary td:first-child")).to_have_text(AWKWARD_LABELS)
    expect(page.locator(".timeline-heading")).to_have_text("<i>Ann")
    expect(page.locator(".tile")).to_have_count(200)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#screen")).to_contain_text("previews of 200 events, and not of this one")
    assert (tmp_path / "r.html").stat().st_size < 2e6


def test_people_covers_and_unread_files_are_shown(page, tmp_path, caplog):
    result = eventful_scan(tmp_path)
    with caplog.at_level(logging.WARNING):
        show(page, result, tmp_path)
    assert "lacks some previews" in caplog.text
    expect(page.locator("#overview")).to_have_text(
        "3 events in 3 recordings, 2:00 in all, 2 not read in full"
    )
    expect(page.locator(".timeline-heading")).to_have_text(["Ann (left)", "=Bo & <é>"])
    shaded = page.get_by_label("Timeline").evaluate(
        """(canvas) => [135, 161].map(
            (y) => canvas.getContext("2d").getImageData(0.36 * canvas.width, y, 1, 1).data[3] > 0
        )"""
    )
    assert dict(zip(result.actions, shaded, strict=True)) == {"smile": True, "blink": False}
    page.select_option("#recording", index=1)
    expect(page.locator("#status")).to_have_text("This file was not read (unreadable).")
    expect(page.locator("#event")).to_be_empty()


def test_recordings_are_told_apart_without_the_owners_folders(page, tmp_path):
    names = ["participant-001/video.mp4", "participant-002/video.mp4"]
    show(page, scan_result([], {tmp_path / name: (10, (1,)) for name in names}), tmp_path)
    expect(page.locator("#recording option")).to_have_text(names)
    expect(page.locator("#screen")).to_have_text("No events were found in this recording.")
    assert tmp_path.name not in (tmp_path / "r.html").read_text("utf-8")


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
def test_only_the_owner_can_read_the_report(video):
    write_report(scan_result([], {video: (10, ())}), video.with_name("r.html"))
    assert stat.S_IMODE(video.with_name("r.html").stat().st_mode) == 0o600


def test_a_built_in_action_has_the_colour_that_it_has_in_the_app(page, video):
    show(page, scan_of(video, [("smile", 1, 2, 0.9)]), video.parent)
    dots = page.locator("[style*='--colour']")
    expect(dots.first).to_be_visible()
    colours = dots.evaluate_all("(all) => all.map(({ style }) => style.getPropertyValue('--colour'))")
    assert set(colours) == {f"var(--series-{BUILT_IN['smile']})"}
