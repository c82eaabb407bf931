"""Marks teach, corrections hold, and exports say which is which."""

import base64
import json
import shutil

import pandas as pd
import pytest
from actors import perform
from PIL import Image

import mien
from mien.annotations import Mark, read_marks
from mien.app.importing import open_coding
from mien.app.quality import trend
from mien.app.study import Study
from mien.app.teaching import Lesson, teach, untaught

READING = {"mirror": False, "fps": None}


def test_one_mark_is_enough_and_undo_unteaches_it(client):
    client.mark("sneer", 2, 3)
    assert client.found("sneer") == [7, 12, 17, 22, 27]
    client.edit("undo")
    assert client.found("sneer") == []


def test_every_recording_is_listed_and_a_bad_one_says_why(connect, folder):
    for name in ("p1", "p2"):
        (folder / name).mkdir()
        shutil.copy(folder / "a.csv", folder / name / "video.csv")
    (folder / "broken.mp4").write_text("not a video")
    (folder / "ages.csv").write_text("person,age\nAnn,30\n")
    (folder / "coded.csv").write_text("path,label,start,end\na.csv,sneer,2,3\n")
    state = connect(folder).settled()
    problems = {one["name"]: one["problem"] for one in state["recordings"]}
    assert problems.pop("broken.mp4").startswith("broken.mp4: ")
    assert problems == dict.fromkeys(["a.csv", "p1/video.csv", "p2/video.csv"])
    assert state["codings"] == ["coded.csv"]


def test_a_recording_that_is_added_or_replaced_is_read(client, folder, until):
    client.mark("sneer", 2, 3)
    for start in (3, 6):
        perform(folder / "b.csv", 7 + start, [("sneer", start, start + 1)])
        until(
            lambda at=start: (
                [30, 7 + at] == [round(one["duration"] or 0) for one in client.settled()["recordings"]]
            )
        )
        assert client.found("sneer", "b.csv") == [start]


def test_teaching_in_steps_holds_what_teaching_at_once_does(folder):
    def mark(label, start, end, action=None):
        return Mark(folder / "a.csv", "a.csv", label, None, start, end, 1, action=action)

    first, wider, other = mark("sneer", 2, 3), mark("sneer", 2, 3.2), mark("sneer", 7, 8)
    steps = [
        [first],
        [first, wider, other],
        [first, other],
        [mark("(none)", 7, 8, "sneer"), first],
        [other],
        [],
    ]
    taught = untaught(["blink"], READING)
    for marks in steps:
        taught = teach(taught, Lesson(["blink"], READING, dict.fromkeys(marks)))
        at_once = mien.builtin(["blink"]).add(marks) if marks else mien.builtin(["blink"])
        held = [
            sorted(map(tuple, one.examples[["label", "start", "end"]].to_numpy()))
            for one in (taught.model, at_once)
        ]
        assert held[0] == held[1]


def test_a_mark_that_cannot_be_used_is_named_and_costs_the_others_nothing(client):
    client.mark("pout", 100, 101)
    client.mark("sneer", 2, 3)
    assert client.found("sneer") == [7, 12, 17, 22, 27]
    assert "past the end" in client.settled()["problems"][0]
    client.edit("remove_action", name="pout")
    assert client.settled()["problems"] == []


def test_actions_are_renamed_joined_and_switched_off(client, saved):
    client.mark("sneer", 2, 3)
    client.mark("Curl", 7, 8)
    client.mark("curl", 12, 13)
    client.mark("(none)", 4, 5, action="sneer")
    client.edit("rename_action", name="sneer", to="CURL")
    assert saved("label", "action") == [("Curl", ""), ("(none)", "Curl"), ("Curl", ""), ("Curl", "")]
    assert client.send("add_action", name="(REST)").status_code == 400
    for name in mien.builtin().actions:
        client.edit("remove_action", name=name)
    assert client.found("Curl") == [17, 22, 27]
    client.edit("remove_action", name="Curl")
    state = client.settled()
    assert (state["actions"], state["recordings"][0]["faces"], state["problems"]) == ([], [1], [])
    client.edit("add_action", name="Blink")
    assert [(one["name"], one["builtIn"]) for one in client.get("state")["actions"]] == [("blink", True)]


