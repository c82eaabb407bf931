"""app."""

import logging
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

import mien
from mien.errors import MienError

logger = logging.getLogger(__name__)


def open_app(
    folder: Annotated[
        Path | None,
        typer.Argument(help="A folder of recordings, or a scan's output or a coding that lies in one."),
    ] = None,
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="0 is any free one.")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Mark, teach, review and export in the browser.

    With no folder, it opens the demo's, on synthetic video.
    """
    from mien.annotations.marks import absolute
    from mien.app.contents import MARKS
    from mien.app.importing import open_coding
    from mien.app.server import serve
    from mien.app.study import Study
    from mien.face.network import load_networks
    from mien.media.files import is_table

    path = absolute(folder or _demo_folder())
    if not path.exists():
        raise MienError(f"{folder}: no such folder. Check the path.")
    study = Study(path if path.is_dir() else path.parent, mien.builtin().actions)
    if path.is_file() and path.name not in (MARKS, *study.contents.rows_of):
        open_coding(study, path)
    if {is_table(name) for name in study.contents.rows_of} != {True}:
        load_networks()

    def announce(address: str, once: str) -> None:
        print(address, flush=True)
        logger.info(
            "Serving %s to this machine only. Marks are saved as you go. Ctrl-C stops it.", study.folder
        )
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=[once], daemon=True).start()

    with suppress(KeyboardInterrupt):
        serve(study, port, announce)


def _demo_folder() -> Path:
    from mien.demo import MARKER, run_demo

    folder = Path("mien-demo")
    if not (folder / MARKER).exists() or not (folder / "recording.mp4").exists():
        run_demo(folder)
    logger.info("This is the demo's folder. For your own recordings, run: mien app FOLDER")
    return folder
