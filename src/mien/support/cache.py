"""Arrays kept between runs. They hold faces, so only their owner can read them."""

import hashlib
import logging
import os
import stat
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from importlib.metadata import distributions
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import platformdirs

from mien.errors import MienError
from mien.support.files import atomic_write
from mien.support.messages import check_cancelled, say

DEFAULT_LIMIT_GB = 5.0
SAMPLES, SAMPLE_BYTES = 4, 2**14
PACKAGE = Path(__file__).parents[1]

Arrays = Mapping[str, np.ndarray]

_ration: ContextVar[float] = ContextVar("ration", default=1.0)
_hits_only = ContextVar("hits_only", default=False)
_spare_bytes = Counter[tuple[Path, int]]()


class MissError(Exception):
    """See `hits_only`."""


class Usage(NamedTuple):
    """What the cache holds."""

    folder: Path
    entries: int
    size: int
    limit: int


def folder() -> Path:
    """Where mien keeps what it can make again: ``MIEN_CACHE``, or the user's cache folder."""
    return Path(os.environ.get("MIEN_CACHE") or platformdirs.user_cache_dir("mien", False)).expanduser()


def is_enabled() -> bool:
    """False when ``MIEN_NO_CACHE`` is set."""
    return os.environ.get("MIEN_NO_CACHE", "") in {"", "0"}


def cached_arrays(key: object, compute: Callable[[], Arrays]) -> dict[str, np.ndarray]:
    """The arrays stored under ``key``, or else those of ``compute()``, which are then stored.

    The key is all that they depend on, usually `file_identity`, `code_version` and the arguments: strings,
    numbers, None, arrays, and tuples or lists of them. The arrays may not hold Python objects.
    """
    check_cancelled()
    path = _entries_folder() / f"{fingerprint(key)}.npz"
    if is_enabled() and (arrays := _load(path)) is not None:
        return arrays
    if _hits_only.get():
        raise MissError
    arrays = dict(compute())
    if is_enabled():
        _store(path, arrays)
    return arrays


def rationed(share: float) -> AbstractContextManager[None]:
    """Within this block, store no entry that is larger than this share of the cache's limit."""
    return _setting(_ration, share)


def hits_only() -> AbstractContextManager[None]:
    """Within this block, what is not cached is not computed, and raises `MissError`."""
    return _setting(_hits_only, True)


@contextmanager
def _setting(variable: ContextVar[Any], value: object) -> Iterator[None]:
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def fingerprint(key: object) -> str:
    """A short name for a key, the same in every process."""
    if isinstance(key, np.ndarray):
        content = repr((key.dtype, key.shape)).encode() + key.tobytes()
    elif isinstance(key, tuple | list):
        content = " ".join(["parts", *map(fingerprint, key)]).encode()
    else:
        content = repr(key).encode()
    return hashlib.sha256(content).hexdigest()[:32]


