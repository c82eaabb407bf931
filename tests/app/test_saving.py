"""Nothing is lost, whatever happens to the folder."""

import errno
import json
import os
import random
import shutil
from pathlib import Path

import pandas as pd
import pytest
from codings import AWKWARD_LABELS

import mien
from mien.annotations import read_marks
from mien.app import study as studies
from mien.app.history import Edit
from mien.app.rows import Row
from mien.app.study import NotSaved, Study
from mien.errors import MienError
from mien.support.replacing import check_replaceable


@pytest.fixture
def study(folder, monkeypatch):
    monkeypatch.setattr(studies, "SETTLE_SECONDS", -1)
    return Study(folder, [])


def sneer(start, **cells):
    return Row("a.csv", "sneer", start=start, end=start + 1.0, face=1, **cells)


def change(study, before, after, identity=None):
    return study.commit(identity or os.urandom(8).hex(), lambda _: Edit("Change", [(before, after)]))


def step(study, is_undo):
    return study.commit(os.urandom(8).hex(), lambda _: study.step_back(is_undo))


def starts(study):
    return [row.start for row in study.contents.rows]


def test_looking_at_a_folder_writes_nothing(client, folder):
    client.settled()
    assert [path.name for path in folder.iterdir()] == ["a.csv"]


def test_fit_takes_the_marks_as_they_are_after_a_move(study, folder):
    for start in (2.0, 7.0):
        change(study, None, sneer(start))
    moved = folder.rename(folder.with_name("moved"))
    assert mien.fit(moved / "marks.csv").examples["start"].tolist() == [2, 7]
    with pytest.raises(NotSaved):
        change(study, None, sneer(12.0))
    study.refresh()
    assert "moved" in study.problem and starts(study) == [2, 7] and not folder.exists()
    again = Study(moved, [])
    assert set(again.ids) & set(study.ids)
    step(again, is_undo=True)
    assert starts(again) == [2]


def test_no_command_takes_the_marks_for_an_output_to_replace(study, folder):
    change(study, None, sneer(2.0))
    with pytest.raises(MienError, match="not mien's own output"):
        check_replaceable(folder / "marks.csv", "result", force=False)


def test_any_run_of_edits_undoes_and_redoes_across_restarts(study, folder):
    rng, states = random.Random(0), [[]]
    while len(states) < 25:
        before = rng.choice([None, None, *study.contents.rows])
        after = rng.choice([None, sneer(float(rng.randrange(8))), sneer(float(rng.randrange(8)))])
        if change(study, before, after).changes:
            states.append(starts(study))
    for is_undo, expected in [(True, state) for state in states[-2::-1]] + [
        (False, one) for one in states[1:]
    ]:
        step(study := Study(folder, []), is_undo)
        assert starts(study) == [mark.start for mark in read_marks(folder / "marks.csv", need_files=False)]
        assert starts(study) == expected
    step(study, is_undo=True)
    change(study, None, sneer(20.0))
    with pytest.raises(MienError, match="nothing to redo"):
        step(study, is_undo=False)


def test_two_servers_keep_each_others_edits(study, folder, saved):
    other = Study(folder, [])
    change(study, None, sneer(2.0))
    change(other, None, sneer(7.0))
    change(study, sneer(2.0), sneer(3.0))
    change(other, sneer(2.0), sneer(1.0))
    assert saved("start") == [(1,), (3,), (7,)]


def test_an_edit_that_is_sent_twice_is_made_once(study, saved):
    change(study, None, sneer(2.0), "same")
    change(study, sneer(2.0), None)
    change(study, None, sneer(2.0), "same")
    assert saved() == []


def test_a_kill_at_any_byte_leaves_a_folder_that_opens(study, folder, saved):
    history, marks = folder / ".mien" / "history.jsonl", folder / "marks.csv"
    change(study, None, sneer(2.0))
    size, manifest = history.stat().st_size, marks.read_bytes()
    change(study, None, sneer(7.0))
    whole = history.read_bytes()
    for length in (size + 1, size + 100, len(whole) - 1, len(whole)):
        history.write_bytes(whole[:length])
        marks.write_bytes(manifest)
        change(Study(folder, []), None, sneer(12.0))
        assert starts(Study(folder, [])) == [start for (start,) in saved("start")]
        assert saved("start") == ([(2,), (7,), (12,)] if length == len(whole) else [(2,), (12,)])


@pytest.mark.parametrize("room", [0, 1], ids=["for the history", "for the manifest"])
def test_a_full_disk_is_never_called_saved(client, folder, saved, monkeypatch, room):
    client.mark("sneer", 2, 3)
    given = {"name": "Mark", "changes": [[None, client.row("sneer", 7, 8)]]}
    allowed = [os.fsync] * room

    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    client.settled()
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda file: (allowed.pop() if allowed else full)(file))
        refused = client.send("change_marks", "once", **given)
    assert refused.status_code == 503 and "No space left" in refused.text
    assert saved("start") == [(2,)] and not list(folder.glob(".mien-*"))
    assert client.send("change_marks", "once", **given).status_code == 200
    assert saved("start") == [(2,), (7,)]
    client.edit("undo")
    assert saved("start") == [(2,)]


