"""Where a command's time goes, for a row that is short of its target."""

import os
import pstats
from pathlib import Path
from tempfile import mkdtemp

from inputs import FOLDER
from timing import Cost, run_python

# The function that does each stage. The profiler slows Python's own code, so the rest is not listed.
STAGES = {
    "imports": "_find_and_load",
    "decoding": "<method 'decode' of 'av.",
    "networks": ".Invoke>",
    "warps": "<warpAffine>",
    "reading the cache": "cache.py _load",
    "texture": "gradient_histograms",
    "scoring": "scan.py _trace",
}


def stages_of(*arguments, **variables) -> dict[str, float]:
    """The seconds that each stage of a command takes on one core."""
    record = Path(mkdtemp(dir=FOLDER), "profile")
    run_python("-m", "cProfile", "-o", record, "-m", "mien", *arguments, LOKY_MAX_CPU_COUNT=1, **variables)
    calls = pstats.Stats(str(record)).stats
    seconds = {f"{file} {function}": own[3] for (file, _, function), own in calls.items()}
    return {
        stage: max((spent for name, spent in seconds.items() if part in name), default=0)
        for stage, part in STAGES.items()
    }


def described(stages: dict[str, float], cost: Cost) -> str:
    spent = ", ".join(f"{stage} {seconds:.2f}" for stage, seconds in stages.items() if seconds >= 0.005)
    return (
        f"  It took {cost.cpu_seconds:.2f} CPU s, and kept {cost.cpu_seconds / cost.seconds:.1f} of "
        f"{os.cpu_count()} cores busy.\n  Seconds in a run on one core: {spent}."
    )
