"""Pick the face that the user means, and never guess between equals."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mien.errors import ClipError
from mien.face.numbering import offer_picture
from mien.face.sightings import Sighting, sighting
from mien.face.track import FaceChoice, Track
from mien.media import open_clip
from mien.media.files import is_table

if TYPE_CHECKING:
    from mien.media.frame import Frame

DOMINANT_SIZE = 1.5
LASTING_SHARE = 0.25
# A filmed poster's features move by about 0.003 of its size. So do those of a person who sits very still.
LEAST_MOTION = 0.005


def choose_face(
    tracks: Sequence[Track],
    choice: FaceChoice,
    path: str | Path,
    mirror: bool = False,
    fps: float | None = None,
) -> Track:
    """The track of one face among those that `read_tracks` gave, with the same ``mirror`` and ``fps``.

    ``choice`` is a number from 1, a side of the picture, or None for a face that is clearly the subject.
    Raises ClipError with status ``no-face``, or ``several-faces`` if a choice is needed.
    """
    check_frames(tracks, path)
    faces = {number: seen for number, seen in enumerate(map(sighting, tracks), 1) if len(seen.times)}
    return tracks[choose_number(faces, choice, path, lambda: _offer_picture(faces, path, mirror, fps)) - 1]


def check_frames(tracks: Sequence[Track], path: str | Path) -> None:
    """Refuse a span that has no frames, or no face in them."""
    if not len(tracks[0]):
        raise ClipError(f"{path}: has no frames in the span asked for. Check its start and end.", "no-frames")
    if not any(track.seen.any() for track in tracks):
        raise ClipError(
            f"{path}: no face is visible. It must face the camera, uncovered, and be 25 pixels wide or more.",
            "no-face",
        )


def choose_number(
    faces: Mapping[int, Sighting],
    choice: FaceChoice,
    path: str | Path,
    advice: Callable[[], str] = lambda: " A scan gives their numbers.",
) -> int:
    """The number of the face that is meant, as in `choose_face`. ``advice`` ends the message of a doubt."""
    if isinstance(choice, int | np.integer):
        if choice not in faces:
            raise ClipError(
                f"{path}: there is no face {choice}; it has {len(faces)}. Correct the face.", "no-face"
            )
        return int(choice)
    longest = max(len(seen.times) for seen in faces.values())
    lasting = [number for number, seen in faces.items() if len(seen.times) >= LASTING_SHARE * longest]
    across, _, sizes = np.array([np.median(faces[number].places, axis=0) for number in lasting]).T
    if choice is not None:
        return lasting[int(np.argsort(across, kind="stable")[0 if choice == "left" else -1])]
    largest = lasting[int(sizes.argmax())]
    if np.sum(DOMINANT_SIZE * sizes > sizes.max()) > 1:
        doubt = f"{len(lasting)} faces of like size"
    elif len(faces) > 1 and faces[largest].motion < LEAST_MOTION:
        doubt = f"{len(faces)} faces, and the main one is as still as a picture"
    else:
        return largest
    raise ClipError(
        f"{path}: has {doubt}. Choose one with --face or a face column: a number, left or right.{advice()}",
        "several-faces",
    )


def _offer_picture(faces: Mapping[int, Sighting], path: str | Path, mirror: bool, fps: float | None) -> str:
    if is_table(path):
        return ""
    times, counts = np.unique(np.concatenate([seen.times for seen in faces.values()]), return_counts=True)
    time = float(times[counts.argmax()])

    def fullest_frame() -> Frame:
        with open_clip(path, mirror, fps) as clip:
            return next(clip.frames(time))

    boxes = {
        number: (x - size / 2, y - size / 2, x + size / 2, y + size / 2)
        for number, seen in faces.items()
        for x, y, size in seen.places[seen.times == time]
    }
    return " " + offer_picture(fullest_frame, boxes)
