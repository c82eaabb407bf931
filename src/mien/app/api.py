"""What the page can ask of the server. A recording is named by its id, so no address can name a path."""

import base64
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd
from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, Response

import mien
from mien.app import exporting, views
from mien.app.camera import CameraApi
from mien.app.contents import Contents, id_of
from mien.app.edits import EDITS
from mien.app.history import Edit
from mien.app.importing import Coding, bring_in, read_coding
from mien.app.learner import OPEN_KEPT, RATE, Learner
from mien.app.rows import Json
from mien.app.study import Study
from mien.detection.measuring import measure
from mien.errors import MienError
from mien.face.read import stated_duration
from mien.viewer import Playback


class Api:
    """Each public method answers one address. Its arguments are the query's, or the fields of the body."""

    def __init__(self, study: Study) -> None:
        self._study, self._learner, self._playback = study, Learner(study), Playback()
        self.camera = CameraApi(study, self._learner)
        self._exported: dict[str, Path] = {}
        self._signals = lru_cache(OPEN_KEPT)(self._measure)

    def close(self) -> None:
        self._learner.close()
        self._playback.close()

    def get_state(self) -> Json:
        self._study.refresh()
        self._learner.notice()
        return views.state(self._study, self._learner)

    def post_edit(self, id: str, study: list[str], kind: str, given: Json) -> Json:
        """``kind`` is ``undo``, ``redo``, ``bring_in`` or one of `EDITS`, and ``given`` has its arguments."""
        self._study.require_same(study)
        if kind in ("undo", "redo"):
            edit = self._study.commit(str(id), lambda _: self._study.step_back(kind == "undo"))
        else:
            make = self._bringing_in(**given) if kind == "bring_in" else partial(EDITS[kind], **given)
            edit = self._study.commit(str(id), make)
        self._learner.notice()
        place = next((after or before for before, after in reversed(edit.changes)), None)
        revision = self._study.contents.revision
        return {"name": edit.name, "revision": revision, "row": place and place.as_json()}

    def post_open(self, recording: str) -> Json:
        """Have it read first. Its length is known long before it has been."""
        self._learner.open(name := self._name(recording))
        contents = self._study.contents
        return {"duration": stated_duration(contents.path(name), contents.reading["fps"])}

    def get_timeline(self, recording: str) -> Json:
        name = self._name(recording)
        return views.timeline(name, self._study.contents, self._learner.findings.get(name))

    def get_piece(self, recording: str, second: str, box: str = "") -> Response:
        contents = self._study.contents
        corners: Any = tuple(map(int, box.split(","))) if box else None
        piece = self._playback.piece(
            contents.path(self._name(recording)), int(second), corners, **contents.reading
        )
        return Response(piece, media_type="application/json")

    def get_boxes(self, recording: str, face: str) -> Response:
        finding = self._learner.findings.get(self._name(recording))
        boxes = finding.boxes.get(int(face)) if finding else None
        return _floats([] if boxes is None else [boxes[:, 0], boxes[:, 1:].ravel()])

    def get_face(self, recording: str, face: str) -> Json:
        """A moment and a place at which to see whose face it is."""
        finding = self._learner.findings.get(self._name(recording))
        seen = finding.seen.get(int(face)) if finding else None
        if seen is None or not len(seen):
            return {"time": 0, "box": None}
        time, *box = seen[len(seen) // 2].tolist()
        return {"time": time, "box": box}

    def get_scores(self, recording: str, face: str, action: str) -> Response:
        finding = self._learner.findings.get(self._name(recording))
        return _curve(finding.scan.frames if finding and finding.scan else None, int(face), f"score_{action}")

    def get_signals(self, recording: str) -> list[str]:
        table = self._signals_of(recording)
        return [name for name in table.columns[4:] if table[name].notna().any()]

    def get_signal(self, recording: str, face: str, name: str) -> Response:
        return _curve(self._signals_of(recording), int(face), name)

    def get_queue(self, action: str = "", every: str = "", skipped: str = "0") -> Json:
        return views.queue(self._study.contents, self._learner, action, bool(every), int(skipped))

    def get_quality(self) -> Json:
        self._learner.ask_for_test()
        quality = self._learner.quality
        return {"isCurrent": quality.model is self._learner.taught.model, "actions": quality.actions}

    def get_why(self, recording: str, face: str, action: str, at: str) -> Response:
        contents, name = self._study.contents, self._name(recording)
        names = [name, *sorted(contents.groups[name] - {name})]
        inputs = [mark for one in names if one in self._learner.findings for mark in contents.inputs(one)]
        own = [mark for mark in inputs if mark.path != inputs[0].path or mark.face == int(face)]
        first = replace(contents.inputs(name)[0], face=int(face))
        why = self._learner.taught.model.explain(
            [first, *own], at=float(at), action=action, rate=RATE, **contents.reading
        )
        with tempfile.TemporaryDirectory() as folder:
            why.draw(picture := Path(folder, "why.png"))
            return Response(
                picture.read_bytes(),
                headers={"Mien-Why": quote(repr(why), errors="replace")},
                media_type="image/png",
            )

    def post_coding(self, **source: Any) -> Json:
        """What a file holds, before it is brought in."""
        coding = self._coding(**source)
        counts = [Counter(row.label for row in rows) for rows in (coding.marks, coding.found)]
        labels = [
            {"name": one, "marks": counts[0][one], "found": counts[1][one]}
            for one in sorted({*counts[0], *counts[1]})
        ]
        names = sorted({row.path for row in (*coding.marks, *coding.found)})
        return {"labels": labels, "recordings": names, "absent": coding.absent, "isOwn": coding.is_own}

    def get_summary(self, by: str) -> Json:
        return views.summary(
            exporting.results(self._study.contents, self._learner.findings, is_for_counting=True), by
        )

    def post_export(self, kind: str, by: Any = "recording", bin: str = "") -> list[Json] | None:
        """None until the latest marks have been learned from, and every recording scanned with that."""
        self.get_state()
        contents, learner = self._study.contents, self._learner
        names = () if kind == "model" else contents.rows_of
        if self._study.problem:
            raise MienError(self._study.problem)
        if not learner.is_taught(contents) or not all(learner.is_current(name, contents) for name in names):
            return None
        if kind == "model":
            paths = exporting.export_model(contents, learner.taught.model)
        elif kind == "summary":
            name = f"summary{'-by-person' * (by == 'person')}{'-in-bins' * bool(bin)}.csv"
            result = exporting.results(contents, learner.findings, is_for_counting=True)
            table = mien.summarise(result, by, float(bin) if bin else None)
            paths = exporting.export_summary(contents, table, result.recordings, name)
        else:
            result = exporting.results(contents, learner.findings, is_for_counting=False)
            paths = exporting.export_events(contents, result, kind)
        self._exported |= {id_of(str(path)): path for path in paths}
        return [
            {"id": id_of(str(path)), "name": path.relative_to(contents.folder).as_posix()} for path in paths
        ]

    def get_exported(self, id: str) -> Response:
        if not (path := self._exported.get(id)) or not path.is_file():
            raise HTTPException(404, "That export is gone. Make it again.")
        return FileResponse(path, filename=path.name, media_type="application/octet-stream")

    def _name(self, recording: str) -> str:
        if (name := self._study.contents.names.get(recording)) is None:
            raise HTTPException(404, "That recording is no longer in the folder.")
        return name

    def _signals_of(self, recording: str) -> pd.DataFrame:
        contents, name = self._study.contents, self._name(recording)
        return self._signals(contents.path(name), contents.listing.recordings.get(name), **contents.reading)

    @staticmethod
    def _measure(path: Path, _version: object, **reading: Any) -> pd.DataFrame:
        return measure(path, rate=RATE, **reading)

    def _bringing_in(self, source: Json, labels: list[str], is_scan: bool) -> Callable[[Contents], Edit]:
        return partial(bring_in, coding=self._coding(**source), labels=labels, is_scan=is_scan)

    def _coding(self, name: str, data: str | None = None, **options: Any) -> Coding:
        """One of the folder's codings or, with its ``data`` in base 64, a file from elsewhere."""
        contents = self._study.contents
        if data is None:
            if name not in contents.listing.codings:
                raise HTTPException(404, f"{name}: is no longer in the folder.")
            return read_coding(contents, contents.folder / name, name, **options)
        with tempfile.TemporaryDirectory() as folder:
            (copy := Path(folder, Path(name).name)).write_bytes(base64.b64decode(data))
            return read_coding(contents, copy, name, **options)


def _floats(columns: list[Any]) -> Response:
    data = b"".join(np.asarray(column, "<f4").tobytes() for column in columns)
    return Response(data, media_type="application/octet-stream")


def _curve(table: pd.DataFrame | None, face: int, column: str) -> Response:
    """All the times, then all the values."""
    if table is None or column not in table:
        return _floats([])
    return _floats([table.loc[table["face"] == face, name] for name in ("time", column)])
