"""Time `mien scan`, as a whole process with an empty cache, beside Face Mesh's loop over the same file."""

import os
import sys
from collections import deque
from functools import cache
from pathlib import Path

import pandas as pd
from inputs import FOLDER, as_h264, full_hd, javanese_model, joined, looped, run_uncached
from timing import cpu_seconds, output_of, row, run_command

import mien
from mien.media import open_clip

PEER = "mediapipe==0.10.21"
# Every ninth clip covers all the actors.
CLIP_STRIDE = 9


def install_peer() -> Path:
    output_of(sys.executable, "-m", "venv", FOLDER / "peer")
    python = FOLDER / "peer" / "bin" / "python"
    output_of(python, "-m", "pip", "install", PEER)
    return python


def smile_model(data: Path) -> Path:
    """A slow action, which is read at a low rate."""
    marks = pd.read_csv(data / "conversation" / "manifest.csv").query("label in ('smile', '(coded)')")
    mien.fit(marks.assign(path=[str(data / "conversation" / path) for path in marks["path"]])).save(
        FOLDER / "smile.mien"
    )
    return FOLDER / "smile.mien"


@cache
def face_mesh_seconds(peer: Path, video: Path) -> float:
    return float(output_of(peer, Path(__file__).with_name("face_mesh.py"), video).split()[-1])


@cache
def decoding_seconds(video: Path, rate: float | None) -> float:
    """On one core."""
    with open_clip(video) as clip:
        return cpu_seconds(deque, clip.frames(rate=rate), 0)


def scan_row(name: str, video: Path, peer: Path, target: str, *arguments, rate: float | None = None) -> dict:
    cost = run_uncached("scan", *arguments, video)
    work = (
        f"{name}, s (decoding {decoding_seconds(video, rate) / cost.cpu_seconds:.0%}, "
        f"{cost.cpu_seconds / cost.seconds:.1f} of {os.cpu_count()} cores)"
    )
    return row(work, cost.seconds, face_mesh_seconds(peer, video), target)


def rows(data: Path, peer: Path | None = None) -> list[dict]:
    peer, emotions, smile = peer or install_peer(), javanese_model(data), smile_model(data)
    calm = looped(as_h264(data / "conversation" / "conversation.webm"), 5)
    lively = looped(joined(sorted((data / "javanese").glob("*.mp4"))[::CLIP_STRIDE]), 5)
    found, rate = [], mien.load(smile).rate
    for name, video, every, slow in ("conversation", calm, "3×", "5×"), ("javanese", lively, "2×", "4×"):
        found += [
            scan_row(f"{name}, built-in", video, peer, every),
            scan_row(f"{name}, taught, every frame", video, peer, every, emotions, "--rate", "all"),
            scan_row(f"{name}, a slow action at rate {rate:g}", video, peer, slow, smile, rate=rate),
        ]
    large = looped(full_hd(data / "portrait.mp4"), 2)
    found.append(scan_row("1080p, built-in", large, peer, "2×"))
    # FFmpeg's own program, on every core, is as fast as the file can be read.
    decoding = run_command("ffmpeg", "-nostdin", "-i", large, "-f", "null", "-").seconds
    return [*found, row("1080p, beside decoding alone, s", found[-1]["ours"], decoding, "or 0.83×")]
