from pathlib import Path

import pandas as pd
from actors import perform

import mien
from mien.detection import measuring


def test_it_writes_the_librarys_table_piece_by_piece_and_says_what_failed(run, monkeypatch):
    monkeypatch.setattr(measuring, "PIECE_ROWS", 7)
    perform(Path("a.csv"), 1)
    Path("bad.mp4").write_text("no video")
    done = run("measure", "bad.mp4", "a.csv", "-o", "out.csv")
    assert (done.status, "bad.mp4" in done.err) == (1, True)
    pd.testing.assert_frame_equal(pd.read_csv("out.csv"), mien.measure("a.csv"))
    written = Path("out.csv").read_text()
    assert run("measure", "a.csv").out == written
    assert run("measure", "bad.mp4", "-o", "out.csv").status == 2
    assert run("measure", "a.csv", "--rate", "fast", "-o", "out.csv").status == 2
    assert Path("out.csv").read_text() == written
