import shutil
from pathlib import Path

import pandas as pd
import pytest
from actors import clips, marks, perform
from PIL import Image

import mien
from mien import synthetic

EVENTS = [("smile", 1, 2.2), ("smile", 4, 5.2)]


@pytest.fixture(autouse=True)
def taught(tmp_path, monkeypatch):
    """A table and a model of it, with no memory of any other test's outputs."""
    monkeypatch.setenv("MIEN_STATE", str(tmp_path / "state"))
    model = mien.fit(marks(perform(tmp_path / "a.csv", 7, EVENTS), EVENTS))
    model.save(tmp_path / "m.mien")
    return model


@pytest.fixture
def recordings(tmp_path):
    synthetic.write_video(tmp_path / "v.mp4", 0.1)
    shutil.copy(tmp_path / "v.mp4", tmp_path / "unnamed")
    (tmp_path / "damaged.MOV").write_text("cut")
    (tmp_path / "frames").mkdir()
    for name in ("still.jpg", "frames/1.png", "frames/2.png"):
        Image.new("RGB", (8, 8)).save(tmp_path / name)
    perform(tmp_path / "table.csv", 0.2)
    (tmp_path / "link.html").symlink_to("damaged.MOV")
    names = "v.mp4", "unnamed", "damaged.MOV", "still.jpg", "frames/1.png", "table.csv", "link.html"
    return {tmp_path / name: (tmp_path / name).read_bytes() for name in names}


def edit(path):
    Path(path).write_bytes(edited := Path(path).read_bytes() + b"\n")
    return edited


@pytest.mark.parametrize(
    ("words", "output"),
    [
        ("scan m.mien a.csv -o e.csv", "e.csv"),
        ("scan m.mien a.csv -o e.eaf", "e.eaf"),
        ("scan m.mien a.csv -o e.boris", "e.boris"),
        ("scan m.mien a.csv --summary s.csv", "s.csv"),
        ("scan m.mien a.csv --frames f.csv", "f.csv"),
        ("scan m.mien a.csv --report r.html", "r.html"),
        ("fit m.csv -o new.mien", "new.mien"),
        ("predict m.mien a.csv -o p.csv", "p.csv"),
        ("agree m.csv m.csv -o k.csv", "k.csv"),
        ("evaluate m.csv -o out", "out/accuracy.csv"),
        ("explain m.mien a-smile-0.csv -o why.png", "why.png"),
    ],
)
def test_a_rerun_replaces_its_output_but_an_edit_only_by_force(run, tmp_path, words, output):
    clips(tmp_path, ["smile", "frown"]).to_csv("m.csv", index=False)
    assert [run(*words.split()).status for _ in range(2)] == [0, 0]
    edited = edit(output)
    done = run(*words.split())
    assert (done.status, "--force" in done.err, Path(output).read_bytes()) == (2, True, edited)
    assert run(*words.split(), "--force").status == 0
    assert Path(output).read_bytes() != edited


@pytest.mark.parametrize(
    "words", ["scan m.mien a.csv --report", "scan m.mien a.csv --summary", "predict m.mien a.csv -o"]
)
def test_no_command_replaces_a_recording(run, recordings, words):
    for path, contents in recordings.items():
        done = run(*words.split(), path, "--force")
        assert (done.status, "recording" in done.err, path.read_bytes()) == (2, True, contents)
    assert run(*words.split(), "absent.mp4", "--force").status == 2


def test_no_python_call_replaces_a_recording(tmp_path, taught, recordings):
    result, explanation = taught.scan_in_full(tmp_path / "a.csv"), taught.explain(tmp_path / "table.csv")
    attempts = [(taught.save, path) for path in recordings] + [
        (lambda path: mien.write_report(result, path), tmp_path / "v.mp4"),
        (lambda path: mien.write_events(result, path), tmp_path / "table.csv"),
        (explanation.draw, tmp_path / "frames/1.png"),
    ]
    for write, path in attempts:
        with pytest.raises(mien.MienError, match="is a recording"):
            write(path)
    assert {path: path.read_bytes() for path in recordings} == recordings


def test_python_calls_replace_other_files_but_a_model_spares_codings(tmp_path, taught):
    for name in ("e.csv", "e.eaf", "e.boris", "old.mien"):
        (tmp_path / name).write_text("path,label\na.mp4,AU12_r\n")
    taught.save(tmp_path / "old.mien")
    result = mien.load(tmp_path / "old.mien").scan_in_full(tmp_path / "a.csv")
    for name in ("e.csv", "e.eaf", "e.boris"):
        with pytest.raises(mien.MienError, match="is no model"):
            taught.save(tmp_path / name)
        assert "smile" in mien.write_events(result, tmp_path / name)[0].read_text()


