"""What the page may ask to have changed. Each function makes an `Edit` of the latest contents."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from mien.annotations.marks import fold, is_reserved
from mien.app.contents import Contents, person_key
from mien.app.history import Edit, changes_from_json
from mien.app.rows import Change, Json, Row, checked_name
from mien.errors import MienError
from mien.inputs import InputReader
from mien.media.files import is_table


def setting(contents: Contents, values: Json) -> dict[str, tuple[Any, Any]]:
    return {key: (contents.settings.get(key), value) for key, value in values.items()}


def change_marks(contents: Contents, name: str, changes: list[list[Json | None]]) -> Edit:
    pairs = [(before, after and completed(contents, after)) for before, after in changes_from_json(changes)]
    new = [after for _, after in pairs if after]
    for row in new:
        _require_recording(contents, row.path)
    require_one_kind(contents, new)
    # An action keeps its lane when its last mark goes.
    labels = [row.label for pair in pairs for row in pair if row and not is_reserved(row.label)]
    return Edit(str(name), pairs, setting(contents, own_actions(contents, labels)))


def completed(contents: Contents, row: Row) -> Row:
    """With the name of its face's person, and the usual spelling of its label."""
    people = contents.people.get(row.path, {})
    person = None if isinstance(row.face, str) else people.get(row.face or 1)
    label = row.label if row.label in contents.actions else contents.spelling(checked_name(row.label))
    return replace(row, label=label, person=row.person or person)


def require_one_kind(contents: Contents, new: Sequence[Row]) -> None:
    """Refuse marks that would leave a manifest which `fit` cannot take."""
    kinds = {is_table(row.path): row.path for row in (*contents.rows[:1], *new)}
    if len(kinds) > 1:
        raise MienError(
            f"{kinds[True]} is a table and {kinds[False]} is not, and one model cannot learn from both. "
            "Mark one kind only."
        )


def _require_recording(contents: Contents, name: str) -> None:
    if name not in contents.rows_of:
        raise MienError(f"{name}: is not one of this folder's recordings.")


def own_actions(contents: Contents, more: Iterable[str], less: str | None = None) -> Json:
    """The setting that keeps the actions in their order. New ones go last, or where ``less`` was."""
    old, known = contents.settings.get("actions") or [], contents.actions
    place = known.index(less) if less in known and less not in contents.built_in else len(known)
    names = [*known[:place], *(one for one in more if one not in known), *known[place:]]
    new = [one for one in dict.fromkeys(names) if one != less and one not in contents.built_in]
    return {} if new == old else {"actions": new}


def action_name(contents: Contents, typed: str) -> str:
    if is_reserved(name := checked_name(typed)):
        raise MienError(f"{name} has a meaning of its own. Choose another name.")
    return contents.spelling(name)


def add_action(contents: Contents, name: str) -> Edit:
    name = action_name(contents, name)
    off = [one for one in contents.settings.get("off") or () if one != name]
    return Edit(f"Add {name}", settings=setting(contents, own_actions(contents, [name]) | {"off": off}))


def rename_action(contents: Contents, name: str, to: str) -> Edit:
    """Onto another action's name, it joins the two."""
    to = (
        checked_name(to)
        if fold(to) == fold(name) and name not in contents.built_in
        else action_name(contents, to)
    )
    return _without(contents, f"Rename {name} to {to}", name, to)


def remove_action(contents: Contents, name: str) -> Edit:
    """With its marks, and with the rejections of it."""
    return _without(contents, f"Remove {name}", name, None)


def _without(contents: Contents, title: str, name: str, to: str | None) -> Edit:
    if name == to:
        return Edit(title)
    changes: list[Change] = [
        (row, replace(row, label=to) if to else None) for row in contents.rows if row.label == name
    ]
    changes += [
        (row, replace(row, action=to) if to else None)
        for row in contents.rows
        if row.action == name and is_reserved(row.label)
    ]
    values = own_actions(contents, filter(None, [to]), less=name)
    if name in contents.built_in_used:
        values["off"] = [*(contents.settings.get("off") or ()), name]
    if name in contents.scanned_actions:
        scan = contents.settings["scan"]
        events = [one | {"label": to} if one["label"] == name else one for one in scan["events"]]
        values["scan"] = scan | {"events": [one for one in events if one["label"]]}
    return Edit(title, changes, setting(contents, values))


def name_person(contents: Contents, path: str, face: int, name: str) -> Edit:
    """An empty name unties the face."""
    _require_recording(contents, path)
    known = {
        fold(one): one for own, people in contents.people.items() if own != path for one in people.values()
    }
    person = known.get(fold(name), checked_name(name)) if name.strip() else None
    changes: list[Change] = [
        (row, replace(row, person=person)) for row in contents.rows_of[path] if (row.face or 1) == face
    ]
    settings = setting(contents, {person_key(path, int(face)): person})
    return Edit(f"Name face {face} {person}" if person else f"Unname face {face}", changes, settings)


def set_reading(contents: Contents, mirror: bool, fps: float | None) -> Edit:
    reader = InputReader(bool(mirror), None if fps is None else float(fps))
    chosen = {"reading": {"mirror": reader.mirror, "fps": reader.fps}}
    return Edit("Change how recordings are read", settings=setting(contents, chosen))


def close_scan(contents: Contents) -> Edit:
    values = own_actions(contents, sorted(contents.scanned_actions)) | {"scan": None}
    return Edit("Close the scan", settings=setting(contents, values))


EDITS: dict[str, Callable[..., Edit]] = {
    one.__name__: one
    for one in (change_marks, add_action, rename_action, remove_action, name_person, set_reading, close_scan)
}
