"""Draw the explanation of one moment."""

import textwrap
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from mien.explanation.moment import EventExplanation
from mien.explanation.picture import CHOSEN, draw_look
from mien.explanation.views import View
from mien.plots.saving import shorten

COLOURS = ("#2563eb", "#16a34a", "#9333ea", "#ca8a04")
OTHERS = "lesser signals, less what lasts or drifts"


def moment_figure(moment: EventExplanation) -> Figure:
    """The frames; then the score and its reasons over time, beside their places and the nearest marks."""
    figure = Figure(figsize=(13, 8.2), layout="constrained")
    title = f"{shorten(Path(moment.name).name)}, face {moment.face}, at {moment.at:g} s: {moment.verdict}"
    figure.suptitle(textwrap.fill(shorten(title, 240), 120), x=0.01, ha="left", size=14, parse_math=False)
    strip, below = figure.subfigures(2, height_ratios=(1, 2.7), squeeze=False).flat
    for number, view in enumerate(moment.views, start=1):
        _draw_view(axes := strip.add_subplot(1, len(moment.views), number), view)
        is_inside = moment.is_found and moment.span[0] <= view.time <= moment.span[1]
        axes.set_title(f"{view.time:.2f} s", size=10, color=CHOSEN if is_inside else "black")
    curves, side = below.subfigures(1, 2, width_ratios=(2, 1))
    score, reasons = curves.subplots(2, sharex=True)
    _draw_curves(score, reasons, moment)
    places, marks = side.subfigures(2, height_ratios=(2, 1))
    _draw_places(places.subplots(), moment)
    _draw_marks(marks, moment)
    return figure


def _draw_view(axes: Axes, view: View) -> None:
    if view.picture is None:
        draw_look(axes, view.points)
    else:
        axes.imshow(view.picture)
        axes.set(xticks=[], yticks=[])


def _draw_curves(score: Axes, reasons: Axes, moment: EventExplanation) -> None:
    times = moment.scores.index
    score.plot(times, moment.scores, color="#1e293b", label="score")
    score.axhline(moment.threshold, color=CHOSEN, linestyle="--", label="threshold (confidence 0.5)")
    score.set_title("The score: 0 is rest and 1 is a usual mark. Events are shaded.", size=11, loc="left")
    score.legend(loc="best", fontsize=9)
    for reason, colour in zip(moment.reasons, COLOURS, strict=False):
        reasons.plot(times, reason.curve, color=colour, label=f"{reason.words} ({reason.share:.0%})")
    reasons.set_title("What adds up to the score, with each one's share in a usual mark", size=11, loc="left")
    reasons.set_xlabel("Seconds")
    if moment.reasons:
        others = moment.scores - np.sum([reason.curve for reason in moment.reasons], axis=0)
        reasons.plot(times, others, color="#64748b", linestyle=":", label=OTHERS)
        reasons.legend(loc="upper center", bbox_to_anchor=(0.5, -0.22), ncols=2, fontsize=10, frameon=False)
    for axes in (score, reasons):
        for start, end in moment.events:
            axes.axvspan(start, end, color=CHOSEN, alpha=0.12, linewidth=0)
        axes.axvline(moment.at, color="#475569", linewidth=0.8)
        axes.spines[["top", "right"]].set_visible(False)
    if len(times) > 1:
        score.set_xlim(times[0], times[-1])


def _draw_places(axes: Axes, moment: EventExplanation) -> None:
    views = [view for view in moment.views if len(view.points)]
    if not views:
        axes.set_axis_off()
        return
    view = min(views, key=lambda view: abs(view.time - np.mean(moment.span)))
    _draw_view(axes, view)
    for reason, colour in reversed([*zip(moment.reasons, COLOURS, strict=False)]):
        size = 10 + 250 * min(reason.share, 1) / len(reason.points) ** 0.5
        across, down = view.points[reason.points].T
        axes.scatter(across, down, s=size, color=colour, alpha=0.75, linewidths=0)
    axes.set_title("Where on the face", size=11)


def _draw_marks(figure: SubFigure, moment: EventExplanation) -> None:
    figure.suptitle("The marks most like it, turned upright" if moment.neighbours else "", size=11)
    for number, neighbour in enumerate(moment.neighbours, start=1):
        draw_look(axes := figure.add_subplot(1, 4, number), neighbour.look)
        axes.set_title(shorten(neighbour.label, 14), size=9, parse_math=False)
        name, _, time = neighbour.name.split("/")[-1].rpartition(" at ")
        axes.set_xlabel(
            "\n".join(shorten(part, 16) for part in (name, time) if part), size=7, parse_math=False
        )
