"""Decide which marks stand, where several speak of the same thing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from mien.annotations import Mark
from mien.annotations.marks import fold
from mien.examples.excerpts import actions_in, is_example, is_timed, times_of
from mien.labels import NONE


def standing(marks: Sequence[Mark]) -> list[Mark]:
    """The marks that no later one corrects or repeats."""
    marks, is_lone = (
        list({replace(mark, origin=None): mark for mark in marks}.values()),
        len(actions_in(marks)) == 1,
    )
    replaced = {
        earlier for earlier, later in same_spans(marks) if _corrects(marks[later], marks[earlier], is_lone)
    }
    return [mark for index, mark in enumerate(marks) if index not in replaced]


def without(marks: Sequence[Mark], unwanted: Sequence[Mark]) -> list[Mark]:
    """The marks that none of ``unwanted`` repeats."""
    both = [*marks, *unwanted]
    gone = {
        earlier
        for earlier, later in same_spans(both)
        if later >= len(marks) and _meaning(both[earlier]) == _meaning(both[later])
    }
    return [mark for index, mark in enumerate(marks) if index not in gone]


def same_spans(marks: Sequence[Mark]) -> Iterator[tuple[int, int]]:
    """The positions, earlier first, of marks of one face that share half of the time that either covers."""
    unended: dict[tuple[Path, bool], list[int]] = defaultdict(list)
    for index in sorted(range(len(marks)), key=lambda index: times_of(marks[index])):
        mark, (start, end) = marks[index], times_of(marks[index])
        others = unended[mark.path, is_timed(mark)]
        others[:] = [other for other in others if times_of(marks[other])[1] > start]
        for other in others:
            other_start, other_end = times_of(marks[other])
            is_same_face = None in (mark.face, marks[other].face) or mark.face == marks[other].face
            if is_same_face and 2 * (min(end, other_end) - start) >= max(end, other_end) - other_start:
                yield min(index, other), max(index, other)
        others.append(index)


def _meaning(mark: Mark) -> tuple[str | None, str | None]:
    return mark.label, mark.action


def _corrects(later: Mark, earlier: Mark, is_lone_action: bool) -> bool:
    is_same_time = times_of(later) == times_of(earlier)
    if not (is_example(later) and is_example(earlier)):
        return is_same_time and (_meaning(later), later.face) == (_meaning(earlier), earlier.face)
    if later.label == earlier.label:
        return later.action in (None, earlier.action)
    if later.action or earlier.action:  # A (none) that names an action says nothing of the others.
        return (later.action or later.label) == (earlier.action or earlier.label)
    is_later_file = later.file_number > earlier.file_number
    if not is_timed(later):
        return is_later_file
    # Within one file, a (none) beside an action is usually a false alarm of another action.
    return NONE in (later.label, earlier.label) and (is_later_file or is_same_time or is_lone_action)


def as_later(new: Sequence[Mark], old: Sequence[Mark], built_in: Sequence[str] = ()) -> list[Mark]:
    """New marks, numbered after the old and with the model's spellings of labels and people."""
    labels = {fold(label): label for label in [*(str(mark.label) for mark in old), *built_in]}
    people = {fold(mark.person): mark.person for mark in old if mark.person}
    first = max((mark.file_number + 1 for mark in old), default=0)
    return [
        replace(
            mark,
            label=labels.get(fold(str(mark.label)), mark.label),
            action=labels.get(fold(mark.action or ""), mark.action),
            person=people.get(fold(mark.person or ""), mark.person),
            file_number=first + mark.file_number,
        )
        for mark in new
    ]


def with_people(marks: Sequence[Mark]) -> list[Mark]:
    """Where a face's marks name only one person, those that name none mean that person too."""
    people = defaultdict(set)
    for mark in marks:
        people[mark.path, mark.face].update([mark.person] if mark.person else [])
    return [
        replace(mark, person=min(named)) if len(named := people[mark.path, mark.face]) == 1 else mark
        for mark in marks
    ]
