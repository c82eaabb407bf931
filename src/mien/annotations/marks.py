"""One row of a coding, whatever file it came from."""

import logging
import os
import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from mien.errors import MienError
from mien.face.track import FaceChoice
from mien.labels import CODED, MISSING, RESERVED

logger = logging.getLogger(__name__)

LabelFrom = Literal["tier", "value", "both"]
MAX_PROBLEMS_SHOWN = 200
# A mark that ends this long after its recording does is a slip, such as 425.3 for 42.53.
OVERRUN_SECONDS = 5.0
_MISSING_ACTION = re.compile(rf"\s*{re.escape(MISSING)}:\s*(\S.*)", re.IGNORECASE | re.DOTALL)
_SUBJECT = re.compile(
    r"(?:(.+) \()?face ([1-9][0-9]{0,3}|left|right)(?(1)\))", re.IGNORECASE | re.DOTALL | re.ASCII
)


@dataclass(frozen=True)
class Mark:
    """A clip, or a span of a recording, and what is known of it.

    Attributes
    ----------
    path : Path
        Absolute.
    given : str
        The path as the user wrote it.
    start, end : float or None
        Seconds. None is the recording's own start or end. A point event has ``start == end``.
    origin : str or None
        The file and line that the mark came from, for messages.
    file_number : int
        The position of its file or table among those given together. A later one corrects an earlier one.
    action : str or None
        On a ``(missing)`` mark, the one action that could not be seen, and on a ``(none)``, the one that was
        a false alarm. None is all of them.
    is_point : bool
        Whether it was a point event, and has its length only because teaching needs one.
    """

    path: Path
    given: str
    label: str | None = None
    person: str | None = None
    start: float | None = None
    end: float | None = None
    face: FaceChoice = None
    origin: str | None = None
    file_number: int = 0
    action: str | None = None
    is_point: bool = False


@dataclass(frozen=True)
class ParseContext:
    """What the user asked of a reader, and the list to which it adds what is wrong."""

    problems: list[str]
    tiers: tuple[str, ...] = ()
    label_from: LabelFrom | None = None
    media: str | None = None
    need_labels: bool = True


def raise_problems(problems: list[str]) -> None:
    """Raise one error that lists every problem, if there are any."""
    problems = list(dict.fromkeys(problems))
    if len(problems) == 1:
        raise MienError(problems[0])
    if problems:
        more = len(problems) - MAX_PROBLEMS_SHOWN
        lines = problems[:MAX_PROBLEMS_SHOWN] + ([f"and {more} more."] if more > 0 else [])
        raise MienError("\n  ".join([f"{len(problems)} things need correcting:", *lines]))


def overrun(mark: Mark, duration: float) -> str | None:
    """What is wrong, if a mark lies well past the end of its recording."""
    if (
        not duration
        or mark.label in (CODED, MISSING)
        or (mark.end or mark.start or 0) <= duration + OVERRUN_SECONDS
    ):
        return None
    return f"{mark.origin}: lies past the end of {mark.given}, which lasts {duration:.1f} s. Check its times."


def absolute(path: str | Path) -> Path:
    """An absolute path that keeps the names of links, unless a ``..`` has to be followed through one."""
    path = Path(path).absolute()
    return Path(os.path.realpath(path.parent), path.name) if ".." in path.parts else path


def exists(path: Path) -> bool:
    """Whether there is such a file or folder. False too for a name that the system refuses."""
    return os.path.exists(path)  # noqa: PTH110


def fold(text: str) -> str:
    """What two spellings of one name have in common."""
    return unicodedata.normalize("NFC", text.strip()).casefold()


def is_reserved(label: str | None) -> bool:
    return label is not None and (fold(label) in RESERVED or bool(_MISSING_ACTION.fullmatch(label)))


def is_missing(label: str | None) -> bool:
    return is_reserved(label) and fold(label or "").startswith(MISSING)


def with_action(mark: Mark) -> Mark:
    """Read a label such as ``(missing): smile`` as ``(missing)`` for that action alone."""
    match = _MISSING_ACTION.fullmatch(mark.label or "")
    return replace(mark, label=MISSING, action=match[1]) if match else mark


def parse_face(text: str) -> FaceChoice:
    """Read a number from 1, ``left`` or ``right``. Raises ValueError with the cause."""
    text = unicodedata.normalize("NFKC", text).strip().lower()
    if not text:
        return None
    if text in ("left", "right"):
        return "left" if text == "left" else "right"
    if match := re.fullmatch(r"0*([1-9][0-9]{0,3})([.,]0+)?", text):
        return int(match[1])
    raise ValueError(f"{text[:40]!r} is not a number from 1, left or right")


def parse_subject(name: str) -> tuple[str | None, FaceChoice]:
    """The person and the face in an ELAN participant or a BORIS subject: ``Ann``, ``face 2`` or both."""
    if match := _SUBJECT.fullmatch(name.strip()):
        return match[1], parse_face(match[2])
    return name if name.strip() else None, None


def subject_name(person: str | None, face: int) -> str:
    """What `parse_subject` reads as this person and face."""
    return f"{person} (face {face})" if person else f"face {face}"


def merge_spellings(marks: list[Mark]) -> list[Mark]:
    """Give labels, and people, that differ only in case or outer spaces their commonest spelling."""
    labels = _commonest([name for mark in marks for name in (mark.label, mark.action)], "action")
    people = _commonest([mark.person for mark in marks], "person")
    return [
        replace(
            mark, label=labels.get(mark.label), action=labels.get(mark.action), person=people.get(mark.person)
        )
        for mark in marks
    ]


def _commonest(names: list[str | None], kind: str) -> dict[str | None, str]:
    spellings = defaultdict(list)
    for name, _ in Counter(names).most_common():
        if name is not None:
            spellings[fold(name)].append(name)
    chosen: dict[str | None, str] = {}
    for key, typed in spellings.items():
        name = key if kind == "action" and key in RESERVED else unicodedata.normalize("NFC", typed[0].strip())
        chosen |= dict.fromkeys(typed, name)
        if len(typed) > 1 and key not in RESERVED:
            logger.warning("%s are read as one %s, %r.", " and ".join(map(repr, typed)), kind, name)
    return chosen
