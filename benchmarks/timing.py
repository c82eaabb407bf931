"""What every benchmark shares: a row of the table, and ways to time work."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

import pandas as pd

RUNS = 3
# A process inherits the peak memory of the one that starts it, so a small one starts it.
LAUNCHER = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
print(time.perf_counter() - began, used.ru_utime + used.ru_stime, megabytes)
"""


class Cost(NamedTuple):
    """A command's seconds on the clock and on all cores, and the peak memory of its largest process."""

    seconds: float
    cpu_seconds: float
    megabytes: float


def row(work: str, ours: float, baseline: float, target: str = "", is_met: bool | None = None) -> dict:
    """Less is better for ``ours`` and ``baseline``, so more is better for the ratio.

    A target such as "3×" is judged by the ratio. Any other needs ``is_met``, or is only shown.
    """
    ratio = baseline / ours
    if is_met is None and re.fullmatch(r"[\d,.]+×", target):
        is_met = ratio >= float(target[:-1].replace(",", ""))
    met = "" if is_met is None else "yes" if is_met else "NO"
    return {"work": work, "ours": ours, "baseline": baseline, "ratio": ratio, "target": target, "met": met}


def print_rows(rows: list[dict]) -> None:
    """A row's ``profile``, if it has one, follows the table."""
    table = pd.DataFrame(rows).drop(columns="profile", errors="ignore")
    print(table.to_string(index=False, float_format="{:.4g}".format), flush=True)
    for one in rows:
        if "profile" in one:
            print(f"\n{one['work']}\n{one['profile']}", flush=True)


def cpu_seconds(work, *arguments) -> float:
    began = time.process_time()
    work(*arguments)
    return time.process_time() - began


def output_of(*command, **variables) -> str:
    """Run a command as a user would, with no limit on threads."""
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    environment |= {name: str(value) for name, value in variables.items()}
    done = subprocess.run(list(map(str, command)), env=environment, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def run_command(*command, **variables) -> Cost:
    return Cost(*map(float, output_of(sys.executable, "-c", LAUNCHER, *command, **variables).split()))


def run_python(*arguments, **variables) -> Cost:
    return run_command(sys.executable, *arguments, **variables)


def run_mien(*arguments, **variables) -> Cost:
    return run_python("-m", "mien", *arguments, **variables)


def typical(run: Callable[[], Cost]) -> Cost:
    """The run that took the median time."""
    return sorted(run() for _ in range(RUNS))[RUNS // 2]
