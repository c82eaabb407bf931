"""Run jobs on every core, or on a Dask cluster, so that one failure costs nothing else."""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import closing, contextmanager, nullcontext
from copy import deepcopy

from mien.support.messages import check_cancelled, report_progress, without_repeats
from mien.support.threads import one_thread
from mien.support.workers import ClusterWorkers, LocalWorkers, Report, attempt, unpack

# Workers take about this long to start, so they wait until the work left looks longer.
WORKER_START_SECONDS = 0.8
MIN_TRIAL_SECONDS = 0.2
JOBS_AHEAD_PER_WORKER = 3
POLL_SECONDS = 0.2


def run_jobs[Job, Result](
    function: Callable[[Job], Result], jobs: Iterable[Job], description: str, scheduler: str | None = None
) -> Generator[Result | Exception]:
    """Yield ``function(job)`` for each job in order, or the exception that it raised.

    Work starts in this process, and workers join when enough is left to pay for starting them; or all of it
    runs on a Dask ``scheduler``. They keep only a few jobs ahead of the caller, so memory stays flat.
    The function, jobs and results must be picklable. ``description`` names the task in each `Progress`.
    """
    waiting, started, said = deque(jobs), deque[Future[Report]](), set[str]()
    total, spent = len(waiting), 0.0
    workers = ClusterWorkers(scheduler) if scheduler else LocalWorkers()
    # It may fill caches of its own as it runs, and must not change while it is pickled for a worker.
    own_function = deepcopy(function)

    def top_up() -> None:
        ahead = JOBS_AHEAD_PER_WORKER * workers.count()
        while waiting and len(started) < ahead:
            started.append(workers.submit(function, waiting.popleft()))

    def share(job_done: threading.Event) -> None:
        if waiting and isinstance(workers, LocalWorkers) and workers.count() > 1:
            workers.leave_a_core(job_done)
            top_up()

    with closing(workers):
        report_progress(description, 0, total)
        for done in range(1, total + 1):
            with without_repeats(said):
                if started or scheduler:
                    top_up()
                    while not wait([started[0]], POLL_SECONDS).done:
                        check_cancelled()
                        top_up()
                    outcome = unpack(started.popleft())
                    top_up()
                else:
                    job, began = waiting.popleft(), time.perf_counter()
                    patience = max(WORKER_START_SECONDS * done / max(len(waiting), 1), MIN_TRIAL_SECONDS)
                    with _after(patience - spent, share), one_thread() if total > 1 else nullcontext():
                        outcome = attempt(own_function, job)
                    spent += time.perf_counter() - began
            report_progress(description, done, total)
            yield outcome


@contextmanager
def _after(seconds: float, action: Callable[[threading.Event], None]) -> Iterator[None]:
    """Run the action on another thread if the block lasts this long. Its event is set as the block ends."""
    ended = threading.Event()
    timer = threading.Timer(seconds, action, [ended])
    timer.start()
    try:
        yield
    finally:
        ended.set()
        timer.cancel()
        timer.join()
