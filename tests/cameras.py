"""A stand-in for OpenCV's camera."""

import threading
import time

import cv2


class FakeCamera:
    """Gives BGR pictures at 30 a second, and then fails or ``hangs``. With None, it does not open."""

    def __init__(self, monkeypatch, pictures, hangs=False):
        self._pictures, self._hangs = None if pictures is None else iter(pictures), hangs
        self.number, self.released = None, threading.Event()
        monkeypatch.setattr(cv2, "VideoCapture", self._open)

    def _open(self, number):
        self.number = number
        return self

    def isOpened(self):
        return self._pictures is not None

    def read(self):
        picture = next(self._pictures, None)
        time.sleep(3 if picture is None and self._hangs else 1 / 30)
        return picture is not None, picture

    def release(self):
        self.released.set()
