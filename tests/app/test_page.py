"""The app in Chromium, against the real server."""

import re
import shutil
from urllib.parse import urlsplit

import pandas as pd
import pytest
from actors import perform

from mien.annotations import read_marks
from mien.synthetic import write_video

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect
expect.set_options(timeout=60_000)

FRAME = 1 / 30
IS_SETTLED = """fetch("/api/state").then((response) => response.json())
    .then(({ isTaught, recordings }) => isTaught && recordings.every((one) => one.isCurrent))"""


def settle(page):
    expect(page.locator(".saving")).to_have_text("Saved")
    while not page.evaluate(IS_SETTLED):
        page.wait_for_timeout(100)
    expect(page.locator(".work")).to_have_text("")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def go(page, screen):
    page.get_by_role("navigation").get_by_role("link", name=screen).click()


def expect_time(page, text):
    expect(page.locator(".transport .clock")).to_have_text(text)


def drag(page, lane, start, end, seconds=30):
    """Along a lane of a timeline that shows all of the recording."""
    plot = page.get_by_role("img", name="Timeline").bounding_box()
    y = page.evaluate("(css) => document.querySelector(css).getBoundingClientRect().y", f'[value="1 {lane}"]')
    page.mouse.move(plot["x"] + plot["width"] * start / seconds, y + 8)
    page.mouse.down()
    page.mouse.move(plot["x"] + plot["width"] * end / seconds, y + 8, steps=3)
    page.mouse.up()


def select_next(page, whose, start):
    """Events may still be on their way to the page."""
    selection = page.get_by_role("region", name="Selection")
    page.wait_for_timeout(300)
    press(page, "n")
    expect(selection.get_by_role("heading", name=whose)).to_be_visible()
    expect(selection.get_by_label("Start")).to_have_value(re.compile(start))


@pytest.fixture
def marked(folder):
    (folder / "marks.csv").write_text("path,label,start,end,face\na.csv,sneer,2,3,1\n")
    return folder


def start(page, server):
    page.goto(server.address)
    expect(page.get_by_role("button", name="Start a mark")).to_be_enabled()
    settle(page)


def test_a_new_user_marks_reviews_and_exports_from_video(page, serve, folder, saved):
    smiles = [("smile", begin, begin + 1.2) for begin in (1, 4, 7, 10, 13)]
    (folder / "a.csv").unlink()
    write_video(folder / "talk.mp4", 15, smiles)
    start(page, serve(folder))
    assert "token" not in page.url
    for count, (_, *times) in enumerate(smiles[:3], start=1):
        drag(page, "smile", times[0] + 0.2, times[1] - 0.1, seconds=15)
        expect(page.get_by_role("heading", name="Marked by you")).to_be_visible()
        press(page, "Escape")
        expect(page.get_by_role("heading", name=re.compile(f"{count} marks? of smile"))).to_be_visible()
    settle(page)
    page.get_by_role("link", name="Review its suggestions").click()
    page.get_by_label("Show", exact=True).select_option("every")
    expect(page.get_by_text("2 left")).to_be_visible()
    press(page, "a", "r")
    expect(page.get_by_role("heading", name="Nothing left to ask")).to_be_visible()
    expect(page.get_by_role("button", name="Accept")).to_be_hidden()
    expect(page.get_by_role("region", name="Quality")).to_contain_text(re.compile(r"Found \d of 4"))
    go(page, "Results")
    expect(page.get_by_role("row", name=re.compile("^smile 4 4 "))).to_be_visible()
    page.get_by_label("Export ELAN").click()
    page.get_by_label("Export Summary", exact=True).click()
    expect(page.get_by_role("link", name="exports/events-talk.eaf")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="exports/summary.csv").click()
    assert pd.read_csv(download.value.path()).set_index("label").loc["smile", "count"] == 4
    starts = [one.start for one in read_marks(folder / "exports" / "events-talk.eaf") if one.label == "smile"]
    assert starts == pytest.approx([1, 4, 7, 10], abs=0.3)
    assert saved("label", "action") == [("smile", "")] * 4 + [("(none)", "smile")]


def test_the_keyboard_alone_makes_changes_and_deletes_marks(page, serve, folder, saved):
    def expect_saved(*rows):
        expect_marks = [
            (label, *(pytest.approx(time, abs=0.002) for time in times)) for label, *times in rows
        ]
        page.wait_for_timeout(200)
        settle(page)
        assert saved() == expect_marks

    start(page, serve(folder))
    press(page, "c")
    page.keyboard.type("<b>sneer</b>\n")
    expect(page.get_by_role("heading", name="Mark <b>sneer</b>")).to_be_visible()
    press(page, "Shift+ArrowRight", "Shift+ArrowRight")
    expect_time(page, "0:02.000")
    press(page, "m", "Shift+ArrowRight")
    expect_time(page, "0:03.000")
    press(page, "ArrowLeft")
    expect_time(page, "0:02.967")
    press(page, "m")
    expect_saved(("<b>sneer</b>", 2, 3))
    press(page, "w", "w", "Shift+P", "g")
    expect_saved(("<b>sneer</b>", 2 + FRAME, 3 + 4 * FRAME))
    select_next(page, "Found by mien", "0:0[67]")
    press(page, "a")
    select_next(page, "Found by mien", "0:1[12]")
    press(page, "Shift+Digit1")
    settle(page)
    assert [label for label, *_ in saved()] == ["<b>sneer</b>", "<b>sneer</b>", "(none)", "blink"]
    press(page, "Delete")
    settle(page)
    page.reload()
    expect(page.get_by_role("button", name="Undo")).to_have_attribute("title", re.compile("Delete blink"))
    press(page, "u", "u", "Control+z")
    expect_saved(("<b>sneer</b>", 2 + FRAME, 3 + 4 * FRAME))
    press(page, "Control+Shift+Z")
    settle(page)
    assert len(saved()) == 2


