"""Time each command on 200 seconds of video, and on ten times that. The first scan caches the tracks."""

from pathlib import Path

from inputs import CONVERSATION_SECONDS, FOLDER, conversation, conversation_marks, empty_cache
from timing import Cost, row, run_mien


def costs(data: Path, loops: int) -> dict[str, Cost]:
    video, marks = conversation(data, loops * CONVERSATION_SECONDS), FOLDER / f"marks-{loops}.csv"
    conversation_marks(data, video, loops).to_csv(marks, index=False)
    commands = {
        "the first scan": ("scan", video),
        "measure": ("measure", video, "-o", FOLDER / f"measures-{loops}.csv"),
        "suggest": ("suggest", video),
        "explain --at": ("explain", video, "--at", 100, "-o", FOLDER / f"why-{loops}.png"),
        "scan --report": ("scan", video, "--report", FOLDER / f"report-{loops}.html"),
        "fit": ("fit", marks, "-o", FOLDER / f"taught-{loops}.mien"),
        "evaluate": ("evaluate", marks),
    }
    with empty_cache() as variables:
        return {name: run_mien(*arguments, **variables) for name, arguments in commands.items()}


def tenfold_row(name: str, usual: Cost, large: Cost) -> dict:
    work = f"{name} ({usual.megabytes:.0f} to {large.megabytes:.0f} MB), s"
    return row(work, large.seconds, usual.seconds, "0.1×")


def rows(data: Path) -> list[dict]:
    usual, large = costs(data, 1), costs(data, 10)
    return [tenfold_row(name, usual[name], large[name]) for name in usual]
