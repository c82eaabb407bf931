"""Keep what was read of a clip's faces in the cache, with what there was to say about the clip."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np

from mien.support import cache
from mien.support.messages import note, taken_notes


def cached_faces(
    path: Path, key: object, read: Callable[[], Iterable[Iterable[np.ndarray]]], identity: str | None = None
) -> list[list[np.ndarray]]:
    """The arrays that ``read()`` gives for each face of a clip. A note on the clip is made on a hit too.

    ``key`` is everything that they depend on, other than the clip's content. ``identity`` is the clip's
    `cache.file_identity`, if that is at hand.
    """
    was_read = False

    def compute() -> dict[str, np.ndarray]:
        nonlocal was_read
        was_read = True
        with taken_notes() as notes:
            arrays = {
                f"{face}.{index}": array for face, own in enumerate(read()) for index, array in enumerate(own)
            }
        # The next reader may reach the same clip by another name.
        remarks = [(text.removeprefix(str(path)), level) for text, level in notes.items()]
        return arrays | {"notes": np.array(remarks, str)}

    arrays = cache.cached_arrays((key, identity or cache.file_identity(path)), compute)
    remarks = arrays.pop("notes").tolist()
    for text, level in [] if was_read else remarks:
        note(int(level), f"{path}{text}")
    faces = defaultdict(list)
    for name, array in arrays.items():
        faces[name.partition(".")[0]].append(array)
    return list(faces.values())
