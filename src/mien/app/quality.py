"""How well each action does on marks held out in turn, and whether answers are still making it better."""

import json
from collections import Counter
from contextlib import suppress
from pathlib import Path

from mien.app.rows import Json
from mien.app.teaching import Taught
from mien.errors import MienError
from mien.model import Model
from mien.support.files import atomic_write

# Answers help if this many of them have raised F1 by this much.
RECENT_ANSWERS, GAIN = 10, 0.02


class Quality:
    """``actions`` has the figures of ``model``. Earlier figures are kept in a file that may be lost."""

    def __init__(self, path: Path) -> None:
        self.model: Model | None = None
        self.actions: dict[str, Json] = {}
        self._path = path
        self._courses: dict[str, list[list[float]]] = {}
        with suppress(OSError, ValueError):
            self._courses = json.loads(path.read_text())

    def measure(self, taught: Taught) -> None:
        from mien.detection.validation import ENOUGH_MARKS

        answers = Counter(mark.action or mark.label for mark in taught.lesson.marks)
        table = taught.model.quality if taught.lesson.marks else None
        actions = {}
        for row in () if table is None else table.to_dict("records"):
            label, truth, hits = row["label"], int(row["truth"]), int(row["hits"])
            if not truth:
                continue
            course = [point for point in self._courses.get(label, ()) if point[0] < answers[label]]
            course = self._courses[label] = [*course, [answers[label], float(row["f1"])]]
            figures = {
                "truth": truth,
                "hits": hits,
                "false": int(row["found"]) - hits,
                "unmarked": int(row["unmarked"]),
                "isFew": row["marks"] < ENOUGH_MARKS,
                "scheme": row["scheme"],
            }
            actions[label] = figures | {"course": course, "trend": trend(course)}
        self.actions, self.model = actions, taught.model
        with suppress(MienError), atomic_write(self._path, kind=None) as temporary:
            temporary.write_text(json.dumps(self._courses))


def trend(course: list[list[float]]) -> str:
    """``rising``, ``level``, or ``unknown`` until there are answers enough to compare."""
    answers, now = course[-1]
    earlier = [score for count, score in course if count <= answers - RECENT_ANSWERS]
    return "unknown" if not earlier else "rising" if now - earlier[-1] >= GAIN else "level"
