"""Write a scan as one BORIS project, with an observation for each recording."""

import json
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from mien.annotations.boris.read import OWN_PROJECT, OWN_TABLE, Json
from mien.annotations.links import distinct_names, relative_link, video_of
from mien.annotations.marks import absolute, subject_name
from mien.annotations.results import OK, Recording, ScanResult, state_names
from mien.errors import MienError
from mien.labels import CODED, MISSING, NONE
from mien.media import open_clip
from mien.media.files import is_table
from mien.support.files import atomic_write

_FRAMES_TIMED = 30


def write_boris(path: Path, result: ScanResult) -> None:
    """Each action is a state, and each face a subject. The reserved labels are there for corrections.

    A file that could not be read gets no observation, which would say that nothing happened in it.
    """
    date = datetime.now().isoformat(timespec="seconds")
    codes = dict.fromkeys([*result.actions, *state_names(result.events), MISSING, NONE, CODED])
    read = [recording for recording in result.recordings if not recording.is_unread]
    subjects = sorted(
        {(face, subject_name(one.people.get(face), face)) for one in read for face in one.faces}
    )
    names = distinct_names([recording.path for recording in result.recordings])
    project = {
        "time_format": "hh:mm:ss",
        "project_date": date,
        "project_name": OWN_PROJECT,
        "project_description": "\n".join(
            f"Not read in full: {one.given} ({one.status})" for one in result.recordings if one.status != OK
        ),
        "project_format_version": "7.0",
        "subjects_conf": {
            str(index): {"key": "", "name": name, "description": ""}
            for index, (_, name) in enumerate(subjects)
        },
        "behaviors_conf": {str(index): _behaviour(code) for index, code in enumerate(codes)},
        "observations": {
            name: _observation(recording, events, absolute(path).parent) | {"date": date}
            for name, (recording, events) in zip(names, result.by_recording(), strict=True)
            if not recording.is_unread
        },
        "behavioral_categories": [],
        "behavioral_categories_config": {},
        "independent_variables": {},
        "coding_map": {},
        "behaviors_coding_map": [],
        "converters": {},
    }
    with atomic_write(path) as temporary:
        # BORIS reads in the system's encoding, so only ASCII is safe.
        temporary.write_text(json.dumps(project, indent=1, allow_nan=False), encoding="ascii")


def _behaviour(code: str) -> Json:
    blank = dict.fromkeys(("key", "description", "color", "category", "excluded", "coding map"), "")
    return {"type": "State event", "code": code, "modifiers": {}, **blank}


def _observation(recording: Recording, events: pd.DataFrame, folder: Path) -> Json:
    video = video_of(recording.path)
    link = relative_link(video, folder)
    table = {OWN_TABLE: relative_link(recording.path, folder)} if is_table(recording.path) else {}
    return {
        "type": "MEDIA",
        "description": "",
        "file": {str(player): [link] if player == 1 else [] for player in range(1, 9)},
        "media_info": {
            "length": {link: float(recording.duration)},
            "fps": {link: _frame_rate(video)},
            "hasVideo": {link: True},
            "hasAudio": {link: False},
            "offset": {"1": 0.0},
        },
        "time offset": 0.0,
        "observation time interval": [0, 0],
        "independent_variables": {},
        "visualize_spectrogram": False,
        "visualize_waveform": False,
        "media_creation_date_as_offset": False,
        "close_behaviors_between_videos": False,
        "scan_sampling_time": 0,
        "events": _rows(recording, events),
        **table,
    }


def _rows(recording: Recording, events: pd.DataFrame) -> list[list[Any]]:
    rows: list[list[Any]] = []
    for event in events.assign(label=state_names(events)).sort_values("start").to_dict("records"):
        face, confidence, status = int(event["face"]), event["confidence"], event.get("status")
        note = f"confidence {confidence:.3f}" if pd.notna(confidence) else status if pd.notna(status) else ""
        note = "confirmed" if event.get("confirmed") else note
        who = [subject_name(recording.people.get(face), face), event["label"], ""]
        rows += [[round(event["start"], 3), *who, note, "NA"], [round(event["end"], 3), *who, "", "NA"]]
    return sorted(rows, key=lambda row: row[0])


def _frame_rate(path: Path) -> float:
    """BORIS steps through frames at this rate. Zero where there is no video to time."""
    try:
        with open_clip(path) as clip:
            times = [frame.time for frame in islice(clip.frames(), _FRAMES_TIMED)]
    except MienError:
        return 0.0
    return round((len(times) - 1) / (times[-1] - times[0]), 2) if len(set(times)) > 1 else 0.0
