"""Compare a span with the marked ones, by everything that the face does in it."""

from dataclasses import dataclass

import numpy as np

from mien.annotations import Mark
from mien.detection.features import population
from mien.face.track import FrontEnd
from mien.signals.clock import rows_at, running_sums
from mien.support.arrays import Bools, Floats

FLANK_SECONDS = 1.0
# Spans are compared this many at a time, to keep memory flat.
BATCH = 256


@dataclass(frozen=True, eq=False)
class MarkedSpans:
    """Each mark's label, its `key_of`, and its `outlines`."""

    labels: list[str]
    keys: list[str]
    outlines: Floats

    def distances(self, outlines: Floats) -> Floats:
        """Spans × marks."""
        return _distances(outlines, self.outlines)

    def labelled(self, label: str) -> Bools:
        return np.array([own == label for own in self.labels], bool)

    def is_refused(self, outlines: Floats, label: str, refused: Floats, share: float) -> Bools:
        """Which spans are nearer to a ``refused`` one than this share of the way to any mark with a label."""
        if not len(refused):
            return np.zeros(len(outlines), bool)
        marked = _nearest(outlines, self.outlines[self.labelled(label)])
        # Where no mark is near, as for a built-in action, a span's own size is the measure.
        reach = np.minimum(marked, np.linalg.norm(outlines, axis=1))
        return np.asarray(_nearest(outlines, refused) < share * reach)


def key_of(mark: Mark) -> str:
    return repr((mark.given, mark.face, mark.label, mark.start, mark.end))


def _nearest(outlines: Floats, others: Floats) -> Floats:
    """How far each outline is from the nearest of the others."""
    batches = np.array_split(outlines, len(outlines) // BATCH + 1)
    return np.concatenate([_distances(own, others).min(axis=1, initial=np.inf) for own in batches])


def outlines(front_end: FrontEnd, times: Floats, columns: Floats, starts: Floats, ends: Floats) -> Floats:
    """For each span: how far each column is from its mean on both flanks, and how much it varies.

    Both are in units of how much the column varies within a person.
    """
    columns = columns / (population(front_end).within[: columns.shape[1]] + 1e-6)
    # A frame on an edge counts in part, so that spans which nearly agree have outlines that do.
    edges = np.array([starts - FLANK_SECONDS, starts, ends, ends + FLANK_SECONDS])
    bounds = np.interp(edges, times, np.arange(len(times)), right=len(times))
    totals = running_sums(np.column_stack([np.ones(len(times)), columns, columns**2]))
    sums = np.array([rows_at(totals, own) for own in bounds])
    inside, flanks = sums[2] - sums[1], sums[3] - sums[2] + sums[1] - sums[0]
    (mean, square), (around, _) = (
        np.split(own[:, 1:] / own[:, :1].clip(1e-3), 2, axis=1) for own in (inside, flanks)
    )
    return np.hstack([(mean - around) * (flanks[:, :1] > 0), np.sqrt((square - mean**2).clip(0))])


def _distances(outlines: Floats, others: Floats) -> Floats:
    squares = (outlines**2).sum(axis=1)[:, None] + (others**2).sum(axis=1)
    return np.asarray(np.sqrt((squares - 2 * outlines @ others.T).clip(0)))
