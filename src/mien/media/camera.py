"""Frames as they happen: from a camera, or from a file at its real pace. None is stored."""

import contextvars
import math
import os
import threading
from collections import deque
from collections.abc import Generator
from contextlib import closing
from itertools import takewhile
from pathlib import Path
from time import perf_counter
from typing import cast

import cv2

from mien.errors import MienError
from mien.media import open_clip
from mien.media.clip import Clip
from mien.media.frame import ArrayFrame, Frame
from mien.support.arrays import Pixels
from mien.support.files import PathLike
from mien.support.messages import check_cancelled

# A camera that gives no picture for this long has failed. Some take seconds to wake.
SILENT_SECONDS = 8.0
POLL_SECONDS = 0.05
MOST_CAMERAS = 100  # OpenCV reads the hundreds of a camera's number as the number of a driver.

Frames = Generator[Frame]


def live_frames(source: int | PathLike, mirror: bool = False) -> Frames:
    """The newest frame, each time that one is asked for. Close it to let go of the source.

    A camera is given by its number or its device, such as /dev/video0, and is timed from its first frame.
    """
    if isinstance(source, str) and source.isdecimal():
        source = int(source)
    stop = threading.Event()
    if not isinstance(source, int) and not Path(source).is_char_device():
        yield from _newest(_paced(open_clip(os.fspath(source), mirror), stop), stop, math.inf)
        return
    # Opened here, since macOS can ask for permission only on the main thread.
    capture, problem = _open_camera(source), "gives no picture. Close any other program that is using it."
    with closing(_newest(_captured(capture, mirror), stop, SILENT_SECONDS)) as frames:
        for frame in frames:
            problem = "has stopped giving pictures. Check that it is still plugged in."
            yield frame
    raise MienError(f"Camera {source} {problem}")


def _open_camera(camera: int | PathLike) -> cv2.VideoCapture:
    if isinstance(camera, int) and not 0 <= camera < MOST_CAMERAS:
        raise MienError(f"There is no camera {camera}. Cameras are numbered from 0.")
    capture = cv2.VideoCapture(camera if isinstance(camera, int) else str(camera))
    if not capture.isOpened():
        raise MienError(
            f"Camera {camera} cannot be opened. Check that it is plugged in, that no other program is using "
            "it, and that the system lets this program use cameras. Or give another camera, or a file."
        )
    return capture


def _captured(capture: cv2.VideoCapture, mirror: bool) -> Frames:
    began = math.inf
    try:
        while (taken := capture.read())[0]:
            began = min(began, now := perf_counter())
            yield ArrayFrame(cast(Pixels, cv2.cvtColor(taken[1], cv2.COLOR_BGR2RGB)), now - began, mirror)
    finally:
        capture.release()


def _paced(clip: Clip, stop: threading.Event) -> Frames:
    began = None
    with clip:
        for frame in clip.frames():
            began = perf_counter() - frame.time if began is None else began
            stop.wait(began + frame.time - perf_counter())
            yield frame


def _newest(frames: Frames, stop: threading.Event, patience: float) -> Frames:
    """Read on another thread, so that frames never queue up. It ends if none comes for ``patience``."""
    newest: deque[Frame] = deque(maxlen=1)
    failures: list[BaseException] = []
    news = threading.Condition()

    def read() -> None:
        try:
            with closing(frames):
                for frame in takewhile(lambda _: not stop.is_set(), frames):
                    with news:
                        newest.append(frame)
                        news.notify()
        except BaseException as error:
            failures.append(error)
        finally:
            stop.set()

    thread = threading.Thread(target=contextvars.copy_context().run, args=[read], daemon=True)
    thread.start()
    try:
        deadline = perf_counter() + patience
        while (not stop.is_set() and perf_counter() < deadline) or newest:
            check_cancelled()
            with news:
                taken = newest.pop() if news.wait_for(lambda: newest, POLL_SECONDS) else None
            if taken:
                yield taken
                deadline = perf_counter() + patience
        if failures:
            raise failures[0]
    finally:
        stop.set()
        thread.join(1)  # A camera that hangs is left to the system.
