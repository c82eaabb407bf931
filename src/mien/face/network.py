"""A LiteRT network that takes one square RGB picture."""

import os
import re
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import cv2

from mien.face.weights import DETECTOR, MESH, read_weights
from mien.support.arrays import Floats, Pixels
from mien.support.messages import check_cancelled

INPUT_SIDE = 192
# Each network's input runs from this value to 1.
BLACK = {DETECTOR: -1.0, MESH: 0.0}

_of_this_thread = threading.local()


class Network:
    """Runs on one thread: the cores are better spent on several files or chunks at once."""

    def __init__(self, name: str) -> None:
        content = read_weights(name)
        from ai_edge_litert.interpreter import Interpreter

        with _announcement_hidden():
            self._interpreter = Interpreter(model_content=content, num_threads=1)
            self._interpreter.allocate_tensors()
        self._input = self._interpreter.tensor(self._interpreter.get_input_details()[0]["index"])
        self._outputs = [
            self._interpreter.tensor(one["index"]) for one in self._interpreter.get_output_details()
        ]
        self._black = BLACK[name]

    def __call__(self, picture: Pixels) -> list[Floats]:
        check_cancelled()
        scale = (1 - self._black) / 255
        cv2.addWeighted(picture, scale, picture, 0, self._black, self._input()[0], cv2.CV_32F)
        self._interpreter.invoke()
        return [output().copy() for output in self._outputs]


def network(name: str) -> Network:
    """This thread's copy of a network."""
    loaded: dict[str, Network] = vars(_of_this_thread)
    if name not in loaded:
        loaded[name] = Network(name)
    return loaded[name]


def load_networks() -> None:
    """Fetch and load the networks now, so that no frame waits for them."""
    for name in BLACK:
        network(name)


@contextmanager
def _announcement_hidden() -> Iterator[None]:
    """LiteRT announces its delegate on standard error, once in a process, and has no setting to stop it.

    Only the main thread may divert standard error, so a server's jobs never do. Other output is passed on.
    """
    if threading.current_thread() is not threading.main_thread() or not sys.__stderr__:
        yield
        return
    with tempfile.TemporaryFile() as held, os.fdopen(os.dup(2), "wb") as original:
        os.dup2(held.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(original.fileno(), 2)
            held.seek(0)
            original.write(re.sub(rb"INFO: Created .* delegate .*\n", b"", held.read()))
