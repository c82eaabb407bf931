"""Video that is cut short, damaged or wildly stamped, and machines that fail to read it."""

import errno
import io
import logging
import subprocess
import sys
from fractions import Fraction
from unittest.mock import Mock

import av
import cv2
import numpy as np
import pytest

from mien import synthetic
from mien.errors import ClipError
from mien.face import recording
from mien.face.chunks import plan_chunks
from mien.face.read import clip_duration, read_tracks, stated_duration
from mien.media import container, open_clip
from mien.media.frame import BlankFrame
from mien.support.messages import taken_notes

TIMES = np.arange(100) / 25
NOISE = np.random.default_rng(0).integers(256, size=(48, 64, 3), dtype=np.uint8)
FAST_START = {"mp4": {"movflags": "faststart"}}


def write(path, codec="h264", times=TIMES, sound=0, restamp=None):
    """Frames of like size, with a key frame every ten. ``restamp`` may change each packet."""
    with av.open(str(path), "w", options=FAST_START.get(path.suffix[1:], {})) as file:
        video = file.add_stream(codec, 25, {"g": "10", "threads": "1"})
        encoder = video.codec_context
        encoder.height, encoder.width = NOISE.shape[:2]
        encoder.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        audio = file.add_stream("aac", 8000, layout="mono") if sound else None
        packets = []
        for index, time in enumerate(times):
            frame = av.VideoFrame.from_ndarray(np.roll(NOISE, index, axis=1) // (1 + index % 3), "rgb24")
            frame.pts, frame.time_base = round(time * 25), Fraction(1, 25)
            packets += video.encode(frame)
        for packet in packets + video.encode():
            if restamp:
                restamp(packet)
            file.mux(packet)
        if audio:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * sound), np.float32), "fltp", "mono")
            silence.sample_rate, silence.pts = 8000, 0
            file.mux(audio.encode(silence) + audio.encode())
    return path


def read(path, *span):
    """The times of the frames that are seen and of the blank ones, and the notes that are errors."""
    with taken_notes() as notes, open_clip(path) as clip:
        frames = [(frame.time, isinstance(frame, BlankFrame)) for frame in clip.frames(*span)]
    seen, blank = (np.array([time for time, kind in frames if kind == wanted]) for wanted in (False, True))
    return seen, blank, " ".join(text for text, level in notes.items() if level == logging.ERROR)


def wipe(path, start, end):
    content = bytearray(path.read_bytes())
    first, last = int(start * len(content)), int(end * len(content))
    content[first:last] = bytes(last - first)
    path.write_bytes(content)
    return path


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.flv"])
def test_a_file_cut_at_a_third_keeps_its_stated_end_and_is_an_error(tmp_path, name):
    path = write(tmp_path / name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 3])
    seen, _, errors = read(path)
    assert 0.5 < seen[-1] < 1.6
    assert "cut short" in errors
    assert clip_duration(path) == pytest.approx(seen[-1], abs=0.5)
    assert stated_duration(path) == pytest.approx(4, abs=0.1)


def hold_the_last(packet):
    packet.duration = 500 if packet.pts == 99 else 1


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.flv", "a.ts"])
@pytest.mark.parametrize(
    "way",
    [{"sound": 9}, {"restamp": hold_the_last}, {"times": np.r_[TIMES[:30], 3, 3.04, 7]}],
    ids=["longer sound", "held last frame", "variable rate"],
)
def test_a_whole_file_is_neither_cut_short_nor_damaged(tmp_path, name, way):
    path = write(tmp_path / name, **way)
    seen, blank, errors = read(path)
    assert (len(seen), len(blank), errors) == (len(way.get("times", TIMES)), 0, "")
    assert stated_duration(path) == clip_duration(path)


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp4", "h264"), ("a.mkv", "h264"), ("a.avi", "mjpeg"), ("a.ts", "h264"), ("a.ts", "hevc")],
)
def test_time_lost_to_damage_is_blank_whole_or_in_chunks_and_shifts_no_other(tmp_path, name, codec):
    seen, blank, errors = read(path := wipe(write(tmp_path / name, codec), 0.42, 0.61))
    assert "damaged" in errors
    assert "cut short" not in errors
    assert 1 < blank[0] < 2 < blank[-1] < 3.3
    assert not np.any((seen > blank[0]) & (seen < blank[-1]))
    assert np.diff(np.union1d(seen, blank)).max() < 0.2
    assert seen[-1] == pytest.approx(3.96)
    chunks = [read(path, *span) for span in [(0, 0.9), (0.9, 2.1), (2.1, 3.5), (3.5, None)]]
    assert [bool(errors) for _, _, errors in chunks] == [False, True, True, False]
    np.testing.assert_array_equal(np.concatenate([chunk[0] for chunk in chunks]), seen)