def test_force_never_replaces_an_input(run):
    Path("coded").mkdir()
    run("scan", "m.mien", "a.csv", "-o", "coded/e.csv")
    for words in ("agree coded coded -o coded/e.csv", "predict m.mien a.csv -o m.mien"):
        done = run(*words.split(), "--force")
        assert (done.status, "the input" in done.err) == (2, True)


def test_a_model_is_not_replaced_by_another_kind_of_output(run):
    model = Path(shutil.copy("m.mien", "other.mien")).read_bytes()
    done = run("predict", "m.mien", "a.csv", "-o", "other.mien")
    assert (done.status, "holds a model" in done.err, Path("other.mien").read_bytes()) == (2, True, model)


def test_an_output_is_known_when_moved_and_without_the_cache(run, taught, monkeypatch, tmp_path):
    monkeypatch.setenv("MIEN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("MIEN_NO_CACHE", "1")
    mien.write_events(taught.scan_in_full("a.csv"), "e.csv")
    run("cache", "--clear")
    Path("e.csv").rename("moved.csv")
    Path("empty.csv").touch()
    assert run("scan", "m.mien", "a.csv", "-o", "moved.csv", "--summary", "empty.csv").status == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        "a.csv",
        "empty.csv",
        "m.mien",
        "moved.csv",
        "state",
    ]


def test_with_no_memory_the_work_is_done_and_a_rerun_asks_for_force(run, monkeypatch):
    monkeypatch.setenv("MIEN_STATE", "a.csv/nowhere")
    words = ["explain", "m.mien", "a.csv", "-o", "why.png"]
    first, second, forced = run(*words), run(*words), run(*words, "--force")
    assert (first.status, second.status, forced.status) == (0, 2, 0)
    assert "MIEN_STATE" in first.err
    assert "--force" in second.err


@pytest.mark.parametrize("options", [[], ["--force"]])
def test_a_file_edited_during_a_scan_is_kept_and_so_is_the_result(run, monkeypatch, options):
    words = ["scan", "m.mien", "a.csv", "-o", "e.csv", "--summary", "s.csv", *options]
    run(*words)
    found, scan = Path("e.csv").read_bytes(), mien.Model.scan_in_full
    Path("e-2.csv").write_text("taken")

    def interrupted(*arguments, **named):
        edit("e.csv")
        return scan(*arguments, **named)

    monkeypatch.setattr(mien.Model, "scan_in_full", interrupted)
    done = run(*words)
    assert (done.status, "Wrote e-3.csv, s.csv" in done.err) == (1, True)
    kept = [Path(name).read_bytes() for name in ("e.csv", "e-2.csv", "e-3.csv")]
    assert kept == [found + b"\n", b"taken", found]


def test_reproduce_checks_every_file_before_it_starts(run):
    Path("out").mkdir()
    Path("out/report.txt").write_text("my notes")
    assert "--force" in run("reproduce", "mpi", "nowhere", "-o", "out").err
    assert "nowhere" in run("reproduce", "mpi", "nowhere", "-o", "out", "--force").err


def test_the_demo_replaces_no_edit_and_no_ones_video(run):
    Path("demo").mkdir()
    Path("demo/synthetic.txt").touch()
    Path("demo/demo.mien").write_text("mine")
    done = run("demo", "-o", "demo")
    assert (done.status, "--force" in done.err, Path("demo/demo.mien").read_text()) == (2, True, "mine")
    (video := Path("demo/examples/smile/take1.mp4")).parent.mkdir(parents=True)
    video.write_text("mine")
    done = run("demo", "-o", "demo", "--force")
    assert (done.status, "is a recording" in done.err, video.read_text()) == (2, True, "mine")


def test_the_tables_in_one_folder_join_on_paths_that_lead_from_it(run):
    Path("out").mkdir()
    tables = ["-o", "out/events.csv", "--summary", "out/summary.csv", "--frames", "out/frames.csv"]
    assert run("scan", "m.mien", "a.csv", *tables).status == 0
    assert run("measure", "a.csv", "-o", "out/signals.csv").status == 0
    assert [set(pd.read_csv(path)["path"]) for path in Path("out").iterdir()] == [{"../a.csv"}] * 4
