import json
import os
import stat
import zipfile
from functools import reduce
from operator import getitem
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from actors import assert_events, clips, marks, perform
from codings import quick
from hypothesis import given, strategies as st

import mien
from mien import synthetic
from mien.model_file import archive


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    events = [("smile", 1, 2)]
    timed = marks(perform(folder / "long.csv", 3, events), [*events, ("(coded)", 0, 3)], face="left")
    model = mien.fit([clips(folder, ["smile", "frown"], takes=[0]), timed])
    model.save(folder / "m.mien")
    return model, folder / "m.mien"


def rewritten(source, target, change_header=lambda header: None, members=None):
    """A copy with a true checksum, as someone who knew the format would make."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        header = json.loads(old.read("model.json"))
        change_header(header)
        contents = {name: old.read(name) for name in old.namelist()} | {"model.json": json.dumps(header)}
        for name, content in (contents | (members or {})).items():
            new.writestr(name, content)
        new.comment = old.comment
    archive.seal(target)
    return target


def assert_same_model(one, other, inputs):
    pd.testing.assert_frame_equal(one.examples, other.examples)
    pd.testing.assert_frame_equal(one.predict(inputs), other.predict(inputs), atol=1e-3)
    pd.testing.assert_frame_equal(one.scan(inputs), other.scan(inputs), atol=2e-3)


def test_a_saved_model_is_the_same_model(saved):
    model, path = saved
    assert_same_model(mien.load(path), model, path.with_name("long.csv"))
    assert os.name != "posix" or stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_model_from_other_code_is_rebuilt_from_its_examples(saved, tmp_path):
    model, path = saved
    stale = {"learned/atoms.npy": b"", "learned/clips.npy": b""}
    other = rewritten(path, tmp_path / "m.mien", lambda header: header["learned"].update(by="older"), stale)
    assert_same_model(mien.load(other), model, path.with_name("long.csv"))


@pytest.mark.parametrize("name", ["format-1", "format-2"])
def test_every_format_opens_whole(tmp_path, name):
    model = mien.load(Path(__file__).with_name(f"{name}.mien"))
    assert model.examples[["path", "label", "person"]].to_numpy().tolist() == [
        ["synthetic/smile.mp4", "smile", "portrait"],
        ["synthetic/brow-raise.mp4", "brow-raise", "portrait"],
    ]
    paths = [
        synthetic.write_video(tmp_path / f"{name}.mp4", 1, [(name, 0.15, 0.85)], 9) for name in model.actions
    ]
    assert model.predict(paths)["label"].tolist() == model.actions


@pytest.mark.parametrize("name", ["format-1-timed", "format-2-timed"])
def test_timed_marks_of_every_format_open_whole_and_take_more(tmp_path, name):
    """The first was taught in two steps, so it holds the same time twice."""
    model = mien.load(Path(__file__).with_name(f"{name}.mien"))
    taught = [["smile", 1, 2], ["(none)", 3, 3.5], ["frown", 4, 5]]
    assert model.examples[["label", "start", "end"]].to_numpy().tolist() == taught
    events = [("frown", 1, 2), ("smile", 3, 4), ("squint", 5, 6)]
    model.add(marks(path := perform(tmp_path / "b.csv", 8, events), events[2:])).save(tmp_path / "m.mien")
    assert_events(model.scan(path), events[:2])
    assert_events(mien.load(tmp_path / "m.mien").scan(path), events)


def test_a_model_with_no_examples_is_saved_and_added_to(tmp_path):
    mien.Model().save(tmp_path / "m.mien")
    model, examples = mien.load(tmp_path / "m.mien"), clips(tmp_path, ["smile", "frown"])
    assert (model.actions, model.rate, len(model.examples)) == ([], None, 0)
    with pytest.raises(mien.MienError, match="no action yet"):
        model.scan(examples)
    assert_same_model(model.add(examples), mien.fit(examples), examples)


@quick
@given(st.data())
def test_any_changed_byte_or_cut_is_refused(saved, tmp_path, data):
    content = bytearray(saved[1].read_bytes())
    place = data.draw(st.integers(0, len(content) - 1) | st.integers(0, 2000) | st.integers(-1500, -1))
    if data.draw(st.booleans()):
        content[place] ^= data.draw(st.integers(1, 255))
    else:
        del content[place:]
    (tmp_path / "m.mien").write_bytes(content)
    with pytest.raises(mien.MienError, match=r"m\.mien"):
        mien.load(tmp_path / "m.mien")


def places(part, depth):
    """The keys that lead to each value. The ends of a long list stand for all of it."""
    keys = part if isinstance(part, dict) else range(len(part)) if len(part) < 10 else [0, -1]
    for key in keys:
        yield [key]
        if depth > 1 and isinstance(part[key], dict | list):
            yield from ([key, *inner] for inner in places(part[key], depth - 1))


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("value", [None, -1, 0, 10**12, "x", "mesh", [], {}, [[1]], float("nan")], ids=repr)
def test_a_resealed_header_gives_a_working_model_or_a_clear_error(saved, tmp_path, value):
    with zipfile.ZipFile(saved[1]) as members:
        header = json.loads(members.read("model.json"))
    for *outer, key in places(header, depth=4):

        def change(header, outer=outer, key=key):
            reduce(getitem, outer, header)[key] = value

        try:
            model = mien.load(rewritten(saved[1], tmp_path / "m.mien", change))
            assert 0 <= model.predict(saved[1].with_name("long.csv"))["confidence"][0] <= 1
        except mien.MienError as error:
            assert "m.mien" in str(error)


def test_a_newer_format_asks_for_an_upgrade(saved, tmp_path):
    with pytest.raises(mien.MienError, match="newer mien"):
        mien.load(rewritten(saved[1], tmp_path / "m.mien", lambda header: header.update(version=3)))


def test_an_oversized_file_is_refused(saved, monkeypatch):
    monkeypatch.setattr(archive, "MAX_BYTES", 1000)
    with pytest.raises(mien.MienError, match="larger than"):
        mien.load(saved[1])


def test_a_pickle_inside_is_never_run(saved, tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    np.save(tmp_path / "trap.npy", np.array([Trap()]), allow_pickle=True)
    members = {"tracks/times.npy": (tmp_path / "trap.npy").read_bytes()}
    with pytest.raises(mien.MienError):
        mien.load(rewritten(saved[1], tmp_path / "m.mien", members=members))
    assert not (tmp_path / "ran").exists()
