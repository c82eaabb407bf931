"""How well the built-in actions work, beyond what the `builtin` protocol measures.

    python benchmarks/builtin.py DATA [FOLDER]

The videos that it makes are kept in FOLDER, if one is given, and used again. They show the data's faces.
"""

import logging
import sys
import tempfile
from collections.abc import Iterator
from functools import partialmethod
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
import pandas as pd
from event_tasks import protocols

import mien
from mien.face.read import read_tracks
from mien.media import open_clip
from mien.synthetic import write_frames

FPS, TICK = 30, 0.02
MOVEMENTS = ["speaking", "nod", "shake"]
EYE_CORNERS = [[33, 133], [362, 263]]
Rows = Iterator[tuple[str, float]]


def swayed(still: Path, seconds: float, folder: Path) -> str:
    """A still that drifts and tilts, as a sitter does, with a camera's noise."""
    path, picture = folder / f"{still.stem}-{seconds}.mp4", cv2.imread(still)[..., ::-1]
    random, side = np.random.default_rng(int(still.stem[:3])), len(picture)
    phases, noise = random.uniform(0, 2 * np.pi, 3), random.normal(0, 2, (7, side, side, 1))

    def frame(number: int) -> np.ndarray:
        tilt, *drift = np.sin(np.array([1.3, 0.9, 1.7]) * number / FPS + phases)
        place = cv2.getRotationMatrix2D((side / 2, side / 2), 2 * tilt, 1) + np.outer(drift, [0, 0, 4])
        moved = cv2.warpAffine(picture, place, (side, side), borderMode=cv2.BORDER_REPLICATE)
        return (moved + noise[number % len(noise)]).clip(0, 255).astype(np.uint8)

    return str(path if path.exists() else write_frames(path, map(frame, range(round(seconds * FPS))), FPS))


def with_glasses(video: Path, folder: Path) -> str:
    """Dark rims, tinted lenses and a streak of glare, painted where the eyes are."""
    if (path := folder / "glasses.mp4").exists():
        return str(path)
    (track,) = read_tracks(video)
    corners = track.landmarks[:, EYE_CORNERS, :2]

    def painted(picture: np.ndarray, eyes: np.ndarray) -> np.ndarray:
        lenses, apart = picture.copy(), np.linalg.norm(eyes[1] - eyes[0])
        size, tilt = (
            (round(0.42 * apart), round(0.3 * apart)),
            np.degrees(np.arctan2(*np.diff(eyes, axis=0)[0, ::-1])),
        )
        for eye in eyes:
            middle, streak = (
                eye.round().astype(int).tolist(),
                eye + apart * np.array([[-0.2, 0.15], [-0.05, -0.2]]),
            )
            cv2.ellipse(lenses, middle, size, tilt, 0, 360, (90, 100, 110), -1, cv2.LINE_AA)
            cv2.line(lenses, *streak.round().astype(int).tolist(), (255, 255, 255), 3, cv2.LINE_AA)
        picture = cv2.addWeighted(picture, 0.7, lenses, 0.3, 0)
        for eye in eyes.round().astype(int).tolist():
            cv2.ellipse(picture, eye, size, tilt, 0, 360, (25, 20, 20), 2, cv2.LINE_AA)
        return picture

    with open_clip(video) as clip:
        pictures = map(painted, (frame.rgb() for frame in clip.frames()), corners.mean(axis=2), strict=False)
        return str(write_frames(path, pictures, 1 / np.median(np.diff(track.times))))


def during(spans: pd.DataFrame, ticks: np.ndarray, margin: float = 0) -> np.ndarray:
    starts, ends = spans[["start", "end"]].to_numpy(float).T
    return ((ticks[:, None] >= starts - margin) & (ticks[:, None] < ends + margin)).any(axis=1)


def shares(name: str, quiet: dict[str, np.ndarray]) -> Rows:
    """The share of some recordings' quiet ticks that each movement fills."""
    found, total = mien.builtin().scan(list(quiet)), sum(map(len, quiet.values()))
    for label in MOVEMENTS:
        own = found[found["label"] == label]
        count = sum(during(own[own["path"] == path], ticks).sum() for path, ticks in quiet.items())
        yield f"{label}, share of {total * TICK:.0f} s: {name}", count / total


def silence(data: Path, folder: Path) -> Rows:
    """Quiet is 0.2 s from speech in `grid`, and 1 s from any smile or open mouth in `conversation`."""
    shared = protocols(data)
    for name, labels, margin in ("grid", ["speaking"], 0.2), ("conversation", ["smile", "mouth-open"], 1):
        quiet = {}
        for path, own in shared.marks(data / name / "manifest.csv", *labels).groupby("path"):
            ticks = np.arange(0, own["end"].max(), TICK)
            quiet[path] = ticks[~during(shared.actions(own), ticks, margin)]
        yield from shares(name, quiet)
    stills = sorted((data / "london").glob("*.jpg"))[::5]
    yield from shares("swayed stills", {swayed(one, 10, folder): np.arange(0, 10, TICK) for one in stills})


def held_smiles(data: Path, folder: Path) -> Rows:
    """Each video is scanned alone. A smile must fill half of it, and a neutral face may have none."""
    stills = sorted((data / "london").glob("*.jpg"))
    paths, smiles = (
        [swayed(still, 2, folder) for still in stills],
        np.array(["smil" in one.stem for one in stills]),
    )
    found = mien.builtin().scan(paths).query("label == 'smile'")
    seconds = (
        (found["end"] - found["start"]).groupby(found["path"]).sum().reindex(paths, fill_value=0).to_numpy()
    )
    is_right = np.where(smiles, seconds >= 1, seconds == 0)
    yield "held smile or none, share right: london", is_right.mean()
    yield "  of the smiling", is_right[smiles].mean()
    yield "  of the neutral", is_right[~smiles].mean()


def glasses(data: Path, folder: Path) -> Rows:
    shared, path = protocols(data), with_glasses(data / "conversation" / "conversation.webm", folder)
    found = mien.builtin().scan(path)
    for label, overlap in ("blink", shared.BLINK_OVERLAP), ("smile", None), ("mouth-open", None):
        truth = shared.marks(data / "conversation" / "manifest.csv", label).assign(path=path)
        yield f"{label}, conversation, painted glasses", shared.f1(truth, found, overlap)


def closures(data: Path, _: Path) -> Rows:
    blinks = protocols(data).actions(protocols(data).marks(data / "conversation" / "manifest.csv", "blink"))
    table = mien.measure(blinks["path"].iloc[0])
    opening = table[["eye_open_left", "eye_open_right"]].mean(axis=1)
    least = [opening[table["time"].between(*span)].min() for span in blinks[["start", "end"]].to_numpy()]
    yield (
        "blinks in which the eyes fall below half their median opening",
        np.mean(least < opening.median() / 2),
    )


def at_15_frames_a_second(data: Path, _: Path) -> Rows:
    """The protocol itself, with a model that reads no more."""
    with patch.object(mien.Model, "scan", partialmethod(mien.Model.scan, rate=15)):
        yield from ((f"{name}, 15 frames a second", figure) for name, figure in protocols(data).builtin())


def main(data: Path, folder: Path) -> None:
    for rows in held_smiles, silence, closures, glasses, at_15_frames_a_second:
        for name, figure in rows(data, folder):
            print(f"{name:64}{figure:.3f}", flush=True)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(sys.argv[2] if len(sys.argv) > 2 else scratch))
