import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from mien.support import cache
from mien.support.messages import without_repeats

VALUES = np.arange(100.0)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MIEN_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("MIEN_NO_CACHE", raising=False)
    return tmp_path / "cache"


def is_hit(key):
    calls = []
    arrays = cache.cached_arrays(key, lambda: calls.append(1) or {"a": VALUES, "b": VALUES[:3]})
    assert {name: array.tolist() for name, array in arrays.items()} == {"a": VALUES.tolist(), "b": [0, 1, 2]}
    return not calls


def test_only_an_equal_key_hits():
    long = np.zeros(5000)
    keys = [("a", 1), ("a", "1"), (("a",), 1), long, long + (np.arange(5000) == 2500)]
    assert [is_hit(key) for key in keys + keys] == [False] * 5 + [True] * 5


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_only_the_owner_can_read_it(folder):
    is_hit(1)
    assert {path.stat().st_mode & 0o077 for path in [folder, *folder.rglob("*")]} == {0}


def test_no_damage_gives_a_wrong_result(folder):
    is_hit(1)
    (path,) = folder.rglob("*.npz")
    whole = path.read_bytes()
    for place in range(0, len(whole), 13):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x41]) + whole[place + 1 :])
        is_hit(1)
    path.write_bytes(whole[:500])
    assert [is_hit(1), is_hit(1)] == [False, True]


def test_a_full_disk_costs_only_the_entry(monkeypatch, caplog):
    def fail(path, **arrays):
        path.write_bytes(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(np, "savez", fail)
    with without_repeats(set()):
        assert [is_hit(1), is_hit(1)] == [False, False]
    assert cache.usage().entries == 0
    assert caplog.text.count("cannot write to the cache") == 1


def test_runs_at_once_all_get_the_right_arrays():
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(is_hit, [1, 2] * 20))
    assert cache.usage().entries == 2


def test_the_least_recently_used_entries_go_first(folder, monkeypatch):
    monkeypatch.setenv("MIEN_CACHE_GB", "6e-6")
    for key in range(3):
        is_hit(key)
        os.utime(next(folder.rglob(f"{cache.fingerprint(key)}.npz")), (key, key))
    assert [is_hit(0), is_hit(3)] == [True, False]
    assert cache.usage().size <= 6000
    assert [is_hit(0), is_hit(1)] == [True, False]


def test_clearing_spares_everything_else_in_the_folder(folder):
    is_hit(1)
    (folder / "mine.npz").write_text("mine")
    assert cache.clear().entries == 1
    assert [path.name for path in folder.rglob("*.npz")] == ["mine.npz"]


def test_turned_off_it_writes_nothing(folder, monkeypatch):
    monkeypatch.setenv("MIEN_NO_CACHE", "1")
    assert [is_hit(1), is_hit(1), folder.exists()] == [False, False, False]


def test_identity_follows_the_files_in_a_folder_and_version_follows_the_code(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "PACKAGE", tmp_path)
    (tmp_path / "part").mkdir()
    seen = set()
    for source in ("a = 1", "a = 22"):
        (tmp_path / "part" / "code.py").write_text(source)
        seen |= {cache.file_identity(tmp_path / "part"), cache.code_version.__wrapped__("part")}
    assert len(seen) == 4


def test_a_large_entry_goes_before_a_small_one_that_is_a_little_older(folder, monkeypatch):
    monkeypatch.setenv("MIEN_CACHE_GB", "1e-4")
    is_hit("small")
    for key in range(3):
        cache.cached_arrays(key, lambda: {"a": np.zeros(6000)})
        for path in folder.rglob("*.npz"):
            os.utime(path, (0, path.stat().st_mtime - 100))
    assert (cache.usage().entries, is_hit("small")) == (3, True)


def test_identity_tells_apart_files_that_differ_only_in_content(tmp_path, monkeypatch):
    files = [tmp_path / name / "a.mp4" for name in "ab"]
    for file in files:
        file.parent.mkdir()
        file.write_text(file.parent.name)
    status = files[0].stat()
    monkeypatch.setattr(type(tmp_path), "stat", lambda *_, **__: status)
    assert cache.file_identity(files[0]) != cache.file_identity(files[1])