def test_a_spreadsheet_that_saves_an_old_copy_loses_neither_side(study, folder, saved):
    for start in (2.0, 7.0, 12.0, 17.0):
        change(study, None, sneer(start))
    sheet = pd.read_csv(folder / "marks.csv")
    change(study, None, sneer(22.0))
    change(study, sneer(2.0), sneer(2.5))
    change(study, sneer(7.0), None)
    sheet = sheet[sheet["start"] != 17].assign(comment=["faint", "", "=1+1"])
    sheet.loc[9] = {"path": "a.csv", "label": "frown", "start": 4.5, "end": 5.0}
    sheet.to_csv(folder / "marks.csv", index=False, sep=";", decimal=",", encoding="utf-8-sig")
    study.refresh()
    assert saved("label", "start", "comment") == [
        ("sneer", 2.5, "faint"),
        ("frown", 4.5, ""),
        ("sneer", 12, "'=1+1"),
        ("sneer", 22, ""),
    ]


def test_a_file_of_the_users_own_is_kept_before_it_is_rewritten(folder, saved):
    (folder / "marks.csv").write_text(
        theirs := "My coding\npath,label,start,end\n# checked\na.csv,sneer,0:02,0:03\n"
    )
    study = Study(folder, [])
    for start in (7.0, 12.0):
        change(study, None, sneer(start))
    assert saved("start") == [(2,), (7,), (12,)]
    assert [path.read_text() for path in folder.glob(".mien/marks-*")] == [theirs]


def test_a_slip_in_the_spreadsheet_is_named_and_left_alone(study, folder, saved):
    change(study, None, sneer(2.0))
    marks = folder / "marks.csv"
    marks.write_text(wrong := marks.read_text() + "a.csv,sneer,,seven,8,1\n")
    with pytest.raises(NotSaved, match=r"line 3.*seven"):
        change(study, None, sneer(12.0))
    assert marks.read_text() == wrong and starts(study) == [2]
    marks.write_text(wrong.replace("seven", "7"))
    change(study, None, sneer(12.0))
    assert saved("start") == [(2,), (7,), (12,)] and not study.problem


@pytest.mark.parametrize("lost", ["marks.csv", ".mien/history.jsonl"])
def test_either_file_may_be_deleted(study, folder, saved, lost):
    change(study, None, sneer(2.0))
    (folder / lost).unlink()
    change(study, None, sneer(7.0))
    assert saved("start") == [(2,), (7,)] and starts(Study(folder, [])) == [2, 7]


def test_awkward_names_come_back_as_they_were_typed(client, folder):
    for number, label in enumerate(AWKWARD_LABELS):
        client.mark(label, number, number + 0.5)
    client.edit("name_person", path="a.csv", face=1, name="=Zoë, <b>")
    rows = Study(folder, []).contents.rows
    assert [row.label for row in rows] == [" ".join(label.split()) for label in AWKWARD_LABELS]
    assert {row.person for row in rows} == {"=Zoë, <b>"}
    assert pd.read_csv(folder / "marks.csv")["person"][0].startswith("'=")


def test_a_linked_subfolder_keeps_its_recordings_names(folder, tmp_path):
    (linked := tmp_path / "linked").mkdir()
    (linked / "tables").symlink_to(folder)
    change(Study(linked, []), None, Row("tables/a.csv", "sneer", start=2.0, end=3.0))
    assert {name: len(rows) for name, rows in Study(linked, []).contents.rows_of.items()} == {
        "tables/a.csv": 1
    }


def test_a_folder_saved_in_the_first_format_opens_whole(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("folder-1"), tmp_path / "old")
    study = Study(folder, ["blink", "nod"])
    contents = study.contents
    assert [(row.label, row.action, row.person, row.start) for row in contents.rows] == [
        ("lip-curl", None, "Ann", 2.25),
        ("(none)", "lip-curl", "Ann", 4),
        ("(coded)", None, "Ann", 10),
    ]
    assert contents.actions == ["blink", "lip-curl", "pout", "frown"]
    assert contents.people["a.csv"] == {1: "Ann", 2: "Bo"} and contents.reading == {"mirror": True, "fps": 25}
    assert [event["start"] for event in contents.scanned["a.csv"]] == [20]
    step(study, is_undo=False)
    assert starts(study) == [2.25, 4, 10, 27]
    while study.history.undoable:
        step(study, is_undo=True)
    assert not study.contents.rows and study.contents.actions == ["blink", "nod"]


def test_a_folder_of_a_later_format_is_refused(study, folder):
    change(study, None, sneer(2.0))
    with (folder / ".mien" / "history.jsonl").open("a") as file:
        print(json.dumps({"version": 2}), file=file)
    with pytest.raises(MienError, match="newer mien"):
        Study(folder, [])
