import io
import shutil
import subprocess
import sys
from pathlib import Path

import av
import numpy as np
import pandas as pd
import pytest
from actors import assert_events, clips, marks, perform
from codings import AWKWARD_LABELS

import mien
from mien import synthetic
from mien.annotations import read_marks


@pytest.fixture
def untidy(studio, tmp_path):
    """A folder with one good clip, and one of each kind that cannot be used."""
    (folder := tmp_path / "clips").mkdir()
    good = Path(shutil.copy(studio / "unseen" / "smile.mp4", folder / "good.mp4"))
    (folder / "empty.mp4").touch()
    (folder / "truncated.mp4").write_bytes(good.read_bytes()[:3000])
    synthetic.write_frames(folder / "faceless.mp4", [np.full((120, 160, 3), 90, np.uint8)] * 10)
    with av.open(folder / "sound.mp4", "w") as container:
        stream, frame = container.add_stream("aac", 8000), av.AudioFrame("fltp", "stereo", 1024)
        frame.sample_rate = 8000
        for plane in frame.planes:
            plane.update(bytes(plane.buffer_size))
        container.mux(stream.encode(frame) + stream.encode())
    return folder


def test_each_bad_clip_gets_a_row_and_costs_the_others_nothing(run, studio, untidy):
    done = run("predict", studio / "demo.mien", "clips")
    table = pd.read_csv(io.StringIO(done.out)).set_index("path")
    assert {Path(path).stem: status for path, status in table["status"].items()} == {
        "empty": "unreadable",
        "faceless": "no-face",
        "good": "ok",
        "sound": "no-video",
        "truncated": "unreadable",
    }
    assert (done.status, table["label"].dropna().tolist(), len(done.err.splitlines())) == (1, ["smile"], 4)
    assert run("predict", studio / "demo.mien", "clips/empty.mp4").status == 2


def test_a_scan_writes_what_it_could_read(run, studio, untidy):
    done = run("scan", studio / "demo.mien", "clips", "-o", "out.csv")
    table = pd.read_csv("out.csv").fillna("")
    assert done.status == 1
    assert [(Path(row.path).stem, row.label, row.status) for row in table.itertuples()] == [
        ("empty", "(missing)", "unreadable"),
        ("faceless", "(missing)", ""),
        ("good", "smile", ""),
        ("sound", "(missing)", "no-video"),
        ("truncated", "(missing)", "unreadable"),
    ]
    assert all(name in done.err for name in ("empty", "faceless", "sound", "truncated"))


def test_a_fit_leaves_out_a_bad_example_but_never_a_whole_action(run, studio, untidy):
    shutil.copytree(studio / "examples" / "nod", "examples/nod")
    shutil.copytree(untidy, "examples/smile")
    done = run("fit", "examples", "-o", "m.mien")
    assert (done.status, done.err.count("Left out"), "holds the examples' faces" in done.err) == (1, 4, True)
    Path("examples/smile/good.mp4").unlink()
    done = run("fit", "examples", "-o", "other.mien")
    assert (done.status, Path("other.mien").exists(), "'smile'" in done.err) == (2, False, True)


@pytest.mark.parametrize(
    "words",
    [
        "fit m.csv -o m.csv",
        "fit m.csv -o a-smile-0.csv",
        "fit m.csv --add-to m.mien -o m.mien",
        "fit m.csv -o hand.csv",
        "scan m.mien a-smile-0.csv -o hand.csv",
        "predict m.mien a-smile-0.csv -o hand.csv",
        "agree hand.csv hand.csv",
        "fit m.csv -o nowhere/new.mien",
        "predict m.mien m.csv -o a-frown-1.csv",
        "predict m.mien m.csv -o m.mien",
        "predict m.csv m.csv",
        "scan m.mien m.csv --frames a-smile-0.csv",
        "scan m.mien m.csv -o same.csv --summary same.csv",
        "scan m.mien m.csv -o events.docx",
        "agree m.csv m.csv -o m.csv",
        "evaluate m.csv -o m.csv",
        "explain m.mien m.csv -o why.png",
        "explain m.mien a-smile-0.csv -o why.txt",
        "explain m.mien a-smile-0.csv --at soon -o why.png",
        "explain m.mien a-smile-0.csv --at 99 -o why.png",
        "suggest m.mien a-smile-0.csv -o hand.csv",
        "suggest m.mien a-smile-0.csv -o new.eaf",
        "scan m.mien a-smile-0.csv --summary new.xlsx",
        "scan m.mien a-smile-0.csv --bin 10",
        "scan m.mien a-smile-0.csv --summary new.csv --bin 0",
        "scan m.mien a-smile-0.csv --summary new.csv --summary-by day",
        "scan m.mien a-smile-0.csv --actions blink",
        "scan a-smile-0.csv --actions=",
        "scan nowhere.mien a-smile-0.csv",
        "scan a-smile-0.csv m.mien",
        "scan m.mien",
        "scan a-smile-0.csv --actions nod smile",
        "evaluate m.mien",
        "explain a-smile-0.csv -o why.png",
        "demo -o .",
        "reproduce ckplus nowhere",
        "info nowhere.mien",
    ],
)
def test_a_mistake_gets_one_line_and_changes_no_file(run, tmp_path, words):
    clips(tmp_path, ["smile", "frown"]).to_csv("m.csv", index=False)
    Path("hand.csv").write_text("path;label;start;end\na-smile-0.csv;smile;0,1;425,3")
    mien.fit("m.csv").save("m.mien")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    done = run(*words.split())
    assert (done.status, done.out, len(done.err.splitlines())) == (2, "", 1)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("label", AWKWARD_LABELS)
