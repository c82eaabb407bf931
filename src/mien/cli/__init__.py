"""The command line. It parses, calls the library and prints, and imports the library only to call it."""

import logging
import os
import sys
import warnings
from contextlib import closing
from typing import Annotated

import typer

import mien
from mien.cli import housekeeping, live, measuring, research, scanning, teaching
from mien.cli.app import open_app
from mien.cli.terminal import Terminal
from mien.errors import MienError
from mien.support.garbage import collect_seldom
from mien.support.messages import listening

NOTHING_DONE = 2

app = typer.Typer(
    help="Find facial actions in hours of video, teach it any other from a few marks, and see why.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    housekeeping.demo,
    teaching.fit,
    teaching.predict,
    scanning.scan,
    measuring.measure,
    scanning.suggest,
    research.evaluate,
    scanning.agree,
    teaching.explain,
    live.live,
    research.reproduce,
    housekeeping.info,
    housekeeping.cache,
):
    app.command()(command)
app.command("app")(open_app)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"mien {mien.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run a command. Exit 0: all done. 1: some input failed. 2: nothing could be done."""
    collect_seldom()
    logger = logging.getLogger("mien")
    logger.setLevel(logging.INFO)
    warnings.showwarning = lambda message, *_: logger.warning("%s", message)
    warnings.filterwarnings("ignore", module="openpyxl")  # It warns of each style that it skips.
    warnings.filterwarnings("ignore", "Glyph .* missing")  # A picture says so once, not for each letter.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    with closing(Terminal()) as terminal, listening(terminal):
        try:
            app(prog_name="mien")
        except (MienError, OSError, MemoryError) as error:
            if os.environ.get("MIEN_TRACEBACK"):
                raise
            terminal.close()
            logger.error("Error: %s", str(error) or "out of memory")
            sys.exit(NOTHING_DONE)