def test_a_trim_holds_and_a_short_mark_leaves_the_rest_to_be_reviewed(page, serve, folder, saved):
    (scan := folder / "scan.csv").write_text(
        "path,label,start,end,confidence\na.csv,sneer,1,9,0.8\na.csv,sneer,12,28,0.8\n"
    )
    start(page, serve(scan))
    page.goto(page.url.split("#")[0] + "#mark")
    page.get_by_label("Action", exact=True).select_option("sneer")
    select_next(page, "Found by mien", "0:01")
    page.get_by_label("End", exact=True).fill("3")
    press(page, "Enter")
    expect(page.get_by_role("heading", name="Marked by you")).to_be_visible()
    drag(page, "sneer", 18, 20)
    page.wait_for_timeout(200)
    settle(page)
    press(page, "Escape", "y")
    expect(page.get_by_role("dialog").get_by_role("img", name=re.compile("sneer"))).to_be_visible()
    press(page, "Escape")
    go(page, "Review")
    for left in (2, 1):
        expect(page.get_by_text(f"{left} left")).to_be_visible()
        press(page, "a")
    expect(page.get_by_text("2 answered")).to_be_visible()
    settle(page)
    assert [round(end) for (end,) in saved("end")] == [3, 18, 20, 28]
    go(page, "Results")
    expect(page.get_by_role("row", name=re.compile(r"^sneer 2 2 \S+ 18.0 "))).to_be_visible()


def test_no_key_decides_an_event_that_is_not_on_screen(page, serve, marked, saved):
    perform(marked / "b.csv", 5)
    page.goto(f"{serve(marked).address}#mark")
    settle(page)
    select_next(page, "Marked by you", "0:02")
    select_next(page, "Found by mien", "0:0[67]")
    page.get_by_label("Action", exact=True).focus()
    page.keyboard.type("zrow")
    press(page, "Escape", "PageDown")
    expect(page.get_by_label("Recording", exact=True)).to_have_attribute("title", "b.csv")
    press(page, "r")
    expect(page.get_by_text("Select an event first")).to_be_visible()
    assert saved() == [("sneer", 2, 3)]


def click_ruler(page, time, seconds=30):
    plot = page.get_by_role("img", name="Timeline")
    plot.click(position={"x": plot.bounding_box()["width"] * time / seconds, "y": 8})


def test_keys_act_from_a_click_on_the_ruler_while_its_picture_loads(page, serve, marked, saved):
    start(page, serve(marked))
    page.route("**/api/piece*", lambda _: None)  # No picture comes until this is undone.
    click_ruler(page, 15)
    select_next(page, "Found by mien", "0:1[67]")
    click_ruler(page, 5)
    press(page, "b")
    expect(page.get_by_role("heading", name="Marked by you")).to_be_visible()
    for time, keys in (10.01, "e"), (8.01, "s"), (24.01, ["ArrowRight"] * 6 + ["m"]), (26.01, "m"):
        click_ruler(page, time)
        press(page, *keys)
    page.unroute("**/api/piece*")
    expect(page.get_by_role("region", name="Selection").get_by_label("End")).to_have_value(re.compile("0:2"))
    settle(page)
    times = [time for row in saved("start", "end") for time in row]
    assert times == pytest.approx([8, 10 + FRAME, 24 + 6 * FRAME, 26 + FRAME], abs=1.5 * FRAME)


def test_escape_waits_for_a_mark_that_is_still_being_closed(page, serve, marked, saved):
    start(page, serve(marked))
    press(page, "m")
    page.route("**/api/piece*", lambda _: None)
    click_ruler(page, 26.01)
    press(page, "m", "Escape")
    page.unroute("**/api/piece*")
    expect(page.get_by_role("button", name="Undo")).to_be_enabled()
    settle(page)
    assert max(end for (end,) in saved("end")) == pytest.approx(26 + FRAME, abs=1.5 * FRAME)


