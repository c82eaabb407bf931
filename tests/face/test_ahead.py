"""Frames are decoded on a second thread only while no other job needs the cores."""

import logging
import threading
import time

import numpy as np
import pytest

from mien.errors import ClipError
from mien.face.ahead import FRAMES_AHEAD, read_ahead
from mien.media.frame import ArrayFrame
from mien.support.messages import note, taken_notes
from mien.support.threads import one_thread


def decoded(count, threads, pause=0.0):
    for index in range(count):
        time.sleep(pause)
        threads.append(threading.current_thread())
        yield ArrayFrame(np.zeros((2, 2), np.uint8), index)


def test_frames_keep_their_order_and_use_a_second_thread_only_if_the_cores_are_free():
    alone, among_jobs = [], []
    with read_ahead(decoded(150, alone)) as frames:
        assert [frame.time for frame in frames] == list(range(150))
    with one_thread(), read_ahead(decoded(150, among_jobs)) as frames:
        assert [frame.time for frame in frames] == list(range(150))
    assert threading.current_thread() not in alone
    assert set(among_jobs) == {threading.current_thread()}


def test_what_the_decoder_notes_or_raises_reaches_the_caller():
    def damaged():
        yield from decoded(100, [])
        note(logging.ERROR, "a.mp4: is damaged")
        raise ClipError("a.mp4: is gone")

    with taken_notes() as notes, pytest.raises(ClipError, match="is gone"), read_ahead(damaged()) as frames:
        list(frames)
    assert notes == {"a.mp4: is damaged": logging.ERROR}


def test_decoding_has_stopped_when_the_block_ends_early_so_the_file_can_be_closed():
    threads = []
    with read_ahead(decoded(1000, threads, pause=0.001)) as frames:
        next(frames)
    assert not threads[0].is_alive()
    assert len(threads) <= 2 * (FRAMES_AHEAD + 1)
