"""A folder that is being marked. Its marks are `marks.csv`, with every later edit in the history made again.

So a file that a kill left behind, or that a spreadsheet saved from an old copy, loses nothing.
"""

import hashlib
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from filelock import FileLock

from mien.app.contents import MARKS, Contents, id_of, list_folder
from mien.app.history import Edit, History
from mien.app.rows import Rows, apply, in_order, manifest_bytes, read_rows
from mien.errors import MienError
from mien.support.files import atomic_write
from mien.support.tables import read_bytes

OWN_FOLDER = ".mien"
# A file that changed this lately may still be being written.
SETTLE_SECONDS = 1.0
# Listing the folder may take this share of the time, and waits at least this many seconds.
LISTING_SHARE, LISTING_SECONDS = 0.02, 2.0


class NotSaved(MienError):
    """An edit that is sound, and may be sent again once the disk or the file is put right."""


class Study:
    """Safe to use from any thread. Nothing is written until the first edit.

    Attributes
    ----------
    contents : Contents
        A new one after each change.
    problem : str or None
        Why `marks.csv` cannot be read just now.
    """

    def __init__(self, folder: Path, built_in: Sequence[str]) -> None:
        self.folder, self.own_folder = folder, folder / OWN_FOLDER
        self.history = History(self.own_folder / "history.jsonl")
        self.history.catch_up()
        self.contents = Contents(folder, built_in, settings=self.history.settings)
        self.problem: str | None = None
        self._rows: Rows = {}
        self._seen: bytes | None = None
        self._number, self._is_behind = 0, False
        self._settled_at = self._list_at = 0.0
        self._lock = threading.RLock()
        self.refresh()

    @property
    def ids(self) -> list[str]:
        """What a page knows the folder by: its place and, as that may change, its first edit."""
        return [id_of(str(self.folder)), *islice(self.history.edits.copy(), 1)]

    def require_same(self, ids: Sequence[str]) -> None:
        """Keep a page that was opened on another folder from writing here."""
        if not set(ids) & set(self.ids):
            raise NotSaved("This address now serves another folder.")

    def refresh(self, relist: bool = False) -> None:
        """Notice what others have done to the folder. Its files are listed only now and then, or if asked."""
        with self._lock:
            if (began := time.monotonic()) >= self._list_at or relist:
                with suppress(MienError):  # It has been moved, and saving will say so.
                    if (listing := list_folder(self.folder)) != self.contents.listing:
                        self.contents = replace(self.contents, listing=listing)
                self._list_at = began + max((time.monotonic() - began) / LISTING_SHARE, LISTING_SECONDS)
            self._load()
            if self._is_behind and time.monotonic() > self._settled_at:
                with suppress(NotSaved), self._writing():
                    self._write()

    def commit(self, identity: str, make: Callable[[Contents], Edit]) -> Edit:
        """Make an edit of the latest contents, unless it was made before. Returns once it is on disk."""
        with self._lock, self._writing():
            if identity not in self.history.edits:
                edit, rows = make(self.contents), dict(self._rows)
                changes = apply(rows, edit.changes)
                edit = replace(edit, changes=changes, id=identity, number=self._number + 1)
                if (
                    edit.kind == "do"
                    and not changes
                    and all(one == two for one, two in edit.settings.values())
                ):
                    return edit
                self.history.append(edit)
                self._hold(rows, edit.number, is_behind=True)
            self._write()
            return self.history.edits[identity]

    def step_back(self, is_undo: bool) -> Edit:
        """The edit that undoes the last one, or redoes the last that was undone."""
        if not (stack := self.history.undoable if is_undo else self.history.redoable):
            raise MienError(f"There is nothing to {'undo' if is_undo else 'redo'}.")
        return stack[-1].reversed("undo" if is_undo else "redo")

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """Keep out any other server, and start from what is on disk."""
        try:
            self.own_folder.mkdir(exist_ok=True)
            with FileLock(self.own_folder / "lock", timeout=10):
                self._load()
                if self.problem:
                    raise NotSaved(self.problem)
                yield
        except OSError as error:
            raise NotSaved(f"{self.folder}: cannot be written ({error.strerror or error}).") from error

    def _load(self) -> None:
        path = self.folder / MARKS
        try:
            if not self.folder.is_dir():
                self._seen = None
                raise MienError(f"{self.folder}: has gone. If it was moved, run mien app on its new place.")
            data = read_bytes(path) if path.exists() else b""
            if not self.history.catch_up() and data == self._seen:
                return
            self._seen, self._settled_at = data, time.monotonic() + SETTLE_SECONDS
            written, number = read_rows(path, self.folder) if data.strip() else ([], 0)
        except MienError as error:
            self.problem = str(error)
            return
        rows = {row.key: row for row in written}
        for edit in self.history.edits.values():
            apply(rows, edit.changes if edit.number > number else ())
        self.problem = None
        self._hold(rows, max(number, self.history.number), is_behind=number < self.history.number)

    def _hold(self, rows: Rows, number: int, is_behind: bool) -> None:
        self._rows, self._number, self._is_behind = rows, number, is_behind
        self.contents = replace(self.contents, rows=in_order(rows.values()), settings=self.history.settings)

    def _write(self) -> None:
        if not self._is_behind:
            return
        data, written = manifest_bytes(self.contents.rows, self._number), self.own_folder / "written"
        try:
            # Someone else's file may hold more than marks, such as a title or comments.
            if self._seen and not (written.exists() and written.read_text() == _digest(self._seen)):
                _replace(self.own_folder / f"marks-{_digest(self._seen)}.csv", self._seen)
            _replace(self.folder / MARKS, data)
        except MienError as error:
            raise NotSaved(str(error).removesuffix(" Fix that, or write it elsewhere.")) from error
        self._seen, self._is_behind = data, False
        written.write_text(_digest(data))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:12]


def _replace(path: Path, data: bytes) -> None:
    # Of no kind, so that no command takes it for an output that it may replace.
    with atomic_write(path, kind=None) as temporary:
        temporary.write_bytes(data)
