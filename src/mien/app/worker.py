"""A thread that does the most pressing job there is, and sleeps when there is none."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress

from mien.errors import Cancelled
from mien.support.messages import Message, Progress, listening

logger = logging.getLogger(__name__)

Job = Callable[[], None]
RETRY_SECONDS = 5.0


class Worker:
    """``progress`` is the running job's, from 0 to 1, and ``failure`` says why the last one failed."""

    def __init__(self, next_job: Callable[[], Job | None], on_change: Callable[[], None]) -> None:
        self.progress = 0.0
        self.failure: str | None = None
        self._next_job, self._on_change = next_job, on_change
        self._woken, self._cancel, self._stopped = (threading.Event() for _ in range(3))
        self._thread = threading.Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def interrupt(self) -> None:
        """Drop the running job, and choose again."""
        self._cancel.set()
        self.wake()

    def stop(self) -> None:
        self._stopped.set()
        self.interrupt()
        self._thread.join()

    def _run(self) -> None:
        while True:
            self._woken.clear()
            self._cancel.clear()
            if self._stopped.is_set():
                return
            if (job := self._next_job()) is None:
                self._woken.wait()
                continue
            try:
                with suppress(Cancelled), listening(self._hear, self._cancel):
                    job()
                self.failure = None
            except Exception as error:  # Marking goes on whatever happens here.
                logger.debug("A job failed.", exc_info=True)
                self.failure = str(error) or type(error).__name__
            self.progress = 0.0
            self._on_change()
            if self.failure:
                self._stopped.wait(RETRY_SECONDS)

    def _hear(self, told: Progress | Message) -> None:
        if isinstance(told, Progress) and told.total:
            self.progress = told.done / told.total
