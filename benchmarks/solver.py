"""Time `decompose` beside the paper's iteration and its own budgets. Seconds are per clip, for one thread."""

import sys
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
from timing import cpu_seconds, print_rows, row

from mien.errors import ClipError
from mien.media import open_clip
from mien.paper.cascades import FRONTAL, find_faces, grey_patch
from mien.paper.recipes import RECIPES
from mien.paper.viola_jones import SIDE, no_face
from mien.solver import Dictionary, decompose, paper_decompose

RECIPE = RECIPES["paper-expression"]
TAUGHT_PER_ACTION, BATCH, PAPER_CLIPS = 12, 64, 6
MUST_REACH, GOAL, PEAK_SIDE = 600, 1000, 1536
BATCH_BUDGET, STREAM_BUDGET = 1e-4, 2e-3


class Work(NamedTuple):
    clips: np.ndarray
    dictionary: Dictionary
    lambda_l: float
    lambda_g: float
    nonnegative: bool = False

    def solve(self, clips):
        result = decompose(clips, *self[1:])
        if not np.all(result.converged):
            raise RuntimeError("a clip stopped short of the tolerance, so its time means nothing")
        return result

    def batch(self) -> float:
        return seconds(partial(self.solve, self.clips)) / len(self.clips)

    def batch_with_low_rank(self) -> float:
        return seconds(lambda: self.solve(self.clips).low_rank, repeats=1) / len(self.clips)

    def one_by_one(self) -> float:
        clips = self.clips[:BATCH]
        return seconds(lambda: [self.solve(clip) for clip in clips]) / len(clips)

    def paper(self, clip: int) -> float:
        self.dictionary.spectral_norm  # noqa: B018 (worked out on first use)
        return seconds(partial(paper_decompose, self.clips[clip], *self[1:4]), repeats=1)

    def side_by_side(self) -> tuple[float, float]:
        """Median times of a batch with L read, and of the paper's iteration, taken in turns."""
        self.solve(self.clips)
        turns = [(self.batch_with_low_rank(), self.paper(clip)) for clip in range(PAPER_CLIPS)]
        return tuple(np.median(turns, axis=0))


def seconds(work, repeats: int = 3) -> float:
    """Return the least CPU time of a few runs, which leaves out the dictionary's factoring."""
    return min(cpu_seconds(work) for _ in range(repeats))


def unit_atoms(frames: np.ndarray, groups) -> Dictionary:
    return Dictionary(frames.T / np.maximum(np.linalg.norm(frames, axis=1), 1e-12), groups)


def last_frames(path: Path) -> np.ndarray:
    """The first frame and the last eight, each in its own Viola-Jones box, as the paper's recipe reads."""
    return RECIPE.read(path).crops


def spread_frames(path: Path) -> np.ndarray:
    """Nine evenly spaced frames, all in the middle one's box."""
    with open_clip(path) as clip:
        frames = list(clip.frames())
    frames = [frames[place] for place in np.linspace(0, len(frames) - 1, 9).astype(int)]
    if not (boxes := find_faces(frames[4], FRONTAL)):
        raise no_face(path, profiles=False)
    box = max(boxes, key=lambda box: box.side)
    return np.array([grey_patch(frame, box, box.side / SIDE) for frame in frames])


def expressions(folder: Path, read) -> Work:
    """72 videos give D, as frames less the first, and 64 others are the clips."""
    atoms, labels, clips = [], [], []
    for video in pd.read_csv(folder / "manifest.csv").sample(frac=1, random_state=0).itertuples():
        wanted = labels.count(video.label) < TAUGHT_PER_ACTION
        if not wanted and len(clips) == BATCH:
            continue
        try:
            crops = read(folder / video.path)
        except ClipError:
            continue
        if wanted:
            atoms += RECIPE.teaching_clips(crops)
            labels.append(video.label)
        else:
            clips += RECIPE.test_clips(crops)
    dictionary = unit_atoms(np.concatenate(atoms), np.repeat(labels, [len(frames) for frames in atoms]))
    return Work(np.array(clips, dtype=np.float64).mT.copy(), dictionary, 10, 4.5)


def action_units(path: Path) -> Work:
    """One fold: each unit's middle sub-video is a clip, and the other four are its atoms."""
    with np.load(path) as stored:
        atoms, groups, clip = stored["atoms"], stored["groups"], stored["clip"]
    held_out = np.arange(len(groups)) // clip.shape[1] % 5 == 2
    clips = atoms.T[held_out].reshape(-1, *clip.T.shape).mT * np.linalg.norm(clip, axis=0).mean()
    return Work(clips.copy(), Dictionary(atoms[:, ~held_out], groups[~held_out]), 15, 4.5)