def file_identity(path: str | Path) -> str:
    """A text that changes when the file does, or any file directly inside the folder.

    It stays the same when a folder above is moved or renamed.
    """
    path = Path(path).resolve()
    files = sorted(path.glob("[!.]*")) if path.is_dir() else [path]
    found = {file: file.stat() for file in files if file.exists()}
    # The change time moves even when a copy keeps the size and restores the modification time.
    facts = [(file.name, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for file, s in found.items()]
    return fingerprint([repr(facts), *(_sample(file) for file in list(found)[:: len(found) // 3 + 1])])


def _sample(path: Path) -> str:
    """Tells apart files of one name and size that were written in the same instant, as by unpacking."""
    if not path.is_file():
        return ""
    try:
        with path.open("rb", buffering=0) as file:
            size, sample = path.stat().st_size, hashlib.sha256()
            for start in range(0, size, max(size // SAMPLES, SAMPLE_BYTES)):
                file.seek(start)
                sample.update(file.read(SAMPLE_BYTES))
    except OSError:
        return str(path)
    return sample.hexdigest()


@cache
def code_version(*parts: str, libraries: tuple[str, ...] = ()) -> str:
    """A text that changes with the source of these parts of mien, such as ``"face"``, or with a library."""
    roots = [PACKAGE / part for part in parts]
    files = [file for root in roots for file in (sorted(root.rglob("*.py")) if root.is_dir() else [root])]
    sources = hashlib.sha256(b"\0".join(file.read_bytes() for file in files)).hexdigest()
    return fingerprint([sources, *([found.version for found in distributions(name=n)] for n in libraries)])


def private_path(name: str) -> Path:
    """A place for one more file that shows faces. It is counted, evicted and cleared with the rest."""
    for place in (folder(), _entries_folder()):
        place.mkdir(mode=0o700, parents=True, exist_ok=True)
    return place / name


def usage() -> Usage:
    """The cache's folder, its number of entries, and its size and limit in bytes."""
    sizes = [status.st_size for _, status in _listing()]
    return Usage(folder(), len(sizes), sum(sizes), limit())


def clear() -> Usage:
    """Delete every entry, and return what was there. The weights stay."""
    before = usage()
    for path, _ in _listing():
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise MienError(f"{path}: cannot be deleted ({error.strerror}). Delete it yourself.") from error
    return before


def _entries_folder() -> Path:
    # A folder of its own, so that eviction is safe wherever MIEN_CACHE points.
    return folder() / "mien-entries"


def limit() -> int:
    """The bytes that the cache may hold."""
    setting = os.environ.get("MIEN_CACHE_GB") or DEFAULT_LIMIT_GB
    try:
        return int(float(setting) * 1e9)
    except ValueError, OverflowError:
        raise MienError(f"MIEN_CACHE_GB is {setting!r}. Set it to a number of gigabytes.") from None


def _load(path: Path) -> dict[str, np.ndarray] | None:
    # Damage shows as almost any error, and each means a miss.
    with suppress(Exception), path.open("rb") as file, np.load(file) as stored:
        arrays = dict(stored)
        # The archive checksums each array, and the seal covers its list of them.
        if str(arrays.pop("__seal__")) == _seal(path, arrays):
            with suppress(OSError):
                os.utime(path)
            return arrays
    return None


def _seal(path: Path, arrays: Arrays) -> str:
    return fingerprint(repr([path.name, *((name, own.shape, own.dtype.str) for name, own in arrays.items())]))


def _store(path: Path, arrays: Arrays) -> None:
    size, most = sum(array.nbytes for array in arrays.values()), limit()
    if size > _ration.get() * most:
        return
    try:
        with atomic_write(private_path(path.name), private=True, kind=None) as temporary:
            np.savez(temporary, allow_pickle=False, __seal__=_seal(path, arrays), **arrays)
    except OSError, MienError:
        say(logging.WARNING, f"{folder()}: cannot write to the cache, so nothing is reused. Set MIEN_CACHE.")
        return
    # Listing is slow, so it leaves a hundredth of the limit free and waits until that is used.
    _spare_bytes[folder(), most] -= size
    if _spare_bytes[folder(), most] < 0:
        _spare_bytes[folder(), most] = most // 100
        _evict_down_to(0.99 * most)


def _evict_down_to(room: float) -> None:
    # What is measured in a track took as long to make as the track did, so the small entries stay longer.
    now = time.time()
    for path, status in sorted(_listing(), key=lambda entry: (now - entry[1].st_mtime) * entry[1].st_size):
        if (room := room - status.st_size) < 0:
            with suppress(OSError):
                path.unlink()


def _listing() -> list[tuple[Path, os.stat_result]]:
    found = []
    for path in _entries_folder().glob("*"):
        with suppress(OSError):  # Another run may have just evicted it.
            if stat.S_ISREG((status := path.stat()).st_mode):
                found.append((path, status))
    return found
