"""Every edit ever made in a folder, a line of JSON each. Lines are only added, so none can be lost."""

import json
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from mien.app.rows import Change, Json, Row
from mien.errors import MienError
from mien.support.tables import reading

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Edit:
    """``settings`` gives each one's value before and after. ``id`` lets a page send an edit twice."""

    name: str
    changes: list[Change] = field(default_factory=list)
    settings: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    kind: Literal["do", "undo", "redo"] = "do"
    id: str = ""
    number: int = 0

    def reversed(self, kind: Literal["undo", "redo"]) -> Edit:
        changes = [(after, before) for before, after in reversed(self.changes)]
        settings = {key: (after, before) for key, (before, after) in self.settings.items()}
        return replace(self, changes=changes, settings=settings, kind=kind)

    def as_json(self) -> Json:
        return vars(self) | {"changes": [[row and row.as_json() for row in pair] for pair in self.changes]}


def changes_from_json(pairs: list[list[Json | None]]) -> list[Change]:
    return [
        (Row.from_json(before) if before else None, Row.from_json(after) if after else None)
        for before, after in pairs
    ]


class History:
    """The edits in order, what they have made of the settings, and what can be undone and redone."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._forget()

    def _forget(self) -> None:
        self._size = 0
        self.edits: dict[str, Edit] = {}
        self.settings: Json = {}
        self.undoable: list[Edit] = []
        self.redoable: list[Edit] = []

    @property
    def number(self) -> int:
        return next(reversed(self.edits.values())).number if self.edits else 0

    def catch_up(self) -> bool:
        """Read the lines that are new, and say whether anything changed."""
        known = self._size
        with reading(self._path):
            if (size := self._path.stat().st_size if self._path.exists() else 0) < known:
                self._forget()
            if size > self._size:
                with self._path.open("rb") as file:
                    file.seek(self._size)
                    # A kill or a full disk may have left half a line, of an edit never called saved.
                    for line in filter(lambda line: line.endswith(b"\n"), file):
                        self._take(self._parsed(line))
                        self._size += len(line)
        return self._size != known

    def append(self, edit: Edit) -> None:
        """Returns once the edit is on disk. The caller must have caught up, under a lock. Raises OSError."""
        line = json.dumps({"version": FORMAT_VERSION} | edit.as_json(), separators=(",", ":"))
        with self._path.open("ab") as file:
            file.truncate(self._size)
            file.write(line.encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
        self.catch_up()

    def _parsed(self, line: bytes) -> Edit:
        try:
            data = json.loads(line)
            if data.pop("version") <= FORMAT_VERSION:
                return Edit(**data | {"changes": changes_from_json(data["changes"])})
        except AttributeError, LookupError, TypeError, ValueError:
            raise MienError(
                f"{self._path}: line {len(self.edits) + 1} is damaged. Delete that line. The marks are safe."
            ) from None
        raise MienError(f"{self._path}: was written by a newer mien. Upgrade mien to open this folder.")

    def _take(self, edit: Edit) -> None:
        self.edits[edit.id] = edit
        self.settings = self.settings | {key: after for key, (_, after) in edit.settings.items()}
        if edit.kind == "undo":
            del self.undoable[-1:]
            self.redoable.append(edit)
        else:
            del self.redoable[-1 if edit.kind == "redo" else 0 :]
            self.undoable.append(edit)