@pytest.fixture
def corrected(client):
    """A scan, with two marks that overlap, a moved edge, a missed event, coded time and a rejection."""
    rows = "".join(f"a.csv,sneer,{start},{start + 1},0.8\n" for start in range(2, 30, 5))
    (scan := client.study.folder / "scan.csv").write_text(f"path,label,start,end,confidence\n{rows}")
    open_coding(client.study, scan)
    for row in [
        ("sneer", 2, 3),
        ("sneer", 2.9, 3.1),
        ("sneer", 7.2, 8),
        ("sneer", 9.5, 9.9),
        ("(coded)", 26, 30),
    ]:
        client.mark(*row)
    client.mark("(none)", 12.2, 13.4, action="sneer")
    client.edit("name_person", path="a.csv", face=1, name="Ann")
    return client


def test_exports_honour_every_correction_and_say_what_is_confirmed(corrected):
    events = pd.read_csv(corrected.export("events")[0]).query("label == 'sneer'")
    assert events.query("confirmed")[["start", "end"]].to_numpy().tolist() == [[2, 3.1], [7.2, 8], [9.5, 9.9]]
    assert events.query("~confirmed")["start"].round().tolist() == [17, 22]
    for kind in ("events", "elan", "boris"):
        marks = [one for one in read_marks(corrected.export(kind)[0]) if one.label == "sneer"]
        assert sorted(one.start for one in marks) == events["start"].tolist()
        assert {(one.person, one.face, one.path.exists()) for one in marks} == {("Ann", 1, True)}
    tiers = [one.origin for one in read_marks(corrected.export("elan")[0]) if one.label == "sneer"]
    assert ["'confirmed face 1: sneer'" in tier for tier in tiers] == [True] * 3 + [False] * 2
    rows = json.loads(corrected.export("boris")[0].read_text())["observations"]["a"]["events"]
    assert [row[0] for row in rows if row[4] == "confirmed"] == [2, 7.2, 9.5]
    summary = pd.read_csv(corrected.export("summary", by="person")[0]).set_index("label")
    assert summary.loc["sneer", ["person", "count", "confirmed"]].tolist() == ["Ann", 5, 3]
    assert "sneer" in mien.load(corrected.export("model")[0]).actions


def test_an_edited_export_is_not_replaced_and_is_no_recording(client):
    (first,) = client.export("summary")
    assert client.export("summary") == [first]
    first.write_text(edited := first.read_text() + "my note\n")
    assert client.export("summary") == [first.with_name("summary-2.csv")] and first.read_text() == edited
    assert Study(client.study.folder, []).contents.listing.codings == ()


def test_an_export_waits_for_the_latest_mark(client):
    client.settled()
    client.close()
    client.mark("sneer", 2, 3)
    assert client.post("export", kind="events") is None


def test_only_a_nameless_rest_is_given_to_the_scan_beside_the_model(client):
    client.mark("(rest)", 0, 1, person="Ann")
    assert [mark.label for mark in client.study.contents.inputs("a.csv")] == [None, None]
    client.edit("undo")
    client.mark("(rest)", 0, 1)
    assert client.study.contents.inputs("a.csv")[-1].label == "(rest)"


def test_the_queue_leaves_out_what_is_answered_and_quality_follows(client, until):
    for start in (2, 12, 22):
        client.mark("sneer", start, start + 1)
    client.settled()
    every = client.get("queue", action="sneer", every=1)
    assert [round(span["start"]) for span in every["spans"]] == [7, 17, 27] and len(
        every["spans"][0]["box"]
    ) == 4
    assert {7, 17, 27} <= {round(span["start"]) for span in client.get("queue", action="sneer")["spans"]}
    quality = until(lambda: (now := client.get("quality"))["isCurrent"] and now)["actions"]["sneer"]
    assert (quality["truth"], quality["hits"], quality["false"], quality["course"]) == (3, 3, 0, [[3, 1]])
    why = client.http.get(
        "/api/why", params={"recording": client.id_of(), "face": 1, "action": "sneer", "at": 7.5}
    )
    assert why.content.startswith(b"\x89PNG") and "sneer%20from" in why.headers["Mien-Why"]


