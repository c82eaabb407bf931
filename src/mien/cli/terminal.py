"""The command line's listener: messages on standard error and, on a terminal, a bar for each task."""

import sys
from typing import TYPE_CHECKING

from mien.support.messages import Message, Progress

if TYPE_CHECKING:
    import rich.progress


class Terminal:
    """Shows what long work reports. Close it to take away the bars of tasks that did not finish."""

    def __init__(self) -> None:
        self._bars: rich.progress.Progress | None = None
        self._tasks: dict[str, rich.progress.TaskID] = {}

    def __call__(self, told: Progress | Message) -> None:
        if not sys.stderr:
            return
        if isinstance(told, Message):
            print(told.text, file=sys.stderr, flush=True)
        elif told.done < told.total:
            self._draw(told)
        elif self._bars and told.task in self._tasks:
            self._bars.remove_task(self._tasks.pop(told.task))
            if not self._tasks:
                self.close()

    def close(self) -> None:
        if self._bars:
            self._bars.stop()
        self._bars, self._tasks = None, {}

    def _draw(self, progress: Progress) -> None:
        if not self._bars:
            if not sys.stderr.isatty():
                return
            self._bars = _new_bars()
            self._bars.start()
        if progress.task not in self._tasks:
            self._tasks[progress.task] = self._bars.add_task(progress.task, total=progress.total)
        self._bars.update(self._tasks[progress.task], completed=progress.done, total=progress.total)


def _new_bars() -> rich.progress.Progress:
    from rich import progress
    from rich.console import Console

    return progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
        speed_estimate_period=600,
    )