def test_no_face_is_seen_in_damaged_time_and_the_cache_repeats_the_error(tmp_path, ffmpeg, caplog):
    face, path = synthetic.write_video(tmp_path / "face.mp4", 3, []), tmp_path / "face.avi"
    subprocess.run([ffmpeg, "-v", "error", "-i", face, "-c:v", "mjpeg", "-q:v", "4", path], check=True)
    wipe(path, 0.33, 0.66)
    for _ in range(2):
        caplog.clear()
        (track,) = read_tracks(path, rate=5)
        assert track.times == pytest.approx(np.arange(15) / 5, abs=0.03)
        assert track.visible[[0, 3, 6, 8, 12, 14]].tolist() == [True, True, False, False, True, True]
        assert [record.levelno for record in caplog.records] == [logging.ERROR]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_jump_of_the_clock_is_blank_and_one_chunk(tmp_path, name):
    path = write(tmp_path / name, times=TIMES + 30_000 * (TIMES >= 2))
    seen, blank, errors = read(path, None, None, 5)
    assert (len(seen), errors) == (20, "")
    assert blank[0] == pytest.approx(2)
    assert len(blank) < 70
    chunks = plan_chunks(path)
    assert len(chunks) == 3
    assert chunks[-1].end == pytest.approx(30_004)
    np.testing.assert_array_equal(np.concatenate([read(path, *chunk, 5)[0] for chunk in chunks]), seen)


def test_the_time_before_a_late_picture_is_blank(tmp_path):
    seen, blank, errors = read(write(tmp_path / "a.mkv", times=TIMES + 20, sound=24))
    assert (blank[0], seen[0], errors) == (pytest.approx(0, abs=0.01), pytest.approx(20, abs=0.2), "")


def test_one_wild_timestamp_does_not_end_the_video(tmp_path):
    def restamp(packet):
        packet.pts += 10**6 * (packet.pts == 43)

    seen, blank, errors = read(write(tmp_path / "a.mkv", restamp=restamp), 0, 30)
    assert seen[-1] == pytest.approx(3.96)
    assert len(blank) < 12
    assert "damaged" in errors


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
@pytest.mark.parametrize("share", [0, 0.9])
def test_a_failing_disk_is_not_damage(tmp_path, monkeypatch, name, share):
    path = write(tmp_path / name, times=np.arange(400) / 25)

    class Failing(io.FileIO):
        def read(self, size):
            if self.tell() <= share * path.stat().st_size < self.tell() + size:
                raise OSError(errno.EIO, "Input/output error")
            return super().read(size)

    monkeypatch.setattr("mien.media.packets.WatchedFile", type("File", (container.WatchedFile, Failing), {}))
    with pytest.raises(ClipError, match="Input/output error"):
        read(path)


def test_opencvs_lack_of_memory_is_named_and_not_cached(tmp_path, monkeypatch):
    path = write(tmp_path / "a.mp4", times=TIMES[:2])
    with monkeypatch.context() as patch:
        patch.setattr(recording, "track_frames", Mock(side_effect=cv2.error("Failed to allocate")))
        patch.setattr("mien.media.machine.SPARE_BYTES", 2**60)
        with pytest.raises(ClipError, match="not enough memory") as caught:
            read_tracks(path)
    assert caught.value.status == "out-of-memory"
    assert len(read_tracks(path)[0]) == 2


UNDER_LIMITS = """
import os, resource, sys

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Another thread might ask for its buffer after the limit is set.
import mien.media.images, mien.media.video, numpy
from mien.media import open_clip

numpy.linalg.inv(numpy.eye(2))  # OpenBLAS ends the process if it cannot get its first buffer.
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
for megabytes in [*range(4, 100, 16), 2000]:
    resource.setrlimit(resource.RLIMIT_AS, (used + megabytes * 2**20, -1))
    try:
        with open_clip(sys.argv[1], fps=25) as clip:
            print({type(frame).__name__ for frame in list(clip.frames())})
    except ValueError as error:
        print(error.status)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "%d.webp"])
def test_4k_under_any_limit_on_memory_is_read_or_names_memory(tmp_path, ffmpeg, name):
    codec = {
        "a.mp4": "-preset ultrafast",
        "a.mkv": "-c:v mjpeg",
        "%d.webp": "-c:v libwebp -compression_level 0",
    }
    arguments = f"-v error -f lavfi -i color=s=3840x2160 -frames:v 3 {codec.get(name, '')}"
    subprocess.run([ffmpeg, *arguments.split(), tmp_path / name], check=True)
    path = tmp_path if "%" in name else tmp_path / name
    done = subprocess.run([sys.executable, "-c", UNDER_LIMITS, path], capture_output=True, text=True)
    outcomes = done.stdout.splitlines()
    assert (done.stderr, outcomes[0]) == ("", "out-of-memory")
    assert set(outcomes) - {"out-of-memory"} in ({"{'DecodedFrame'}"}, {"{'ArrayFrame'}"})
