"""Keep what the camera screen recorded, and mark the gestures in it."""

import hashlib
import math
import re
import tempfile
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

import av

import mien
from mien.app.contents import CAMERA, CAMERA_TAG, Contents
from mien.app.edits import action_name, change_marks
from mien.app.history import Edit
from mien.app.rows import Json, Row
from mien.app.study import NotSaved
from mien.errors import ClipError, MienError
from mien.media import open_clip
from mien.media.files import is_table
from mien.support.files import atomic_write

MAX_SECONDS = 600
TICK = Fraction(1, 1000)
ENCODING = {"preset": "veryfast", "crf": "18", "g": "30", "bf": "0"}


def gesture_name(contents: Contents, typed: str) -> str:
    """Refuses, before anything is recorded, what could not be marked afterwards."""
    if contents.rows and is_table(contents.rows[0].path):
        raise MienError(
            "This folder's marks are on OpenFace tables, and one model cannot learn from video too. "
            "Run mien app on another folder."
        )
    return action_name(contents, typed)


def keep(contents: Contents, gesture: str, webm: bytes) -> str:
    """Put a recording in the folder. Its name follows from its bytes, so sending it twice makes one file."""
    words = "-".join(re.findall(r"\w+", gesture))[:40] or "gesture"
    tag = re.findall(CAMERA_TAG, hashlib.sha256(webm).hexdigest())[0]
    path = contents.folder / CAMERA / f"{words}-{tag}.mp4"
    try:
        path.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory() as folder:
            (sent := Path(folder, "recording.webm")).write_bytes(webm)
            if not path.exists():
                _convert(sent, path, contents.reading["mirror"])
    except OSError as error:
        raise NotSaved(f"{path}: cannot be written ({error.strerror or error}).") from error
    except MienError as error:
        raise MienError(str(error).replace(str(sent), "The recording")) from error
    return path.relative_to(contents.folder).as_posix()


def _convert(sent: Path, path: Path, mirror: bool) -> None:
    """A browser's file has no length or index, which ELAN and other players need.

    A camera does not flip its picture. So where the folder is read flipped, it is stored flipped.
    """
    with (
        open_clip(sent, mirror) as clip,
        atomic_write(path, private=True, kind=None) as temporary,
        av.open(f"file:{temporary}", "w") as container,
    ):
        stream = container.add_stream("h264", 30, ENCODING)
        codec, last = stream.codec_context, -1
        codec.time_base = TICK
        for frame in clip.frames():
            if frame.time > MAX_SECONDS:
                raise MienError(f"{sent}: is longer than {MAX_SECONDS // 60} minutes.")
            if last < 0:
                codec.width, codec.height = frame.width // 2 * 2, frame.height // 2 * 2
            picture = av.VideoFrame.from_ndarray(frame.rgb(), "rgb24")
            picture.time_base, picture.pts = TICK, (last := max(round(frame.time / TICK), last + 1))
            container.mux(stream.encode(picture))
        container.mux(stream.encode())


def find_marks(
    contents: Contents, name: str, gesture: str, prompts: Sequence[float], talk: tuple[float, float]
) -> list[Row]:
    try:
        table = mien.enrol(contents.path(name), gesture, prompts, talk, **contents.reading)
    except ClipError as error:
        if error.status == "several-faces":
            raise MienError("It shows several faces. Record it again, with one person in view.") from error
        raise
    *spans, (none, *talked) = table[["label", "start", "end"]].to_numpy().tolist()
    return [
        *(Row(name, gesture, start=start, end=end) for _, start, end in spans),
        Row(name, none, start=round(talked[0], 3), end=round(talked[1], 3), action=gesture),
    ]


def enrolment(contents: Contents, rows: Sequence[Row]) -> Edit:
    """One edit, so that one undo takes it back."""
    return change_marks(contents, f"Enrol {rows[0].label}", [[None, row.as_json()] for row in rows])


def check(contents: Contents, name: str) -> Json:
    marks = [row.as_mark(contents.folder) for row in contents.rows_of[name]]
    figures = mien.check_enrolment(marks, **contents.reading)._asdict()
    return figures | {"delay": None if math.isnan(figures["delay"]) else figures["delay"]}
