"""What a cross-validation found."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from scipy.stats import binomtest

from mien.detection.validation import HeldOutEvents
from mien.errors import ClipError
from mien.plots.confusion import draw_confusions
from mien.plots.saving import FORMATS
from mien.support.files import PathLike
from mien.support.tables import write_csv

MISTAKES_SHOWN = 20
UNMARKED_TITLE = (
    "Scores, with every unmarked event counted as false. If you marked only some occurrences, precision\n"
    "and F1 mean nothing: mark all of them in some stretch, and label that stretch (coded)."
)


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """Print it for a report.

    Attributes
    ----------
    predictions : DataFrame
        ``method,path,start,end,person,label,predicted,confidence`` for each example that could be held out.
    held_out_events : HeldOutEvents or None
        For timed marks, what scanning the held-out time found.
    notes : list of str
        How the examples were split, and what that means for the figures.
    left_out : list of ClipError
    is_of_events : bool
        Whether the report leaves out the clips, because all marks are timed and no methods are compared.
    """

    predictions: pd.DataFrame
    held_out_events: HeldOutEvents | None
    notes: list[str]
    left_out: list[ClipError] = field(default_factory=list)
    is_of_events: bool = False

    @property
    def events(self) -> pd.DataFrame | None:
        """For timed marks, ``label,truth,found,hits,precision,recall,f1``."""
        return self.held_out_events.scores if self.held_out_events else None

    @property
    def event_mistakes(self) -> pd.DataFrame | None:
        """For timed marks, ``path,label,start,end,mistake``: missed, false, mistimed or unmarked."""
        return self.held_out_events.mistakes if self.held_out_events else None

    @property
    def accuracy(self) -> pd.DataFrame:
        """For each method: ``examples``, ``accuracy``, and its 95% interval from ``low`` to ``high``."""
        counts = self._right.groupby(self.predictions["method"], sort=False).agg(["sum", "size"])
        rows = [
            (total, right / total, *binomtest(right, total).proportion_ci(method="wilson"))
            for right, total in counts.to_numpy()
        ]
        return pd.DataFrame(rows, counts.index, ["examples", "accuracy", "low", "high"])

    @property
    def sensitivity(self) -> pd.DataFrame:
        """The share of each action's examples that each method recognised."""
        table = self.predictions.assign(right=self._right).pivot_table("right", "label", "method")
        return table[self.accuracy.index].rename_axis(columns=None)

    @property
    def confusions(self) -> dict[str, pd.DataFrame]:
        """For each method, counts with a row for each true label and a column for each prediction."""
        labels = sorted({*self.predictions["label"], *self.predictions["predicted"]})
        return {
            str(method): pd.crosstab(own["label"], own["predicted"]).reindex(
                labels, columns=labels, fill_value=0
            )
            for method, own in self.predictions.groupby("method", sort=False)
        }

    @property
    def mistakes(self) -> pd.DataFrame:
        """The wrong predictions, the most confident first."""
        return self.predictions[~self._right].sort_values("confidence", ascending=False, kind="stable")

    def save(self, path: PathLike) -> None:
        """Write the confusion picture or, given a folder, that and every table."""
        picture, *tables = output_paths(path)
        if tables:
            picture.parent.mkdir(parents=True, exist_ok=True)
        draw_confusions(self.confusions, picture)
        contents = self.predictions, self.accuracy.reset_index(), self.sensitivity.reset_index()
        for table, place in zip((*contents, self.events, self.event_mistakes), tables, strict=False):
            if table is not None:
                write_csv(table, place)

    def __repr__(self) -> str:
        first, confusion = next(iter(self.confusions.items()))
        wrong = self.mistakes.query("method == @first").drop(columns="method").dropna(axis=1, how="all")
        confusion = confusion.rename_axis(columns=None).reset_index()
        shown = wrong.head(MISTAKES_SHOWN)
        sections = {
            "Accuracy, with its 95% interval": self.accuracy.reset_index(),
            "Sensitivity": self.sensitivity.reset_index(),
            f"Confusions of {first} (columns are predictions)": confusion,
            f"Mistakes of {first} ({len(shown)} of {len(wrong)})": shown,
        }
        parts = [] if self.is_of_events else ["\n".join(self.notes), *_shown(sections)]
        if self.held_out_events:
            has_unmarked = (self.held_out_events.mistakes["mistake"] == "unmarked").any()
            title = UNMARKED_TITLE if has_unmarked else "Scores"
            parts[:0] = [self.held_out_events.summary(), *_shown({title: self.events})]
        return "\n\n".join(parts)

    @property
    def _right(self) -> pd.Series:
        return self.predictions["label"] == self.predictions["predicted"]


def output_paths(path: PathLike) -> list[Path]:
    """The files that `Evaluation.save` may write."""
    if Path(path).suffix.lower() in FORMATS:
        return [Path(path)]
    names = (
        "confusions.png",
        "predictions.csv",
        "accuracy.csv",
        "sensitivity.csv",
        "events.csv",
        "event-mistakes.csv",
    )
    return [Path(path, name) for name in names]


def _shown(sections: Mapping[str, pd.DataFrame | None]) -> list[str]:
    return [
        f"{title}\n{table.to_string(index=False, float_format='{:.2f}'.format, na_rep='-')}"
        for title, table in sections.items()
        if table is not None and len(table)
    ]
