"""Where jobs run: worker processes on this machine, or a Dask cluster."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Future, ThreadPoolExecutor
from functools import cached_property
from multiprocessing import current_process, resource_tracker
from typing import Any

from mien.errors import ClipError, MienError
from mien.support.garbage import collect_seldom
from mien.support.messages import Message, Progress, listening, note, say, taken_notes
from mien.support.threads import one_thread

Report = tuple[Any, list[Message], dict[str, int]]
"""A job's result or exception, what it logged, and its notes."""

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
) | {"OPENCV_FOR_THREADS_NUM": "1", "LOKY_MAX_CPU_COUNT": "1"}
# Or glibc gives each chunk's memory back to the system, and the next chunk faults it in again.
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**27)}
TRIES = 2
IDLE_SECONDS = 300
CONNECT_SECONDS = 10


def attempt(function: Callable[[Any], Any], job: Any) -> Any:
    """The job's result, or the exception that it raised."""
    try:
        return function(job)
    except Exception as error:
        return error


def unpack(future: Future[Report]) -> Any:
    """A finished job's result or exception. What it said in its worker is said here."""
    report = attempt(Future.result, future)
    if isinstance(report, BrokenExecutor) or type(report).__name__ == "KilledWorker":  # Dask is optional.
        return ClipError("Its worker crashed or ran out of memory each time. Try it alone.", "crashed")
    if isinstance(report, Exception):
        return report
    outcome, messages, notes = report
    for level, text in messages:
        say(level, text)
    for text, level in notes.items():
        note(level, text)
    return outcome


class LocalWorkers:
    """One process for each core, each in a pool of its own, so that a crash touches only the job it had."""

    def __init__(self) -> None:
        self._pools: dict[int, Any] = {}
        self._lock = threading.Lock()
        self._is_closed = False

    def count(self) -> int:
        return self._cores

    def submit(self, function: Callable[[Any], Any], job: Any) -> Future[Report]:
        return self._threads.submit(self._run, lambda: _report(function, job))

    def leave_a_core(self, until: threading.Event) -> None:
        """Keep one worker from starting while the caller is at work itself."""
        self._threads.submit(until.wait)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        for pool in list(self._pools.values()):
            pool.shutdown(kill_workers=True)
        if "_threads" in vars(self):
            self._threads.shutdown(cancel_futures=True)

    @cached_property
    def _cores(self) -> int:
        """Counting reads several files, which costs as much as a small job."""
        from loky import cpu_count

        # A daemon, such as a worker of the user's own pool, may not start processes.
        return 1 if current_process().daemon else int(cpu_count())

    @cached_property
    def _threads(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self.count())

    def _run(self, work: Callable[[], Report]) -> Any:
        thread = threading.get_ident()
        for _ in range(TRIES):
            try:
                with self._lock:
                    if self._is_closed:
                        raise CancelledError
                    if thread not in self._pools:
                        self._pools[thread] = _new_pool()
                    future = self._pools[thread].submit(work)
                return future.result()
            except BrokenExecutor:
                self._pools.pop(thread).shutdown(wait=False)
        raise BrokenExecutor


class ClusterWorkers:
    """The workers of a Dask cluster. Its scheduler runs a lost worker's jobs again elsewhere."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client

            self._client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except ImportError:
            raise MienError("A scheduler needs Dask. Install it with: pip install 'mien[dask]'") from None
        except (OSError, ValueError) as error:
            raise MienError(f"{address}: no Dask scheduler answers there. Check the address.") from error
        self._address, self._executor = address, self._client.get_executor(pure=False)  # type: ignore[no-untyped-call]

    def count(self) -> int:
        address = self._address
        try:
            threads: int = sum(self._client.nthreads().values())
        except Exception as error:
            raise MienError(f"{address}: the Dask scheduler was lost. Restart it and run again.") from error
        if not threads:
            say(logging.WARNING, f"{address}: waiting for a worker. Start one with: dask worker {address}")
        return max(threads, 1)

    def submit(self, function: Callable[[Any], Any], job: Any) -> Any:
        # Not as arguments, which Dask would search for tasks and keys.
        return self._executor.submit(lambda: _report(function, job))

    def close(self) -> None:
        if self._client.status == "running":  # One that lost its scheduler is closing itself.
            self._client.close()


def _report(function: Callable[[Any], Any], job: Any) -> Report:
    heard: list[Progress | Message] = []
    with one_thread(), listening(heard.append), taken_notes() as notes:
        return attempt(function, job), [told for told in heard if isinstance(told, Message)], notes


def _new_pool() -> Any:
    from loky import ProcessPoolExecutor

    variables = ONE_THREAD | KEEP_MEMORY
    pool = ProcessPoolExecutor(
        1, timeout=IDLE_SECONDS, initializer=_prepare_worker, initargs=(os.getpid(),), env=variables
    )
    if hasattr(signal, "pthread_sigmask"):
        # The worker inherits this thread's mask, so Ctrl-C cannot catch it half started.
        # Starting the tracker clears the mask, so that comes first.
        resource_tracker.ensure_running()
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    return pool


def _prepare_worker(parent: int) -> None:
    """Leave Ctrl-C, and the choice of messages to show, to the parent, and do not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    collect_seldom()
    logging.getLogger("mien").setLevel(logging.INFO)

    def exit_when_orphaned() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=exit_when_orphaned, daemon=True).start()
