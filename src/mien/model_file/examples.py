"""A model's marks and tracks in its file, in today's format and the one before."""

import math
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from mien.annotations.marks import Mark, parse_face
from mien.examples.excerpts import POINT_SECONDS, is_example
from mien.examples.pieces import PiecedTrack
from mien.examples.store import ExampleStore, TrackKey
from mien.face.track import PARTS, Track, all_parts, joined
from mien.model_file.archive import Archive, Pieces

MARK_FIELDS = "given", "face", "label", "person", "start", "end", "file_number", "action", "is_point"
TRACK_TYPES = {"times": "<f8", "seen": "?", "landmarks": "<f4", "pose": "<f4", "crops": "u1", "units": "<f4"}


def describe_store(store: ExampleStore) -> tuple[dict[str, Any], dict[str, list[Pieces]]]:
    """Its part of the header, and its members."""
    header = {
        "front_end": store.front_end,
        "marks": [[getattr(mark, name) for name in MARK_FIELDS] for mark in store.marks],
        "tracks": [
            [str(path), face, clip and [None if time == math.inf else time for time in clip]]
            for path, face, clip in store.tracks
        ],
    }
    return header, {
        f"tracks/{name}": [
            [getattr(piece, name).astype(kind, copy=False) for piece in track.pieces.values()]
            for track in store.tracks.values()
        ]
        for name, kind in TRACK_TYPES.items()
    }


def read_store(archive: Archive, empty: ExampleStore) -> ExampleStore:
    keys = [
        TrackKey(Path(path), _face(face), clip and (float(clip[0]), float(clip[1] or math.inf)))
        for path, face, clip in archive.header["tracks"]
    ]
    tracks = _tracks(archive.header, {name: archive.arrays(f"tracks/{name}") for name in TRACK_TYPES})
    marks = [_mark(*row) for row in archive.header["marks"]]
    return replace(empty, marks=marks, tracks=dict(zip(keys, map(PiecedTrack.of, tracks), strict=True)))


def read_format_1(archive: Archive, store: ExampleStore) -> ExampleStore:
    """Format 1 held excerpts: a track with its own marks, and copies of the others that reached into it."""
    excerpts = archive.header["excerpts"]
    arrays = {
        name: archive.arrays(f"excerpts/{name}", [excerpt["shapes"][name] for excerpt in excerpts])
        for name in excerpts[0]["shapes"]
    }
    arrays["seen"] = [all_parts(visible) for visible in arrays.pop("visible")]
    marks: list[Mark] = []
    pieces: dict[TrackKey, list[Track]] = defaultdict(list)
    for excerpt, track in zip(excerpts, _tracks(archive.header, arrays), strict=True):
        own, context = (
            [
                _mark(excerpt["source"], excerpt["face"], label, excerpt["person"], *times)
                for label, *times in rows
            ]
            for rows in (excerpt["spans"], excerpt["context"])
        )
        if own or context:
            key = store.key_of([*own, *context][0])
            while key.clip and key in pieces:  # A clip that was recorded over, and taught both times.
                key = key._replace(path=Path(f"{key.path} (again)"))
            marks += [replace(mark, path=key.path) for mark in own]
            marks += [mark for mark in context if not is_example(mark)]
            pieces[key].append(track)
    tracks = {key: PiecedTrack.of(joined(own)) for key, own in pieces.items()}
    return replace(store, marks=list(dict.fromkeys(marks)), tracks=tracks)


def _tracks(header: dict[str, Any], arrays: dict[str, list[np.ndarray]]) -> list[Track]:
    tracks = [
        Track(header["front_end"], *own) for own in zip(*(arrays[name] for name in TRACK_TYPES), strict=True)
    ]
    for track in tracks:
        for name, array in track.arrays().items():
            if array.dtype != TRACK_TYPES[name] or len(array) != len(track):
                raise ValueError(f"its {name} do not fit its frames")
        if track.seen.shape[1] != len(PARTS) or (track.crops.size > 0) == (track.front_end == "openface"):
            raise ValueError("its examples do not suit its front end")
    return tracks


def _mark(
    path: str,
    face: Any,
    label: Any,
    person: Any,
    start: Any,
    end: Any,
    file_number: int = 0,
    action: Any = None,
    is_point: Any = None,
) -> Mark:
    start, end = (None, None) if start is None or end is None else (float(start), float(end))
    person, action = (None if name is None else str(name) for name in (person, action))
    if is_point is None:  # An older file does not say, but gave every point event this length.
        is_point = math.isclose((end or 0) - (start or 0), POINT_SECONDS)
    facts = start, end, _face(face), None, int(file_number), action, bool(is_point)
    return Mark(Path(path), path, str(label), person, *facts)


def _face(face: Any) -> Any:
    return parse_face(str(face or ""))
