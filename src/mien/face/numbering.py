"""Draw a picture with its faces numbered, so that the user can say which is meant."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from mien.errors import MienError
from mien.support import cache
from mien.support.files import atomic_write

if TYPE_CHECKING:
    from PIL.Image import Image

    from mien.media.frame import Frame

PICTURE_WIDTH = 960

Boxes = Mapping[int, Sequence[float]]
"""Each face's left, top, right and bottom, by its number."""


def offer_picture(read_frame: Callable[[], Frame], boxes: Boxes) -> str:
    """Write the picture into the cache, and return a sentence that says where it is, or why not."""
    if not cache.is_enabled():
        return "They count from the left. With the cache on, mien writes a picture of them numbered."
    try:
        image = _drawn(read_frame(), boxes)
        picture = cache.private_path(f"faces-{cache.fingerprint(np.asarray(image))[:12]}.png")
        with atomic_write(picture, private=True, kind=None) as temporary:
            image.save(temporary)
    except OSError, MienError:
        return "They count from the left."
    return f"They are numbered in {picture}"


def _drawn(frame: Frame, boxes: Boxes) -> Image:
    from PIL import ImageDraw
    from PIL.Image import fromarray

    scale = PICTURE_WIDTH / max(frame.width, frame.height)
    shape = round(frame.width * scale), round(frame.height * scale)
    image = fromarray(frame.warp(np.diag([1 / scale, 1 / scale, 1]), *shape))
    pen = ImageDraw.Draw(image)
    for number, box in boxes.items():
        left, top, right, bottom = (scale * float(edge) for edge in box)
        pen.rectangle((left, top, right, bottom), outline="yellow", width=3)
        pen.text(
            (left + 8, top + 2), str(number), "yellow", font_size=40, stroke_width=3, stroke_fill="black"
        )
    return image
