import base64
import json
import shlex
import subprocess
from itertools import pairwise

import av
import numpy as np
import pytest
from codings import openface_table
from numbered import number_of, picture_of, write_numbered
from PIL import Image

from mien.errors import MienError
from mien.media import open_clip
from mien.media.video import Video

CONVERSIONS = {
    "divx.avi": "-c:v mpeg4 -bf 2 -q:v 2",
    "dvd.mpg": "-c:v mpeg2video -bf 2 -q:v 2",
    "camcorder.mts": "-c:v libx264 -flags +ildct -f mpegts",
    "hevc.mp4": "-c:v libx265 -x265-params log-level=none",
    "late.mp4": "-c copy -output_ts_offset 5",
    "turned.mp4": "-c copy -metadata:s:v rotate=180",
    "squeezed.mp4": "-vf scale=32:64,setsar=2",
    "ntsc.mov": "-vf setpts=N*1001/30000/TB -r 30000/1001",
    "variable.mkv": "-vf \"select='lt(n,8)+gt(n,60)*mod(n,3)'\" -fps_mode vfr",
}


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return write_numbered(tmp_path_factory.mktemp("numbered") / "in.mp4")


def decoded(piece):
    """Each frame's time and picture."""
    decoder = av.CodecContext.create("vp8", "r")
    return [
        (frame["time"], picture.to_ndarray(format="rgb24"))
        for frame in json.loads(piece)["frames"]
        for picture in decoder.decode(av.Packet(base64.b64decode(frame["data"])))
    ]


def assert_plays_as_read(playback, path, **options):
    before = path.stat()
    with open_clip(path, **options) as clip:
        read = [
            (frame.time, number_of(frame.rgb()), (frame.height, frame.width, 3)) for frame in clip.frames()
        ]
    assert len({number for _, number, _ in read}) > 10
    for second in (2, 0, 1, 3):
        piece = playback.piece(path, second, **options)
        earlier = [frame for frame in read if frame[0] <= second][-1:]
        during = [frame for frame in read if second < frame[0] < second + 1]
        assert [(time, number_of(rgb), rgb.shape) for time, rgb in decoded(piece)] == earlier + during
        assert json.loads(piece)["next"] == next((time for time, *_ in read if time >= second + 1), None)
    assert path.stat().st_ctime_ns == before.st_ctime_ns


@pytest.mark.parametrize("name", CONVERSIONS)
def test_every_kind_of_video_gives_the_frames_that_mien_reads(playback, ffmpeg, video, name):
    path = video.with_name(name)
    subprocess.run([ffmpeg, "-v", "error", "-i", video, *shlex.split(CONVERSIONS[name]), path], check=True)
    assert_plays_as_read(playback, path)


def test_so_do_folders_stacks_and_mirrored_video(playback, video, tmp_path):
    (tmp_path / "frames").mkdir()
    pictures = [Image.fromarray(picture_of(number)) for number in range(30)]
    pictures[0].save(tmp_path / "stack.tif", save_all=True, append_images=pictures[1:])
    for number in range(30):
        Image.fromarray(picture_of(number)).save(tmp_path / "frames" / f"{number}.png")
    assert_plays_as_read(playback, tmp_path / "frames", fps=12.5)
    assert_plays_as_read(playback, tmp_path / "stack.tif", fps=10)
    assert_plays_as_read(playback, video, mirror=True)


def test_frames_may_change_size_or_be_damaged(playback, tmp_path):
    for number, side in enumerate([64, 64, 2000]):
        Image.fromarray(picture_of(number, side)).save(tmp_path / f"{number}.png")
    (tmp_path / "1.png").write_bytes(b"not a picture")
    first, damaged, large = json.loads(playback.piece(tmp_path, 0))["frames"]
    assert damaged == {"time": pytest.approx(1 / 30)}
    pictures = [rgb for _, rgb in decoded(json.dumps({"frames": [first, large]}))]
    assert [(number_of(rgb), len(rgb)) for rgb in pictures] == [(0, 64), (2, 960)]
    assert large["region"] == [0, 0, 2000, 2000]


def test_a_close_up_is_cut_from_the_picture_and_black_beyond_it(playback, tmp_path):
    Image.fromarray(picture_of(0b10100000)).save(tmp_path / "still.png")
    ((time, rgb),) = decoded(playback.piece(tmp_path / "still.png", 0, (32, 0, 96, 64)))
    assert (time, number_of(rgb)) == (0, 0b1010)


def test_playing_on_needs_no_seek_and_playing_again_no_decoding(playback, tmp_path, monkeypatch):
    path, starts, read = write_numbered(tmp_path / "v.mp4", 125), [], Video.frames
    monkeypatch.setattr(Video, "frames", lambda clip, start: starts.append(start) or read(clip, start))
    pieces = [playback.piece(path, second) for second in (1, 2, 3, 4)]
    assert playback.piece(path, 1) == pieces[0]
    assert starts == [0.9]
    write_numbered(path, 30)
    assert len(decoded(playback.piece(path, 1))) == 5


def test_a_table_gives_its_landmarks_or_the_video_beside_it(playback, tmp_path):
    openface_table(60).to_csv(table := tmp_path / "t.csv", index=False)
    pieces = [json.loads(playback.piece(table, second)) for second in range(3)]
    frames = [frame for piece in pieces for frame in piece["frames"]]
    assert [frame["time"] for frame in frames] == pytest.approx(np.arange(60) / 25)
    assert all(piece["next"] == later["frames"][0]["time"] for piece, later in pairwise(pieces))
    ((first, *_, last),), (left, top, right, bottom) = frames[30]["points"], frames[30]["region"]
    assert left < first[0] == 100.5 < last[0] < right
    assert top < first[1] < last[1] < bottom
    write_numbered(tmp_path / "t.avi", codec="mpeg4")
    assert number_of(decoded(playback.piece(table, 1))[0][1]) == 25


@pytest.mark.parametrize(("second", "box"), [(-1, None), (0, (5, 5, 5, 9)), (0, (0, 0, np.nan, 9))])
def test_a_time_or_box_that_cannot_be_is_refused(playback, video, second, box):
    with pytest.raises(MienError):
        playback.piece(video, second, box)
