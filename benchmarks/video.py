"""Time `mien scan`, as a whole process with an empty cache, beside Face Mesh's loop over the same file."""

import os
import shutil
import sys
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

from inputs import (
    FOLDER,
    conversation,
    conversation_marks,
    empty_cache,
    full_hd,
    joined,
    looped,
    run_uncached,
)
from stages import described, stages_of
from timing import RUNS, Cost, output_of, row, run_command, typical

import mien

# The release that mien takes its networks from, and the last Python that it was built for.
PEER, PEER_PYTHON = "mediapipe==0.10.21", "python3.12"
# Every ninth clip covers all the actors.
CLIP_STRIDE = 9
# Each row is footage and a kind of scan.
TARGETS = {
    "conversation-builtin": "3×",
    "conversation-taught": "3×",
    "conversation-slow": "5×",
    "javanese-builtin": "2×",
    "javanese-taught": "2×",
    "javanese-slow": "4×",
    "1080p-builtin": "2×",
}
NEAR_DECODING = 1.2


@cache
def installed_peer() -> Path:
    if (older := shutil.which(PEER_PYTHON)) is None:
        sys.exit(f"{PEER} needs {PEER_PYTHON}. Install that, or name a Python that has it with --peer.")
    output_of(older, "-m", "venv", FOLDER / "peer")
    python = FOLDER / "peer" / "bin" / "python"
    output_of(python, "-m", "pip", "install", PEER)
    return python


def footage(data: Path, name: str) -> Path:
    if name == "conversation":
        return conversation(data, 300)
    if name == "javanese":
        return looped(joined(*sorted((data / "javanese").glob("*.mp4"))[::CLIP_STRIDE]), 300)
    return looped(full_hd(data / "portrait.mp4"), 120)


@cache
def smile_model(data: Path) -> Path:
    """A slow action, which is read at a low rate."""
    marks = conversation_marks(data, data / "conversation" / "conversation.webm", 1)
    mien.fit(marks.query("label in ('smile', '(coded)')")).save(FOLDER / "smile.mien")
    return FOLDER / "smile.mien"


def face_mesh_seconds(peer: Path, video: Path) -> float:
    return float(output_of(peer, Path(__file__).with_name("face_mesh.py"), video).split()[-1])


def scan_row(data: Path, name: str, peer: Path, always_profile: bool) -> dict:
    source, kind = name.split("-")
    video, target = footage(data, source), TARGETS[name]
    model = [] if kind == "builtin" else [smile_model(data)]
    arguments = ["scan", *model, video, *["--rate", "all"] * (kind == "taught")]
    rate = f"{mien.load(*model).rate:g} frames a second" if kind == "slow" else "every frame"
    # A machine's speed drifts by the minute, so each scan is set against the run just before it.
    pairs = [(face_mesh_seconds(peer, video), run_uncached(*arguments)) for _ in range(RUNS)]
    baseline, cost = sorted(pairs, key=lambda pair: pair[0] / pair[1].seconds)[RUNS // 2]
    is_met = None
    if source == "1080p":
        # FFmpeg's own program, on every core, is as fast as the file can be read.
        decoding = typical(lambda: run_command("ffmpeg", "-nostdin", "-i", video, "-f", "null", "-")).seconds
        is_met = cost.seconds <= NEAR_DECODING * decoding or None
        rate += f" (decoding alone: {decoding:.3g} s)"
    found = row(f"{name}, {rate}, s", cost.seconds, baseline, target, is_met)
    if always_profile or found["met"] != "yes":
        found["profile"] = limit_of(arguments, cost, baseline)
    return found


def limit_of(arguments: list, cost: Cost, baseline: float) -> str:
    """How fast the scan would be if nothing but the decoder and the networks took any time."""

    def profiled(_) -> dict[str, float]:
        with empty_cache() as variables:
            return stages_of(*arguments, **variables)

    # Cores that share a processor slow each other, so each runs a copy, as they would run the scan's chunks.
    cores = os.cpu_count()
    with ThreadPoolExecutor(cores) as pool:
        stages, *_ = pool.map(profiled, range(cores))
    least = (stages["decoding"] + stages["networks"]) / cores
    return (
        f"{described(stages, cost)}\n"
        f"  Decoding alone, spread over {cores} cores, would take {stages['decoding'] / cores:.2f} s.\n"
        f"  With the networks that had to run it would take {least:.2f} s, which is {baseline / least:.1f}× "
        f"Face Mesh. The scan is at {least / cost.seconds:.0%} of that limit."
    )


def rows(data: Path, names: Collection[str], peer: Path | None, always_profile: bool) -> list[dict]:
    return [scan_row(data, name, peer or installed_peer(), always_profile) for name in names]
