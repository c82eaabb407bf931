"""live."""

import errno
import json
import os
import select
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING, Annotated

import typer

from mien.cli import options
from mien.errors import Cancelled, MienError
from mien.labels import MISSING
from mien.support.messages import listening

if TYPE_CHECKING:
    from mien.detection.stream import Update


def live(
    model: Annotated[
        str | None, typer.Argument(metavar="[MODEL]", help="A model, or none for the built-in actions.")
    ] = None,
    source: Annotated[
        str, typer.Option(metavar="CAMERA|FILE", help="A camera's number, or a video to play at its pace.")
    ] = "0",
    actions: options.Actions = None,
    mirror: Annotated[
        bool, typer.Option("--mirror", help="Swap left and right, for a camera that flips its picture.")
    ] = False,
) -> None:
    """Watch a camera, and print a JSON line when an action starts or ends.

    It stores no picture. Ctrl-C ends it.
    """
    from mien.media.files import is_media_file

    if model and is_media_file(model):
        raise MienError(f"{model}: is a recording, not a model. Give it after --source.")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")  # It would list every driver that has no camera.
    stream = options.open_model(model).select(actions).stream(mirror)
    with _until_stopped(), closing(stream.read(source)) as updates:
        for update in updates:
            if _is_unheard() or not _print(update):
                break


def _print(update: Update) -> bool:
    """False if the reader has gone."""
    lines = [
        json.dumps({"time": round(update.time, 3), "face": one.face, "label": one.label, "event": kind})
        for kind, events in (("end", update.events), ("start", update.started))
        for one in events
        if one.label != MISSING
    ]
    try:
        for line in lines:
            print(line, flush=True)
    except OSError as error:
        # Windows reports a closed pipe as an invalid argument.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise
        # Or Python would fail again on its way out, with the line that it still holds.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return False
    return True


def _is_unheard() -> bool:
    """Whether the pipe is closed. The camera must not stay on until the next event shows it."""
    with suppress(AttributeError, OSError):  # Windows has no poll, and not every output is a file.
        poll = select.poll()
        poll.register(sys.stdout, 0)
        return any(found & (select.POLLERR | select.POLLHUP) for _, found in poll.poll(0))
    return False


@contextmanager
def _until_stopped() -> Iterator[None]:
    """Let Ctrl-C and a polite kill stop the work between two frames, so that every start gets its end."""
    cancel = threading.Event()
    before = {one: signal.signal(one, lambda *_: cancel.set()) for one in (signal.SIGINT, signal.SIGTERM)}
    try:
        with suppress(Cancelled), listening(lambda _: None, cancel):
            yield
    finally:
        for one, handler in before.items():
            signal.signal(one, handler)
