"""Refuse, before any clip is read, examples that could not make a model."""

from collections.abc import Sequence

from mien.annotations import Mark
from mien.errors import MienError
from mien.examples.excerpts import check_teachable, is_example, is_timed
from mien.examples.store import ExampleStore
from mien.inputs import check_kind
from mien.labels import NONE
from mien.media.files import is_table


def check_labels(marks: Sequence[Mark]) -> None:
    labels = {str(mark.label) for mark in filter(is_example, marks)}
    check_teachable(labels | ({NONE} if any(map(is_timed, marks)) else set()))


def check_kinds(marks: Sequence[Mark], store: ExampleStore) -> None:
    """A model takes either tables or pictures."""
    kinds = {is_table(mark.path): mark for mark in marks}
    if len(kinds) > 1:
        raise MienError(
            f"{kinds[True].given} is an OpenFace table and {kinds[False].given} is not. "
            "One model takes either tables or pictures: teach one model on each."
        )
    if store.tracks and (store.front_end == "openface") not in kinds:
        check_kind(marks[0].path, store.front_end)
