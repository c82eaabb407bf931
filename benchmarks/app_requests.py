"""Time each of the app's requests in a usual study and in one ten times the size, with its video cached."""

import base64
import io
import time
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

import pandas as pd
from inputs import FOLDER, conversation, conversation_marks
from PIL import Image
from timing import cpu_seconds, row

import mien
from mien.app.api import Api
from mien.app.security import Keys
from mien.app.server import application
from mien.app.study import Study
from mien.media import open_clip
from mien.support.garbage import collect_seldom


def long_study(data: Path, minutes: int) -> Path:
    """One recording, with every smile marked: about three a minute."""
    (folder := FOLDER / f"long-{minutes}").mkdir()
    (folder / "talk.mp4").symlink_to(conversation(data, 60 * minutes))
    marks = conversation_marks(data, Path("talk.mp4"), minutes).query("label == 'smile'").assign(label="grin")
    marks[marks["end"] < 60 * minutes].to_csv(folder / "marks.csv", index=False)
    return folder


def wide_study(data: Path, count: int) -> Path:
    """Short recordings, 24 of each person, with a mark in each."""
    source = data / "javanese"
    (folder := FOLDER / f"wide-{count}").mkdir()
    marks = pd.read_csv(source / "manifest.csv").head(count)
    for name in marks["path"]:
        (folder / name).symlink_to(source / name)
    marks.assign(label="grin", start=1, end=2).to_csv(folder / "marks.csv", index=False)
    return folder


class Page:
    """Asks what the page would, of an application in this process."""

    def __init__(self, api: Api) -> None:
        from starlette.testclient import TestClient  # It needs httpx2, which the other groups do not.

        keys = Keys()
        headers = {"Authorization": f"token {keys.token}"}
        self._http = TestClient(application(api, keys, 1), "http://127.0.0.1:1", headers=headers)

    def get(self, noun: str, **query):
        return self._http.get(f"/api/{noun}", params=query).raise_for_status()

    def post(self, noun: str, **body):
        return self._http.post(f"/api/{noun}", json=body).raise_for_status()

    def settle(self) -> dict:
        while True:
            time.sleep(1)
            state = self.get("state").json()
            if state["isTaught"] and all(one["isCurrent"] for one in state["recordings"]):
                return state

    def await_events(self, edit: partial) -> None:
        edit()
        while not (state := self.get("state").json())["isTaught"] or not state["recordings"][0]["isCurrent"]:
            time.sleep(0.15)

    def test(self) -> None:
        while not self.get("quality").json()["isCurrent"]:
            time.sleep(0.5)


def requests_of(page: Page, folder: Path, state: dict) -> Iterator[tuple[str, partial]]:
    first = state["recordings"][0]
    own = partial(page.get, recording=first["id"])
    at = int(first["duration"] / 2)
    yield "state", partial(page.get, "state")
    yield "open", partial(page.post, "open", recording=first["id"])
    yield "timeline", partial(own, "timeline")
    yield "piece", partial(own, "piece", second=at)
    yield from ((noun, partial(own, noun, face=1)) for noun in ("boxes", "face"))
    yield "scores", partial(own, "scores", face=1, action="grin")
    yield "signals", partial(own, "signals")
    yield "signal", partial(own, "signal", face=1, name="eye_open_left")
    yield "queue, suggested", partial(page.get, "queue")
    yield "queue, every event", partial(page.get, "queue", every=1)
    yield "quality, with its test", partial(page.test)
    yield "why", partial(own, "why", face=1, action="grin", at=at)
    yield "summary", partial(page.get, "summary", by="recording")
    for kind in ("events", "summary", "elan", "boris", "model"):
        yield f"export {kind}", partial(page.post, "export", kind=kind)
    scan = base64.b64encode((folder / "exports" / "events.csv").read_bytes()).decode()
    yield "coding", partial(page.post, "coding", name="events.csv", data=scan)
    with open_clip(folder / first["name"]) as clip:
        Image.fromarray(next(clip.frames(at)).rgb()).save(jpeg := io.BytesIO(), "JPEG", quality=90)
    picture = partial(page.post, "picture", page="a", data=base64.b64encode(jpeg.getvalue()).decode())
    picture(time=0)
    yield "picture", partial(picture, time=0.04)


def costs(folder: Path) -> dict[str, float]:
    """The CPU seconds of each request, when it is first made."""
    with closing(Api(study := Study(folder, mien.builtin().actions))) as api:
        page = Page(api)
        page.post("open", recording=page.get("state").json()["recordings"][0]["id"])
        state = page.settle()
        seconds = {name: cpu_seconds(ask) for name, ask in requests_of(page, folder, state)}
        mark = {"path": state["recordings"][0]["name"], "label": "grin", "start": 0.1, "end": 0.5}
        edit = partial(page.post, "edit", study=study.ids)
        marking = partial(
            edit, id="1", kind="change_marks", given={"name": "Mark", "changes": [[None, mark]]}
        )
        seconds["edit, until its new events"] = cpu_seconds(page.await_events, marking)
    # With the learner stopped, whose work would be counted too.
    return seconds | {"edit": cpu_seconds(partial(edit, id="2", kind="undo", given={}))}


def rows(data: Path) -> list[dict]:
    collect_seldom()  # As the command does.
    costs(wide_study(data, 3))  # So that no request pays for an import.
    found = []
    for make, size, unit in ((long_study, 6, "minutes"), (wide_study, 16, "recordings")):
        usual, large = costs(make(data, size)), costs(make(data, 10 * size))
        found += [
            row(f"{name}, {10 * size} {unit} against {size}, CPU s", large[name], usual[name], "0.1×")
            for name in usual
        ]
    return found