def test_review_is_no_surer_than_fit(page, serve, marked):
    page.goto(f"{serve(marked).address}#review")
    quality = page.get_by_role("region", name="Quality")
    expect(quality).to_contain_text("at least two marks")
    with (marked / "marks.csv").open("a") as sheet:
        sheet.write("a.csv,sneer,12,13,1\n")
    expect(quality).to_contain_text(re.compile(r"Found 2 of 2\. It also found \d where nothing is marked"))
    expect(quality).to_contain_text("2 marks say little")


def test_review_adjusts_relabels_and_asks_again_after_undo(page, serve, marked, saved):
    page.goto(f"{serve(marked).address}#review?action=sneer&order=every")
    expect(page.get_by_text("5 left")).to_be_visible()
    times = page.get_by_text(re.compile("confidence"))
    asked = times.inner_text()
    press(page, "r", "u")
    expect(page.get_by_text("Undone: Reject sneer")).to_be_visible()
    expect(times).to_have_text(asked)
    press(page, "Shift+Q", "a", "n", "1")
    expect(page.get_by_text("2 answered, 1 skipped")).to_be_visible()
    settle(page)
    rows = saved("label", "action", "start")
    assert [(*row[:2], round(row[2])) for row in rows[1:]] == [
        ("sneer", "", 7),
        ("(none)", "sneer", 17),
        ("blink", "", 17),
    ]
    assert rows[1][2] == pytest.approx(float(asked[2:7]) - 5 * FRAME, abs=1.2 * FRAME)
    press(page, "y")
    expect(page.get_by_role("dialog").get_by_role("img", name=re.compile("sneer"))).to_be_visible()


def test_two_tabs_and_a_spreadsheet_see_each_others_marks(page, serve, marked, saved):
    start(page, server := serve(marked))
    start(other := page.context.new_page(), server)
    drag(page, "sneer", 4, 5)
    drag(other, "sneer", 9, 10)
    for tab in (page, other):
        expect(tab.get_by_role("heading", name="Marked by you")).to_be_visible()
        settle(tab)
        press(tab, "Escape")
    with (marked / "marks.csv").open("a") as sheet:
        sheet.write("a.csv,sneer,,14,15,1\n")
    for tab in (page, other):
        expect(tab.get_by_role("heading", name="4 marks of sneer")).to_be_visible()
    assert [round(begin) for _, begin, _ in saved()] == [2, 4, 9, 14]


def test_an_edit_outlives_a_killed_server_a_closed_tab_and_a_moved_folder(page, serve, marked, saved):
    start(page, server := serve(marked))
    drag(page, "sneer", 4, 5)
    expect(page.get_by_role("button", name="Undo")).to_be_enabled()
    server.kill()
    server.wait()
    drag(page, "sneer", 9, 10)
    expect(page.locator(".saving")).to_have_text("Not saved")
    expect(page.get_by_role("alert")).to_contain_text("1 unsaved change")
    expect(page.get_by_role("alert")).to_contain_text("open the address that it prints")
    other = page.context.new_page()
    page.close()
    moved = shutil.move(marked, marked.with_name("moved"))
    start(other, serve(moved, urlsplit(server.address).port))
    assert [round(begin) for _, begin, _ in saved(folder=moved)] == [2, 4, 9]


def test_an_empty_folder_fills_and_people_and_codings_are_brought_in(page, serve, tmp_path, saved):
    (folder := tmp_path / "new").mkdir()
    page.goto(serve(folder).address)
    for screen in ("Mark", "Review", "Results", "Recordings"):
        go(page, screen)
        expect(page.get_by_role("heading", name="No recordings yet")).to_be_visible()
    for name in ("participant-001", "participant-002"):
        (tmp_path / name).mkdir()
        perform(tmp_path / name / "video.csv", 8, [("sneer", 2, 3)])
        shutil.move(tmp_path / name, folder)
    page.get_by_role("row", name="002").get_by_role("button", name="Name 1 face").click()
    page.get_by_role("dialog").get_by_label("Face 1").fill("<i>Ann")
    press(page, "Enter")
    expect(page.get_by_role("row", name="002")).to_contain_text("<i>Ann")
    (coding := tmp_path / "mine.csv").write_text(
        "path,label,start,end\nparticipant-002/video.csv,sneer,2,3\n"
    )
    page.locator("input[type=file]").set_input_files(coding)
    expect(page.get_by_role("dialog")).to_contain_text("1 mark")
    page.get_by_role("button", name="Bring in").click()
    expect(page.get_by_text("Brought in mine.csv")).to_be_visible()
    assert saved("path", "person", folder=folder) == [("participant-002/video.csv", "<i>Ann")]


def test_a_close_up_keeps_the_time_and_the_frames(page, serve, folder):
    start(page, serve(folder))
    press(page, "Shift+ArrowRight")
    expect_time(page, "0:01.000")
    with page.expect_response(re.compile(r"piece.*second=1&box=-?\d")):
        press(page, "z")
    press(page, "ArrowRight")
    expect_time(page, "0:01.033")
    with page.expect_response(re.compile(r"piece.*second=1&box=$")):
        page.get_by_role("button", name="Close-up").click()
    expect_time(page, "0:01.033")
