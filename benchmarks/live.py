"""How soon, how well and how cheaply a stream finds events."""

import argparse
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from event_tasks import protocols
from timing import print_rows, run_python

import mien
from mien.media import open_clip

FPS, MEMORY_FPS = 30, 4
Pictures = Iterable[tuple[float, np.ndarray]]


def streamed(model, pictures: Pictures) -> tuple[pd.DataFrame, pd.DataFrame, list[float]]:
    """The starts, whose ``end`` is when each was announced; the events; and each push's CPU milliseconds."""
    stream, started, events, costs = model.stream(), [], [], []
    for now, picture in pictures:
        began = time.thread_time()
        update = stream.push(picture, now)
        costs.append(1000 * (time.thread_time() - began))
        started, events = started + update.started, events + update.events
    columns = ["face", "label", "start", "end", "confidence"]
    return *(pd.DataFrame(own, columns=columns) for own in (started, events + stream.finish())), costs


def pictures_of(path: Path) -> Iterator[tuple[float, np.ndarray]]:
    with open_clip(path) as clip:
        yield from ((frame.time, at_640_by_480(frame.rgb())) for frame in clip.frames())


def at_640_by_480(picture: np.ndarray) -> np.ndarray:
    scale = 480 / len(picture)
    place = np.array([[scale, 0, (640 - scale * picture.shape[1]) / 2], [0, scale, 0]])
    return cv2.warpAffine(picture, place, (640, 480), borderMode=cv2.BORDER_REPLICATE)


def london(data: Path) -> list[list[np.ndarray]]:
    """Each person, neutral and smiling."""
    stills = [at_640_by_480(cv2.imread(path)[..., ::-1]) for path in sorted((data / "london").glob("*.jpg"))]
    return [stills[first : first + 2] for first in range(0, len(stills), 2)]


def figure(work: str, ours: float, least: float = -np.inf, most: float = np.inf) -> dict:
    target = f"≥ {least:.3g}" if least > -np.inf else f"≤ {most:.3g}" if most < np.inf else ""
    met = target and ("yes" if least <= ours <= most else "NO")
    return {"work": work, "ours": ours, "target": target, "met": met}


def conversation_rows(data: Path, name: str, model) -> Iterator[dict]:
    shared, video = protocols(data), data / "conversation" / "conversation.webm"
    started, events, costs = streamed(model, pictures_of(video))
    yield figure(f"{name}: push, median, ms", np.median(costs))
    yield figure(f"{name}: push, 99th percentile, ms", np.quantile(costs, 0.99), most=10)
    scanned = model.scan(str(video))
    for label, overlap in (("blink", shared.BLINK_OVERLAP), ("smile", shared.BY_TIME)):
        truth = shared.marks(video.with_name("manifest.csv"), label)
        ours, scan = (shared.f1(truth, own.assign(path=str(video)), overlap) for own in (events, scanned))
        yield figure(f"{name}: {label}, F1 (a scan: {scan:.3f})", ours, least=scan - 0.05)
        marks, own = shared.actions(truth), started[started["label"] == label]
        meets = shared.overlaps(marks, events[events["label"] == label]) > 0
        delays = (own["end"].to_numpy()[meets.argmax(axis=1)] - marks["start"])[meets.any(axis=1)]
        yield figure(
            f"{name}: {label}, median delay, s", delays.median(), most=0.2 if label == "blink" else np.inf
        )


def smile_rows(data: Path, name: str, model) -> Iterator[dict]:
    model, delays = model.select("smile"), []
    for stills in london(data):
        started, _, _ = streamed(model, ((frame / FPS - 1, stills[frame >= FPS]) for frame in range(2 * FPS)))
        delays.append(started["end"].tolist())
    prompt = [own[0] for own in delays if len(own) == 1 and 0 <= own[0] <= 0.2]
    yield figure(f"{name}: of {len(delays)} sudden smiles, announced once within 0.2 s", len(prompt))
    yield figure(f"{name}: their median delay, s", np.median(prompt), most=0.2)
    yield figure(f"{name}: announced early, late or twice", sum(map(bool, delays)) - len(prompt), most=0)
    clips = sorted((data / "grid").glob("*.mp4"))
    joined = (picture for clip in clips for _, picture in pictures_of(clip))
    started, _, costs = streamed(model, ((frame / 25, picture) for frame, picture in enumerate(joined)))
    apart, minutes = sum(len(streamed(model, pictures_of(clip))[0]) for clip in clips), len(costs) / 25 / 60
    most = 1 if name == "taught" else np.inf
    yield figure(f"{name}: false smiles a minute in speech, one stream", len(started) / minutes, most=most)
    yield figure(f"{name}: the same, a new stream for each sentence", apart / minutes, most=most)


def enrolment_rows(data: Path) -> Iterator[dict]:
    """Prompts are made up shortly before five real events that follow a pause. The talk has none."""
    shared, video = protocols(data), data / "conversation" / "conversation.webm"
    random = np.random.default_rng(0)
    for label, talk in (("blink", (11.5, 24.3)), ("smile", (21, 41)), ("mouth-open", (58.5, 73.5))):
        marks = shared.actions(shared.marks(video.with_name("manifest.csv"), label))
        is_apart = (marks["start"] - marks["end"].shift() > 1.5) & ~marks["start"].between(*talk)
        real = marks[is_apart & (marks["end"] - marks["start"] < 10)].sample(5, random_state=random)
        found = mien.enrol(video, label, real["start"] - random.uniform(0.25, 0.9, 5), talk)
        overlaps, check = shared.overlaps(real, shared.actions(found)), mien.check_enrolment(found)
        yield figure(f"enrolled {label}: of 5, marked with overlap 0.5", (overlaps.max(axis=1) >= 0.5).sum())
        yield figure(f"enrolled {label}: of {check.gestures}, held-out hits", check.hits)
        yield figure(f"enrolled {label}: false triggers a minute", check.false_per_minute)


def come_and_go(data: Path, minutes: int) -> None:
    """Every 20 s, someone else takes one of two seats, smiles once and leaves."""
    people, stream = london(data), mien.builtin().stream()
    for now in np.arange(0, 60 * minutes, 1 / MEMORY_FPS):
        turn, second = divmod(now, 20)
        picture = people[int(turn) % len(people)][int(8 < second < 10)] * np.uint8(second < 16)
        stream.push(np.roll(picture, 130 if turn % 2 else -130, axis=1), now)


def rows(data: Path) -> list[dict]:
    found = []
    for name, model in (
        ("built-in", mien.builtin()),
        ("taught", mien.fit(data / "conversation/manifest.csv")),
    ):
        found += [*conversation_rows(data, name, model), *smile_rows(data, name, model)]
    found += enrolment_rows(data)
    early, late = (run_python(__file__, data, "--minutes", minutes).megabytes for minutes in (5, 60))
    return [
        *found,
        figure("peak memory after 5 minutes, MB", early),
        figure("peak memory after an hour, MB", late, most=1.05 * early),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public data")
    parser.add_argument("--minutes", type=int, help="only stream faces for this long")
    given = parser.parse_args()
    if given.minutes:
        come_and_go(given.data, given.minutes)
    else:
        print_rows(rows(given.data.resolve()))
