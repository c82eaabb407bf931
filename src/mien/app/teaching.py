"""Keep a model in step with the marks, measuring only those that have changed."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mien.annotations import Mark
from mien.app.contents import Reading, moment
from mien.errors import MienError
from mien.examples.corrections import same_spans
from mien.examples.excerpts import is_example
from mien.labels import RESERVED
from mien.model import Model


class Lesson(NamedTuple):
    """Each mark comes with something that changes if its recording does."""

    built_in: Sequence[str]
    reading: Reading
    marks: Mapping[Mark, object]


@dataclass(frozen=True, eq=False)
class Taught:
    """``problems`` say why the marks in ``left_out`` could not be used."""

    lesson: Lesson
    model: Model
    left_out: frozenset[Mark] = frozenset()
    problems: Sequence[str] = field(default_factory=list)
    serial: int = field(default_factory=moment)


def untaught(built_in: Sequence[str], reading: Reading) -> Taught:
    return Taught(Lesson(built_in, reading, {}), Model(built_in=built_in))


def teach(old: Taught, lesson: Lesson) -> Taught:
    """The model that `fit` would make of the lesson, but that no action fails for another's marks."""
    if old.lesson[:2] != lesson[:2]:
        old = untaught(*lesson[:2])
    changed = {mark for mark, _ in old.lesson.marks.items() ^ lesson.marks.items()} | old.left_out
    changed = _with_rivals(changed, list({**old.lesson.marks, **lesson.marks}))
    gone, new = ([mark for mark in own.marks if mark in changed] for own in (old.lesson, lesson))
    try:
        model = old.model.remove(gone, **lesson.reading) if gone else old.model
        model = model.add(new, **lesson.reading) if new else model
        problems = [str(error) for error in model.left_out if new]
    except MienError:
        new = list(lesson.marks)
        model, problems = _action_by_action(lesson)
    return Taught(lesson, model, _not_in(model, new) if problems else frozenset(), problems)


def _with_rivals(changed: set[Mark], marks: Sequence[Mark]) -> set[Mark]:
    """Marks of one span correct each other, so they are taken out and given again together."""
    pairs = [{marks[one], marks[other]} for one, other in same_spans(marks)]
    while more := {mark for pair in pairs if pair & changed for mark in pair} - changed:
        changed = changed | more
    return changed


def _action_by_action(lesson: Lesson) -> tuple[Model, list[str]]:
    groups = defaultdict(list)
    for mark in sorted(lesson.marks, key=lambda mark: mark.label in RESERVED):
        groups[mark.label in RESERVED or mark.label].append(mark)
    model, problems = Model(built_in=lesson.built_in), []
    for marks in groups.values():
        try:
            model = model.add(marks, **lesson.reading)
            problems += [str(error) for error in model.left_out]
        except MienError as error:
            problems.append(str(error))
    return model, list(dict.fromkeys(problems))


def _not_in(model: Model, marks: Sequence[Mark]) -> frozenset[Mark]:
    held = set(model.examples[["path", "label", "start"]].itertuples(index=False, name=None))
    return frozenset(
        one for one in filter(is_example, marks) if (str(one.path), one.label, one.start) not in held
    )
