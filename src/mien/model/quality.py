"""Each action's held-out quality, as a table."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from mien.detection.validation import HeldOutEvents


def quality_table(held_out: HeldOutEvents | None, actions: Sequence[str]) -> pd.DataFrame:
    """An action of which no mark could be held out has no precision, recall or F1."""
    table = pd.DataFrame(0, pd.Index(actions, name="label"), ["marks", "truth", "found", "hits", "unmarked"])
    if held_out:
        mistakes = held_out.mistakes
        table.update(held_out.scores.set_index("label"))
        table["marks"] = table.index.map(Counter(mark.label for mark in held_out.marks))
        table["unmarked"] = table.index.map(Counter(mistakes.loc[mistakes["mistake"] == "unmarked", "label"]))
        table["found"] -= table["unmarked"]
    tested = table[table["truth"] > 0]
    hits, truth, found = tested["hits"], tested["truth"], tested["found"]
    table = table.assign(precision=hits / found, recall=hits / truth, f1=2 * hits / (truth + found))
    return table.round(3).assign(scheme=held_out.scheme if held_out else None).reset_index()
