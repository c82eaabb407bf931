"""The units, signs and sides of `measure`."""

from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pytest
from codings import openface_table
from PIL import Image
from scenes import head, stage

import mien
from mien import synthetic
from mien.signals.named import SIGNALS

EVENTS = [("left-wink", 0.5, 1.2), ("smile", 1.5, 2.2), ("brow-raise", 2.5, 3.2)]
DISTANCES = slice("eye_open_left", "mouth_shift")


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return synthetic.write_video(tmp_path_factory.mktemp("measure") / "a.mp4", 3.4, EVENTS, fps=10)


def change(table, time):
    signals = table.set_index("time").loc[:, "eye_open_left":"roll"]
    return signals.loc[time] - signals.loc[0.2]


def stills(folder, *pictures):
    for name, picture in zip("abcdef", pictures, strict=False):
        Image.fromarray(picture).save(folder / f"{name}.png")
    return mien.measure(sorted(folder.glob("*.png")))


def test_each_action_moves_its_own_signal_and_a_mirror_swaps_the_sides(video):
    table, mirrored = mien.measure(video), mien.measure(video, mirror=True)
    assert list(table)[:6] == ["path", "face", "time", "visible", "eye_open_left", "eye_open_right"]
    assert (len(table), len(mien.measure(video, 5))) == (34, 17)
    for own, closed, other in ((table, "left", "right"), (mirrored, "right", "left")):
        wink = change(own, 0.8) / own["eye_open_left"][2]
        assert wink[f"eye_open_{closed}"] < -0.5 < wink[f"eye_open_{other}"]
    assert (change(table, 1.8)[["mouth_width", "lip_corner_left", "lip_corner_right"]] > 0.01).all()
    assert (change(table, 2.8).filter(like="brow_inner") > 0.01).all()


def test_distances_ignore_size_and_tilt_and_roll_is_in_degrees(tmp_path):
    turned = [
        cv2.warpAffine(head(320), cv2.getRotationMatrix2D((160, 160), -by, 1), (320, 320)) for by in (20, 60)
    ]
    table = stills(tmp_path, head(320), cv2.resize(head(320), (960, 960)), *turned)
    assert table["time"].tolist() == [0] * 4
    assert np.ptp(table.loc[:, DISTANCES].to_numpy(), axis=0).max() < 0.05
    np.testing.assert_allclose(table["roll"] - table["roll"][0], [0, 0, 20, 60], atol=4)


def test_each_face_has_rows_and_an_unseen_one_has_empty_cells(tmp_path):
    table = stills(tmp_path, stage((head(), 20, 40), (head(), 400, 40)), stage())
    assert table[["face", "visible"]].to_numpy().tolist() == [[1, True], [2, True], [1, False]]
    assert table.loc[:, "eye_open_left":].isna().sum(axis=1).tolist() == [0, 0, table.shape[1] - 4]


def test_a_table_gives_what_its_columns_show_beside_video(video, tmp_path):
    openface_table().filter(regex="^(frame|timestamp|pose)").to_csv(tmp_path / "t.csv", index=False)
    table = mien.measure(pd.DataFrame({"path": [tmp_path / "t.csv", video], "person": ["ann", None]}))
    np.testing.assert_allclose(
        table.loc[0, "pitch":"roll"].astype(float), np.degrees([0.1, 0.2, 0.3]), atol=1e-3
    )
    assert table.loc[:5, DISTANCES].isna().all(axis=None)
    assert table.loc[6:, DISTANCES].notna().all(axis=None)
    assert table["person"].count() == 6


def test_the_manual_describes_every_signal():
    page = (Path(__file__).parents[2] / "docs" / "measuring.md").read_text("utf-8")
    assert [signal.name for signal in SIGNALS if f"| `{signal.name}" not in page] == []
