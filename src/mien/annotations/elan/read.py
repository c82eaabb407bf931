"""Marks from an ELAN file."""

import logging
import re
from pathlib import Path

from mien.annotations.elan.document import Link, linked_recordings, load
from mien.annotations.elan.timing import Tier, read_tiers
from mien.annotations.links import asks_for_table, choose_video, find_recording, link_name
from mien.annotations.marks import (
    LabelFrom,
    Mark,
    ParseContext,
    absolute,
    fold,
    is_missing,
    is_reserved,
    parse_subject,
)
from mien.annotations.tiers import choose_tiers, listed, matches, name_action
from mien.errors import MienError

logger = logging.getLogger(__name__)

_OWN_NAME = re.compile(r"(?:mien|confirmed) face ([1-9][0-9]{0,3}): (.*?)( \(\d+\))?", re.DOTALL)


def read_elan(path: Path, reading: ParseContext) -> list[Mark]:
    """One mark for each annotation on the chosen tiers, in the recording's own time."""
    root = load(path)
    tiers = _choose(path, read_tiers(path, root), reading)
    table_first = asks_for_table(reading.media)
    # With no video linked, the name still tells `agree` which recording is meant.
    name = f"{path.stem}.mp4"
    links = linked_recordings(path, root, table_first) or [
        Link(name, find_recording(absolute(path).parent, [name], [], table_first), 0)
    ]
    try:
        number = choose_video(str(path), dict(enumerate((link.url for link in links), 1)), reading.media)
    except MienError as error:
        if tiers:
            raise
        logger.warning("%s It has no annotations, so it is skipped.", error)
        return []
    link = links[number - 1]
    label_from = reading.label_from or _infer_label_from(path, tiers, reading)
    marks = [mark for tier in tiers for mark in _marks(path, tier, link, label_from, reading)]
    if not marks and not reading.need_labels:
        return [Mark(link.path, link_name(link.url), origin=str(path))]
    return sorted(marks, key=lambda mark: mark.start or 0)


def _choose(path: Path, tiers: list[Tier], reading: ParseContext) -> list[Tier]:
    named = any(matches(tier.name, pattern) for tier in tiers for pattern in reading.tiers)
    # When a scan is compared with a person's coding, the tiers named are the person's.
    patterns = () if all(tier.is_own for tier in tiers) and not named else reading.tiers
    chosen = choose_tiers(str(path), _counts(tiers), patterns)
    if any(tier.is_own and tier.name in chosen for tier in tiers):
        chosen |= {tier.name for tier in tiers if is_missing(_own_name(tier)[1])}
    tiers = [tier for tier in tiers if tier.name in chosen and tier.annotations]
    if not patterns and reading.label_from == "tier":
        return [tier for tier in tiers if not tier.is_symbolic]
    if not patterns and reading.label_from == "value":
        return [tier for tier in tiers if _values(tier) != {""} or tier.is_own or is_reserved(tier.name)]
    return tiers


def _infer_label_from(path: Path, tiers: list[Tier], reading: ParseContext) -> LabelFrom:
    """What names an action, where the file leaves no doubt."""
    theirs = [tier for tier in tiers if not tier.is_own and not is_reserved(tier.name)]
    values = [_values(tier) for tier in theirs]
    mixed = theirs and any(tier.is_own for tier in tiers) and not reading.tiers
    if not mixed and all(found <= {"", fold(tier.name)} for found, tier in zip(values, theirs, strict=True)):
        return "tier"
    # Tiers that share values may be actions with grades, unless each is another person's.
    separate = len(set().union(*values)) == sum(map(len, values))
    personal = len({tier.participant for tier in theirs}) == len(theirs)
    if not mixed and (len(theirs) == 1 or (reading.tiers and (separate or personal) and {""} not in values)):
        return "value"
    if not reading.need_labels:
        return "tier"
    raise MienError(
        f"{path}: it is unclear what names an action. Its tiers are {listed(_counts(tiers))}. "
        "Pick tiers with --tier, and give --label tier, value or both."
    )


def _counts(tiers: list[Tier]) -> dict[str, int]:
    return {tier.name: len(tier.annotations) for tier in tiers}


def _values(tier: Tier) -> set[str]:
    return {fold(annotation.value) for annotation in tier.annotations if not is_reserved(annotation.value)}


def _marks(path: Path, tier: Tier, link: Link, label_from: LabelFrom, reading: ParseContext) -> list[Mark]:
    person, face = parse_subject(tier.participant)
    face = face or _own_name(tier)[0]
    marks, reached = [], 0.0
    for annotation in tier.annotations:
        if annotation.span is None:
            reading.problems.append(
                f"{path}, tier {tier.name!r} after {reached / 1000:.3f} s: {annotation.value!r} "
                "has no times. Align it in ELAN."
            )
            continue
        begun, reached = annotation.span
        origin = f"{path}, tier {tier.name!r} at {begun / 1000:.3f} s"
        if reached < begun:
            reading.problems.append(
                f"{origin}: {annotation.value!r} ends at {reached / 1000:.3f} s, before it starts. "
                "Align it in ELAN."
            )
            continue
        start, end = (round(time + link.origin) / 1000 for time in annotation.span)
        if end < 0 or start < end == 0:
            logger.warning("%s: lies before the video's start, so it is skipped.", origin)
            continue
        label = _label(tier, annotation.value, label_from)
        marks.append(Mark(link.path, link_name(link.url), label, person, max(start, 0.0), end, face, origin))
    return marks


def _label(tier: Tier, value: str, label_from: LabelFrom) -> str | None:
    if not tier.is_own:
        return name_action(tier.name, value, label_from)
    # A reviewer may add an event to one of mien's tiers without typing its label.
    return value if value.strip() else _own_name(tier)[1]


def _own_name(tier: Tier) -> tuple[int | None, str]:
    """The face and the label that the name of one of mien's tiers holds."""
    match = _OWN_NAME.fullmatch(tier.name) if tier.is_own else None
    return (int(match[1]), match[2]) if match else (None, tier.name)