def test_a_label_stays_text_through_every_command(run, tmp_path, label):
    events = [("smile", 1, 2.2), ("frown", 4, 5.2), ("smile", 7, 8.2), ("frown", 10, 11.2)]
    path = perform(tmp_path / "=a.csv", 13, events)
    marks(path, events).replace({"smile": label}).to_csv("m.csv", index=False)
    commands = [
        "fit m.csv -o m.mien",
        "explain m.mien =a.csv -o why.svg",
        *(f"scan m.mien =a.csv -o out.{suffix}" for suffix in ("csv", "eaf", "boris")),
    ]
    assert [run(*command.split()).status for command in commands] == [0] * 5
    found = [
        sorted((mark.start, mark.end, mark.label, str(mark.path)) for mark in read_marks(f"out.{suffix}"))
        for suffix in ("csv", "eaf", "boris")
    ]
    assert found[0] == found[1] == found[2]
    assert [event[2:] for event in found[0]] == [(label.removeprefix("'"), path), ("frown", path)] * 2
    assert not any(line.startswith(("=", '"=')) for line in Path("out.csv").read_text("utf-8").splitlines())


def test_info_describes_a_model(run, studio):
    done = run("info", studio / "demo.mien")
    assert all(
        text in done.out for text in ("left-wink: 3", "pictures of the faces", "face_landmark.tflite: ok")
    )


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        ("--help", {"numpy", "pandas"}),
        ("predict demo.mien unseen/smile.mp4", {"sklearn", "matplotlib", "scipy", "dask"}),
        ("scan demo.mien unseen/smile.mp4", {"sklearn", "matplotlib", "scipy", "dask"}),
    ],
)
def test_a_command_imports_only_what_it_needs(studio, words, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "mien", *words.split()]
    done = subprocess.run(command, cwd=studio, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & unwanted


def test_suggestions_are_answered_and_taught_from_another_folder(run, tmp_path):
    events = [("smile", start, start + 1.2) for start in (1, 4, 7, 10)]
    marks(perform(tmp_path / "a.csv", 13, events), events[:2]).to_csv("m.csv", index=False)
    Path("answers").mkdir()
    commands = [
        "fit m.csv -o m.mien",
        "suggest m.mien a.csv --count 2 -o answers/1.csv",
        "fit answers/1.csv --add-to m.mien -o more.mien",
        "explain more.mien a.csv --at 0:07.5 -o why.png",
    ]
    done = [run(*command.split()) for command in commands]
    assert [one.status for one in done] == [0] * 4
    assert ("smile (4)" in done[2].err, "smile from" in done[3].err) == (True, True)


def test_the_built_in_actions_need_no_model_and_are_added_to(run, tmp_path):
    nods, sneers = [("nod", 1, 3), ("nod", 11, 13)], [("sneer", start, start + 1) for start in (5, 8, 15)]
    marks(perform(tmp_path / "a.csv", 18, nods + sneers), sneers, person="ann").to_csv("m.csv", index=False)
    commands = [
        "scan m.csv --actions nod,shake -o e.eaf --summary s.csv --summary-by Person --bin 10",
        "explain a.csv --at 2 --action nod -o why.png",
        "fit m.csv --add-to builtin -o more.mien",
        "info more.mien",
        "scan more.mien a.csv --actions nod --actions sneer",
    ]
    done = [run(*command.split()) for command in commands]
    assert [one.status for one in done] == [0] * 5
    assert pd.read_csv("s.csv")[["person", "label", "bin_start", "count"]].values.tolist() == [
        ["ann", label, start, count] for label, count in (("nod", 1), ("shake", 0)) for start in (0, 10)
    ]
    assert ("nod from" in done[1].err, "nod: 0, built in" in done[3].out) == (True, True)
    assert_events(pd.read_csv(io.StringIO(done[4].out)), nods + sneers)
