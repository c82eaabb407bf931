"""Make the labelling of clips ten times larger, in one way at a time. The tables are synthetic."""

from pathlib import Path
from typing import NamedTuple

from inputs import FOLDER, manifest, run_uncached
from tenfold import tenfold_row
from timing import Cost


class Size(NamedTuple):
    actions: int = 10
    examples: int = 100
    clips: int = 200
    frames: int = 10


SMALL = {
    "clips": Size(clips=500),
    "frames": Size(clips=20, frames=800),
    "actions": Size(actions=20, examples=200),
    "examples": Size(actions=20, examples=2000),
}


def fit_and_predict(size: Size) -> tuple[Cost, Cost]:
    model, takes = FOLDER / "scaled.mien", size.examples // size.actions
    fit = run_uncached("fit", manifest(size.actions, range(takes)), "-o", model)
    clips = manifest(10, range(takes, takes + size.clips // 10), size.frames)
    return fit, run_uncached("predict", model, clips)


def tenfold_rows(name: str, small: Size) -> list[dict]:
    count = getattr(small, name)
    large = small._replace(**{name: 10 * count})
    if name == "actions":
        large = large._replace(examples=10 * small.examples)
    (small_fit, before), (large_fit, after) = fit_and_predict(small), fit_and_predict(large)
    work = f"{count:,} to {10 * count:,} {name}"
    fitting = [tenfold_row(f"fit, {work}", small_fit, large_fit)] * (large.examples > small.examples)
    return [tenfold_row(f"predict, {work}", before, after), *fitting]


def rows(data: Path) -> list[dict]:
    """The clips are synthetic, so ``data`` is not read."""
    usual, large = (run_uncached("evaluate", manifest(10, range(takes))) for takes in (20, 200))
    evaluating = tenfold_row("evaluate, 200 to 2,000 examples", usual, large)
    return [*(one for name, small in SMALL.items() for one in tenfold_rows(name, small)), evaluating]
