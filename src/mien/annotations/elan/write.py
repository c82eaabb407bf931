"""Write one recording's events as an ELAN file, or as more tiers in a copy of the user's own."""

import heapq
import itertools
import logging
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import pandas as pd

from mien.annotations.elan.document import (
    OWN_TABLE,
    OWN_TYPE,
    linked_recordings,
    load,
    milliseconds,
    stated_urls,
)
from mien.annotations.links import find_linked, link_name, relative_link, unused_name, video_of
from mien.annotations.marks import absolute, exists, fold, subject_name
from mien.annotations.results import Recording, state_names
from mien.media.files import is_table
from mien.support.files import atomic_write

logger = logging.getLogger(__name__)

_SCHEMA = {
    "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd"
}
_MIME_TYPES = {".mp4": "video/mp4", ".mov": "video/quicktime", ".mpg": "video/mpeg", ".mpeg": "video/mpeg"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

# Starts and ends in milliseconds, by face, label and the first word of their tier's name.
_Spans = dict[tuple[int, str, str], list[tuple[int, int]]]


def write_elan(
    path: Path,
    recording: Recording,
    events: pd.DataFrame,
    actions: list[str],
    add_to: Path | None,
    origin: int,
) -> None:
    """Write a tier for each face and action, and one for each kind of a face's ``(missing)`` time.

    Events that the column ``confirmed`` gives to a person have tiers of their own.
    The recording's clock is ``origin`` milliseconds ahead of the annotations'.
    """
    folder = absolute(path).parent
    if add_to is None:
        root = _new_document(recording.path, folder)
    else:
        root = load(add_to)
        _relink(root, absolute(add_to).parent, folder)
        if not linked_recordings(add_to, root):
            _link_scanned(root, recording.path, folder)
        elif is_table(recording.path) and not _has_link(root, recording.path):
            _link(root, recording.path, folder)
    spans: _Spans = {(face, action, "mien"): [] for face in recording.faces for action in actions}
    for event in events.assign(label=state_names(events)).sort_values("start").to_dict("records"):
        start, end = (round(event[name] * 1000) - origin for name in ("start", "end"))
        if end <= 0 < origin:
            logger.warning("%s: an event at %.3f s is before its time line starts.", path, event["start"])
            continue
        tier = int(event["face"]), event["label"], "confirmed" if event.get("confirmed") else "mien"
        spans.setdefault(tier, []).append((max(start, 0), max(end, start + 1)))
    _add_tiers(path, root, spans, recording.people)
    ElementTree.indent(root, "    ")
    with atomic_write(path) as temporary:
        ElementTree.ElementTree(root).write(temporary, encoding="UTF-8", xml_declaration=True)


def _new_document(recording: Path, folder: Path) -> Element:
    date = datetime.now().astimezone().isoformat(timespec="seconds")
    root = Element("ANNOTATION_DOCUMENT", _SCHEMA, AUTHOR="mien", DATE=date, FORMAT="3.0", VERSION="3.0")
    SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    SubElement(root, "TIME_ORDER")
    _link_scanned(root, recording, folder)
    return root


def _link_scanned(root: Element, recording: Path, folder: Path) -> None:
    """Link the recording and, for a table, the video that a reviewer will want to see."""
    _link(root, recording, folder)
    if is_table(recording):
        _link(root, video_of(recording), folder)
        SubElement(root.findall("HEADER")[0], "PROPERTY", NAME=OWN_TABLE).text = _text(recording.name)


def _link(root: Element, recording: Path, folder: Path) -> None:
    # ELAN cannot play a table or a folder, so those are linked as secondary files.
    if is_table(recording) or recording.is_dir():
        tag, url, kind = (
            "LINKED_FILE_DESCRIPTOR",
            "LINK_URL",
            "text/plain" if is_table(recording) else "unknown",
        )
    else:
        tag, url, kind = "MEDIA_DESCRIPTOR", "MEDIA_URL", _MIME_TYPES.get(recording.suffix.lower(), "video/*")
    whole = recording.as_posix()
    urls = {url: _url(f"file:{whole}" if whole.startswith("//") else f"file:///{whole.lstrip('/')}")}
    urls[f"RELATIVE_{url}"] = _relative_url(recording, folder)
    header = root.findall("HEADER")[0]
    header.insert(len(header.findall("MEDIA_DESCRIPTOR")), Element(tag, urls, MIME_TYPE=kind))


def _has_link(root: Element, table: Path) -> bool:
    files = root.iterfind("HEADER/LINKED_FILE_DESCRIPTOR")
    return _url(table.name) in (link_name(url) for file in files for url in stated_urls(file, "LINK_URL"))


def _relink(root: Element, old_folder: Path, folder: Path) -> None:
    """Keep the relative links true in a copy that lies in another folder."""
    if old_folder.resolve() == folder.resolve():
        return
    for descriptor, url in itertools.product(root.iterfind("HEADER/*"), ("MEDIA_URL", "LINK_URL")):
        links = stated_urls(descriptor, url)
        if links and exists(target := find_linked(old_folder, links)):
            descriptor.set(f"RELATIVE_{url}", _relative_url(target, folder))


def _relative_url(target: Path, folder: Path) -> str:
    link = relative_link(target, folder)
    return _url(link if link.startswith("../") or Path(link).is_absolute() else f"./{link}")


def _url(path: str) -> str:
    """ELAN leaves spaces and accents as they are, so only what would break a URL is escaped."""
    return re.sub(r"[%#\[\]\x00-\x1f]", lambda match: quote(match[0]), _text(path))


def _text(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)


def _add_tiers(path: Path, root: Element, spans: _Spans, people: Mapping[int, str]) -> None:
    annotation_ids, slot_ids = _fresh_ids(root, "ANNOTATION_ID", "a"), _fresh_ids(root, "TIME_SLOT_ID", "ts")
    names = {fold(tier.get("TIER_ID", "")) for tier in root.iterfind("TIER")}
    tiers, slots = [], []
    for face, label, source in sorted(spans, key=lambda key: key[0]):
        name = unused_name(_text(f"{source} face {face}: {label}"), names)
        participant = _text(people.get(face) or subject_name(None, face))
        tier = Element("TIER", TIER_ID=name, LINGUISTIC_TYPE_REF=OWN_TYPE, PARTICIPANT=participant)
        if source == "mien":  # Who confirmed the others is not known.
            tier.set("ANNOTATOR", "mien")
        for span in spans[face, label, source]:
            annotation = SubElement(
                SubElement(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION", ANNOTATION_ID=next(annotation_ids)
            )
            for reference, time in zip(("TIME_SLOT_REF1", "TIME_SLOT_REF2"), span, strict=True):
                annotation.set(reference, slot := next(slot_ids))
                slots.append((time, Element("TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=str(time))))
            SubElement(annotation, "ANNOTATION_VALUE").text = _text(label)
        tiers.append(tier)
    if root.find(f"LINGUISTIC_TYPE[@LINGUISTIC_TYPE_ID='{OWN_TYPE}']") is None:
        tiers.append(
            Element(
                "LINGUISTIC_TYPE",
                LINGUISTIC_TYPE_ID=OWN_TYPE,
                TIME_ALIGNABLE="true",
                GRAPHIC_REFERENCES="false",
            )
        )
    after = 1 + max(index for index, child in enumerate(root) if child.tag in ("TIME_ORDER", "TIER"))
    root[after:after] = tiers
    _merge_slots(path, root.findall("TIME_ORDER")[0], slots)
    # ELAN numbers the next annotation from this property.
    header = root.findall("HEADER")[0]
    counters = header.findall("PROPERTY[@NAME='lastUsedAnnotationId']")
    counter = counters[0] if counters else SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId")
    counter.text = str(int(next(annotation_ids)[1:]) - 1)


def _fresh_ids(root: Element, attribute: str, prefix: str) -> Iterator[str]:
    used = (re.search(r"[0-9]{1,15}$", element.get(attribute, "")) for element in root.iter())
    first = 1 + max((int(number[0]) for number in used if number), default=0)
    return (f"{prefix}{number}" for number in itertools.count(first))


def _merge_slots(path: Path, order: Element, added: list[tuple[int, Element]]) -> None:
    """Put new slots in order of time, and keep the order of the old, which places those with no time."""
    times = itertools.accumulate((milliseconds(path, slot.get("TIME_VALUE") or "0") for slot in order), max)
    old = list(zip(times, order, strict=True))
    added.sort(key=lambda pair: pair[0])
    order[:] = [slot for _, slot in heapq.merge(old, added, key=lambda pair: pair[0])]
