"""Decode frames before the tracker asks for them."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from itertools import chain, islice

from mien.media.frame import Frame
from mien.support.threads import has_the_cores

FRAMES_AHEAD, PIXELS_AHEAD = 48, 16_000_000


@contextmanager
def read_ahead(frames: Iterable[Frame]) -> Iterator[Iterator[Frame]]:
    """The same frames. If no other job needs the cores, a second thread decodes them until the block ends."""
    runs = _runs(iter(frames))
    with ThreadPoolExecutor(1) as decoder:
        yield chain.from_iterable(_one_ahead(runs, decoder) if has_the_cores() else runs)


def _runs(frames: Iterator[Frame]) -> Iterator[list[Frame]]:
    """Taking turns at each frame, decoder and network would spoil each other's processor cache."""
    for first in frames:
        yield [first, *islice(frames, min(FRAMES_AHEAD, PIXELS_AHEAD // (first.width * first.height)))]


def _one_ahead(runs: Iterator[list[Frame]], decoder: ThreadPoolExecutor) -> Iterator[list[Frame]]:
    context = copy_context()  # So that what the decoder has to say reaches the caller's listeners.

    def decode() -> list[Frame]:
        return context.run(lambda: next(runs, []))

    coming = decoder.submit(decode)
    while run := coming.result():
        coming = decoder.submit(decode)
        yield run
