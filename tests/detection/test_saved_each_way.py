"""One clip, saved as phones, webcams and editors save it, gives the clean clip's label and times."""

import shlex
import subprocess

import av
import numpy as np
import pytest
from actors import assert_events

from mien import synthetic

CONVERSIONS = {
    "anamorphic.mp4": "-vf scale=iw/2:ih,setsar=2",
    "interlaced.mp4": "-vf fps=50,interlace -flags +ildct",
    "variable.mp4": """-vf "select='lt(t,1)+not(mod(n,2))'" -fps_mode vfr""",
    "late.mkv": "-c copy -output_ts_offset 5",
    "10-bit.mp4": "-c:v libx265 -pix_fmt yuv420p10le -x265-params log-level=none",
    "av1.mp4": "-c:v libaom-av1 -cpu-used 8 -usage realtime",
    "live.webm": "-c:v vp8 -b:v 1M -live 1",
    "odd.webm": "-s 321x241 -c:v vp8 -b:v 1M",
    "small.mp4": "-vf pad=iw*6:ih*6 -preset ultrafast",
    "b-frames.avi": "-c:v h264",
    "é 顔.mp4": "",
}
TAGS = {
    "rotated": (lambda rgb: np.rot90(rgb, -1), {"degrees": 90}),
    "mirrored": (lambda rgb: rgb[:, ::-1], {"degrees": 0, "hflip": True}),
}
WINK = [("left-wink", 0.5, 1.6)]


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return synthetic.write_video(tmp_path_factory.mktemp("clean") / "clean.mp4", 2.2, WINK, seed=30)


def assert_like_the_clean_clip(model, clean, path):
    assert model.predict([clean, path])["label"].tolist() == ["left-wink"] * 2
    assert_events(expected := model.scan(clean), WINK)
    assert_events(model.scan(path), expected[["label", "start", "end"]].to_numpy().tolist(), within=1 / 15)


@pytest.mark.parametrize("name", CONVERSIONS)
def test_a_converted_clip(model, clean, ffmpeg, tmp_path, name):
    command = [ffmpeg, "-v", "error", "-i", clean, *shlex.split(CONVERSIONS[name]), tmp_path / name]
    done = subprocess.run(command, capture_output=True, text=True)
    if "Unknown encoder" in done.stderr:
        pytest.skip(f"this ffmpeg lacks an encoder for {name}")
    assert_like_the_clean_clip(model, clean, tmp_path / name)


@pytest.mark.parametrize("name", TAGS)
def test_a_tagged_clip(model, clean, tmp_path, name):
    store, tag = TAGS[name]
    pictures = [np.ascontiguousarray(store(rgb)) for _, rgb in synthetic.frames(2.2, WINK, seed=30)]
    with av.open(tmp_path / "tagged.mp4", "w") as container:
        stream = container.add_stream("h264", 25, height=pictures[0].shape[0], width=pictures[0].shape[1])
        stream.set_display_rotation(**tag)
        for picture in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())
    assert_like_the_clean_clip(model, clean, tmp_path / "tagged.mp4")
