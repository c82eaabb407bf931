"""Stills, folders of numbered frames, and image files that hold many frames."""

import logging
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps
from pillow_heif import register_heif_opener

from mien.errors import ClipError
from mien.media.clip import MAX_PIXELS, Clip, Selection, check_size
from mien.media.files import numbered_frames
from mien.media.frame import ArrayFrame, BlankFrame, Frame
from mien.media.machine import is_system_error, require_memory
from mien.support.arrays import Floats, Pixels

register_heif_opener()

ASSUMED_FPS = 30.0
FORMATS = ("JPEG", "PNG", "BMP", "PPM", "TIFF", "WEBP", "AVIF", "GIF", "HEIF")
# The further pictures in these are previews, depth maps or other views of one moment.
STILL_FORMATS = {"MPO", "HEIF"}


class DamagedImageError(ClipError):
    """An image that no machine could read."""


def open_images(path: Path, mirror: bool, fps: float | None) -> Clip:
    """A folder of frames, a file of frames or a still, whichever the path is."""
    if path.is_dir():
        return FrameFolder(path, mirror, fps)
    with _opened(path) as image:
        pages = _pages(image, path)
    return FrameFile(path, pages, mirror, fps) if len(pages) > 1 else Still(path, mirror)


def read_image(path: Path) -> Pixels:
    """A still as upright 8-bit RGB or grey."""
    with _opened(path) as image:
        first = image.tell()
        if len(_pages(image, path)) > 1:
            raise ClipError(
                f"{path}: holds many frames, so it is a clip of its own. Name it, not its folder."
            )
        image.seek(first)
        return _upright(image)


class Still(Clip):
    """One picture at time zero, whatever span is asked for."""

    def __init__(self, path: Path, mirror: bool) -> None:
        super().__init__(path, 0.0)
        self._frame = ArrayFrame(read_image(path), 0.0, mirror)

    def sample_times(self) -> Floats:
        return np.zeros(1)

    def _read(self, selection: Selection) -> Iterator[Frame]:
        yield self._frame


class _Sequence(Clip):
    """Pictures that are each shown for some milliseconds, or evenly spaced if any does not say."""

    def __init__(self, path: Path, shown_for: list[float], mirror: bool, fps: float | None) -> None:
        self._mirror, self._fps, self._has_times = mirror, fps, all(shown_for)
        borders = np.arange(len(shown_for) + 1) / (fps or ASSUMED_FPS)
        times: list[float] = (np.cumsum([0, *shown_for]) / 1000 if self._has_times else borders).tolist()
        *self._times, duration = times
        super().__init__(path, duration)
        self.period = float(np.diff([*self._times, duration]).min())

    @abstractmethod
    def _picture(self, index: int) -> Pixels: ...

    def sample_times(self) -> Floats:
        return np.array(self._times)

    def _read(self, selection: Selection) -> Iterator[Frame]:
        if not self._has_times:
            rate = self._fps or ASSUMED_FPS
            reading = f"{self.path}: read as one clip of {len(self._times)} frames at {rate:g} a second."
            advice = "" if self._fps else " Frames carry no times: give the true rate with --fps."
            self._note(logging.WARNING if advice else logging.INFO, reading + advice)
        for index, time in enumerate(self._times):
            if selection.wants(time, self._times[index - 1] if index else None):
                try:
                    yield ArrayFrame(self._picture(index), time, self._mirror)
                except DamagedImageError as error:
                    self._note(logging.ERROR, f"{error} No face is seen in that frame.")
                    yield BlankFrame(time)


class FrameFolder(_Sequence):
    """Images in numeric order."""

    def __init__(self, path: Path, mirror: bool, fps: float | None) -> None:
        self._files = numbered_frames(path)
        if not self._files:
            raise ClipError(
                f"{path}: this folder is not one clip. That takes two or more images whose names differ "
                "only in a trailing number."
            )
        super().__init__(path, [0] * len(self._files), mirror, fps)

    def _picture(self, index: int) -> Pixels:
        return read_image(self._files[index])


class FrameFile(_Sequence):
    """A TIFF stack, or an animated WebP, PNG or AVIF."""

    def __init__(self, path: Path, pages: dict[int, float], mirror: bool, fps: float | None) -> None:
        super().__init__(path, list(pages.values()), mirror, fps)
        self._numbers = list(pages)
        self._image = Image.open(path, formats=FORMATS)

    def close(self) -> None:
        self._image.close()

    def _picture(self, index: int) -> Pixels:
        with _decoding(self.path, self._image):
            self._image.seek(self._numbers[index])
            return _upright(self._image)


def _pages(image: Image.Image, path: Path) -> dict[int, float]:
    """The milliseconds for which each frame is shown, or 0, by its number in the file. A still has none."""
    if image.format in STILL_FORMATS or not getattr(image, "is_animated", False):
        return {}
    pages: dict[int, float] = {}
    size = image.size
    # An animated PNG may begin with a picture that is only for programs that cannot play it.
    for number in count(bool(image.info.get("default_image"))):
        try:
            with _decoding(path, image):
                try:
                    image.seek(number)
                except EOFError:
                    break
                if image.format != "TIFF":  # Only decoding a frame tells its duration.
                    image.load()
        except DamagedImageError:
            pages[number] = next(reversed(pages.values()), 0)  # Reading it will fail again, and say so.
            break
        if image.size == size:  # A smaller page in a TIFF file is a preview.
            pages[number] = image.info.get("duration", 0)
    return pages


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    with _decoding(path):
        image = Image.open(path, formats=FORMATS)
    with image, _decoding(path, image):
        check_size(path, *image.size)
        yield image


@contextmanager
def _decoding(path: Path, image: Image.Image | None = None) -> Iterator[None]:
    """Name what is wrong with an image, and let a failure of the machine through."""
    try:
        yield
    except ClipError:
        raise
    except Image.DecompressionBombError as error:
        message = f"{path}: the picture is over the limit of {MAX_PIXELS // 10**6} megapixels. Scale it down."
        raise ClipError(message, "too-large") from error
    except Exception as error:  # Each format's decoder has errors of its own.
        if is_system_error(error):
            raise
        require_memory(error, min(image.width * image.height, MAX_PIXELS) if image else 0)
        raise DamagedImageError(f"{path}: this image is damaged, or in an unknown format.") from error


def _upright(image: Image.Image) -> Pixels:
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):
        # Pillow's own conversion clips 16-bit grey to white. Lab cameras fill only 10 or 12 of the bits.
        deep = np.asarray(image).clip(0)
        bits = max(int(deep.max()).bit_length(), 8)
        return np.asarray(deep >> (bits + bits % 2 - 8), np.uint8)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "gray"), image.convert("RGBA"))
    return np.asarray(image if image.mode in {"L", "RGB"} else image.convert("RGB"))