def test_answers_help_while_the_last_ten_have_raised_the_score():
    assert trend([[3, 0.5], [12, 0.9]]) == "unknown"
    assert trend([[3, 0.5], [12, 0.9], [13, 0.9]]) == "rising"
    assert trend([[3, 0.5], [12, 0.9], [22, 0.91]]) == "level"


OLD_PAGE = """path,face,label,start,end,confidence,review
/gone/study/a.csv,1,sneer,2,3,0.9,accepted
/gone/study/a.csv,1,(none),4,5,0.6,rejected
/gone/study/a.csv,1,frown,7,8,0.7,relabelled
/gone/study/a.csv,1,sneer,24,25,0.55,
/gone/study/a.csv,1,(missing),29,30,,
"""


def test_of_an_old_review_only_what_a_person_decided_is_taught(connect, folder, saved):
    (path := folder / "review-reviewed.csv").write_text(OLD_PAGE)
    open_coding(Study(folder, []), path)
    assert saved("path", "label", "start") == [
        ("a.csv", "sneer", 2),
        ("a.csv", "(none)", 4),
        ("a.csv", "frown", 7),
    ]
    client = connect(folder)
    assert client.found("sneer") == [24]
    client.edit("change_marks", name="Delete", changes=[[client.row("frown", 7, 8), None]])
    open_coding(Study(folder, []), path)
    assert len(saved()) == 2
    client.edit("close_scan")
    assert client.found("sneer") == [7, 12, 17, 22, 27]


@pytest.mark.parametrize("suffix", [".csv", ".eaf", ".boris"])
def test_a_scans_output_opens_with_nothing_taught(connect, folder, saved, suffix):
    model = mien.fit(Mark(folder / "a.csv", "a.csv", "sneer", start=2, end=3))
    (path,) = mien.write_events(model.scan_in_full(folder / "a.csv"), folder / f"events{suffix}")
    open_coding(Study(folder, []), path)
    assert saved() == [] and connect(folder).found("sneer") == [2, 7, 12, 17, 22, 27]


def test_a_coding_from_elsewhere_finds_its_recordings_and_never_anothers(connect, folder, saved):
    (folder / "p1").mkdir()
    (folder / "a.csv").rename(folder / "p1" / "a.csv")
    text = "path,label,start,end\nraw/p1/a.csv,sneer,2,3\nraw/p1/a.csv,talk,4,5\nraw/p2/a.csv,sneer,7,8\n"
    client, source = connect(folder), {"name": "mine.csv", "data": base64.b64encode(text.encode()).decode()}
    held = client.post("coding", **source)
    assert (held["recordings"], held["absent"]) == (["p1/a.csv"], ["a.csv"])
    client.edit("bring_in", source=source, labels=["sneer"], is_scan=False)
    assert saved("path", "label", "start") == [("p1/a.csv", "sneer", 2)]
    client.edit("undo")
    assert saved() == []


def test_what_was_assumed_in_reading_is_shown_and_marks_keep_to_one_kind(connect, folder):
    (folder / "frames").mkdir()
    for number in range(3):
        Image.new("RGB", (64, 64)).save(folder / "frames" / f"{number}.png")
    client = connect(folder)
    assert "no times" in client.settled()["recordings"][1]["warning"]
    client.edit("set_reading", mirror=False, fps=1)
    frames = client.settled()["recordings"][1]
    assert (frames["duration"], frames["warning"], frames["problem"]) == (3, "", "No face was seen in it.")
    client.mark("sneer", 2, 3)
    changes = [[None, client.row("sneer", 0, 1, "frames")]]
    assert "one kind" in client.send("change_marks", name="Mark", changes=changes).text
