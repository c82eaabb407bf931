"""One clip taken apart."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from mien.support.arrays import Floats
from mien.support.files import PathLike, atomic_write


class Neighbour(NamedTuple):
    """A taught example, its share of the clip's coefficients, and its strongest frame."""

    label: str
    name: str
    share: float
    look: Floats


@dataclass(frozen=True, eq=False)
class Explanation:
    """Why a clip got its label: Y = DX + L, as arrays and as pictures.

    Attributes
    ----------
    name, method, label : str
    scores : Series
        Each class's probability.
    known : bool
    clip, action, low_rank : (features, columns)
        Y, DX and L as the solver saw them.
    coefficients : (atoms, columns)
        X.
    atom_labels : (atoms,)
    times : (frames,)
    looks, action_looks, resting_looks : (frames, 64, 64) or (frames, 68, 2)
        The clip, its action part and its resting face, as grey pictures or a table's landmarks.
    neighbours : list of Neighbour
    cues : Series
        What favours the label over the runner-up, as shares of the margin. Empty for the paper's recipes.
    """

    name: str
    method: str
    label: str
    scores: pd.Series
    known: bool
    clip: Floats
    action: Floats
    low_rank: Floats
    coefficients: Floats
    atom_labels: np.ndarray
    times: Floats
    looks: Floats
    action_looks: Floats
    resting_looks: Floats
    neighbours: list[Neighbour]
    cues: pd.Series

    @property
    def verdict(self) -> str:
        """The result in a few words."""
        nearest = f"{self.label} ({self.scores[self.label]:.0%})"
        return nearest if self.known else f"like no taught action; the nearest is {nearest}"

    def draw(self, path: PathLike, beside: Explanation | None = None) -> None:
        """Write the picture, with another method's explanation below it if one is given."""
        from mien.explanation.picture import explanation_figure
        from mien.plots.saving import save_figure

        save_figure(explanation_figure([self, beside] if beside else [self]), path, private=True)

    def export(self, folder: PathLike) -> None:
        """Write ``parts.npz`` with the arrays, and ``resting.png`` and ``action.png`` with every frame."""
        from mien.explanation.picture import strip_figure
        from mien.plots.saving import save_figure

        arrays, resting, action = export_paths(folder)
        arrays.parent.mkdir(parents=True, exist_ok=True)
        with atomic_write(arrays, private=True) as temporary:
            np.savez(
                temporary,
                allow_pickle=False,
                **{name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)},
            )
        save_figure(strip_figure(self, is_action=False), resting, private=True)
        save_figure(strip_figure(self, is_action=True), action, private=True)


def export_paths(folder: PathLike) -> list[Path]:
    """The files that `Explanation.export` writes."""
    return [Path(folder, name) for name in ("parts.npz", "resting.png", "action.png")]
