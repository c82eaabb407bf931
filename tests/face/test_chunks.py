"""Where a recording is cut."""

import av
import numpy as np
import pytest

from mien.face.chunks import plan_chunks
from mien.media import open_clip
from mien.media.video import Video

FPS, SECONDS = 10, 120


def written(path, key_seconds):
    with av.open(path, "w") as container:
        stream = container.add_stream("h264", FPS, {"g": str(key_seconds * FPS), "sc_threshold": "0"})
        stream.cctx.width = stream.cctx.height = 32
        for index in range(SECONDS * FPS):
            picture = np.full((32, 32), index % 200, np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "gray")))
        container.mux(stream.encode())
    return path


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
def test_a_chunk_is_read_without_decoding_much_before_it(suffix, tmp_path, monkeypatch):
    path, packets, decoded = written(tmp_path / f"long{suffix}", 10), [], Video._decoded
    monkeypatch.setattr(Video, "_decoded", lambda *given: packets.append(1) or decoded(*given))
    for chunk in plan_chunks(path):
        with open_clip(path) as clip:
            list(clip.frames(*chunk.read_span, rate=5))
    assert len(packets) < 1.1 * SECONDS * FPS


@pytest.mark.parametrize("key_seconds", [1, 13, 47, 200])
def test_chunks_stay_about_equal_wherever_the_key_frames_are(key_seconds, tmp_path):
    starts, ends = np.array(plan_chunks(written(tmp_path / "long.mp4", key_seconds))).T
    assert [*starts, SECONDS] == [0, *ends]
    np.testing.assert_allclose(ends - starts, 30, atol=10)