def landmark_frames(data: Path) -> tuple[np.ndarray, np.ndarray]:
    """OpenFace's landmarks, action units and their speeds, shuffled. One person's rows come last."""
    parts, labels, unseen = [], [], []
    for folder in (data / "lse", data / "buhmap"):
        for clip in pd.read_csv(folder / "manifest.csv").drop_duplicates("path").itertuples():
            table = pd.read_csv(folder / clip.path, skipinitialspace=True)
            values = table.filter(regex=r"^([xy]_\d+|AU\d+_r|pose_R.)$").to_numpy()[table["success"] == 1]
            parts.append(np.hstack([values - values.mean(axis=0), np.gradient(values, axis=0)]))
            labels += [clip.label] * len(values)
            unseen += [clip.person == "p01"] * len(values)
    frames = np.concatenate(parts)
    order = np.argsort(np.random.default_rng(0).random(len(frames)) + unseen)
    return frames[order] / frames.std(axis=0), np.array(labels)[order]


def windows(frames: np.ndarray, labels: np.ndarray, atoms: int, clips: int) -> Work:
    """The default recipe's kind of problem: one column, and X ≥ 0."""
    return Work(frames[-clips:, :, None].copy(), unit_atoms(frames[:atoms], labels[:atoms]), 8, 2, True)


def limit_of(work: Work, ours: float, paper: float) -> str:
    """The products that no certified answer with L can skip, at the best rate that this core shows."""
    square = np.random.default_rng(0).random((PEAK_SIDE, PEAK_SIDE))
    peak = 2 * PEAK_SIDE**3 / seconds(lambda: square @ square, repeats=9)
    (d, n), frames = work.dictionary.atoms.shape, work.clips.shape[2]
    rank, steps = min(d, n), work.solve(work.clips).n_iter.mean()
    sizes = {"Y in the atoms' basis": d * rank, "the certificate": 2 * n * rank, "L = Y − DX": d * n}
    products = {f"float64 products for {name}": 2 * frames * size / peak for name, size in sizes.items()}
    floor = sum(products.values())
    times = products | {
        f"their sum, at {peak / 1e9:.0f} GFLOP/s": floor,
        f"all else, with {steps:.1f} steps": ours - floor,
        "measured": ours,
        f"allowed for {MUST_REACH}×": paper / MUST_REACH,
        f"allowed for {GOAL:,}×": paper / GOAL,
    }
    lines = [f"  {1000 * own:6.2f} ms  {name}" for name, own in times.items()]
    return "\n".join([*lines, f"  With no step at all, the ratio would be {paper / floor:,.0f}×."])


def paper_rows(name: str, work: Work, has_target: bool = True) -> list[dict]:
    name += " {}×{}".format(*work.dictionary.atoms.shape)
    (ours, paper), batch = work.side_by_side(), work.batch()
    target = f"{MUST_REACH}×" * has_target
    first = row(f"C-HiSLR, {name}, batch of {len(work.clips)}, low_rank read", ours, paper, target)
    if has_target and first["ratio"] < GOAL:
        first["profile"] = limit_of(work, ours, paper)
    return [
        first,
        row("the same, low_rank unread", batch, paper),
        row("the same, one clip a call", work.one_by_one(), paper),
        row("the same batch by SLR, against C-HiSLR", work._replace(lambda_g=0).batch(), batch),
    ]


def window_rows(data: Path) -> list[dict]:
    sized = partial(windows, *landmark_frames(data))
    usual = sized(300, 2000)
    batch = usual.batch()
    return [
        row("X ≥ 0, 300 atoms, batch of 2,000, against 0.1 ms", batch, BATCH_BUDGET, "1×"),
        row("the same, one window a call, against 2 ms", usual.one_by_one(), STREAM_BUDGET, "1×"),
        row("the same, against a batch of 200", batch, sized(300, 200).batch(), "about 1×"),
        *(
            row(
                f"{10 * atoms:,} atoms, against ten times {atoms:,}",
                sized(10 * atoms, BATCH).batch(),
                10 * sized(atoms, BATCH).batch(),
                "about 1×",
            )
            for atoms in (200, 2000)
        ),
    ]


def rows(data: Path) -> list[dict]:
    """Every clip is solved to a gap of 1e-3. The paper's iteration is timed on the first few clips."""
    with threadpool_limits(1):
        return [
            *paper_rows("last frames", expressions(data / "javanese", last_frames)),
            *paper_rows("spread frames", expressions(data / "javanese", spread_frames)),
            *paper_rows("action units", action_units(data / "mpi_16x16.npz"), has_target=False),
            *window_rows(data),
        ]


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("usage: python benchmarks/solver.py DATA_FOLDER")
    print_rows(rows(Path(sys.argv[1])))


if __name__ == "__main__":
    main()
