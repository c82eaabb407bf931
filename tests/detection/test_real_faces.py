"""Scans of real faces: the London stills, swayed, which switch between neutral and smiling."""

import cv2
import numpy as np
import pandas as pd
import pytest
from actors import assert_events

import mien
from mien import synthetic

RATE, SIDE = 5, 160


@pytest.fixture(scope="module")
def film(shared_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("london")
    stills = {
        (path.stem[:3], "smiling" in path.stem): cv2.resize(
            cv2.imread(path), (SIDE, SIDE), interpolation=cv2.INTER_AREA
        )
        for path in sorted((shared_data / "london").glob("*.jpg"))[:20]
    }

    def seat(sitter, time):
        if sitter is None:
            return np.full((SIDE, SIDE, 3), 215, np.uint8)
        sway = cv2.getRotationMatrix2D((SIDE / 2, SIDE / 2), np.sin(time + int(sitter[0])), 1.15)
        return cv2.warpAffine(stills[sitter], sway, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)[..., ::-1]

    def write(name, seconds, seats, draw=lambda picture, time: picture):
        times = np.arange(0, seconds, 1 / RATE)
        pictures = (draw(np.hstack([seat(one, time) for one in seats(time)]), time) for time in times)
        return synthetic.write_frames(folder / f"{name}.mp4", pictures, RATE)

    write.people = sorted({person for person, _ in stills})
    return write


@pytest.fixture(scope="module")
def smiles(film):
    paths = [
        film(person, 8, lambda time, person=person: [(person, 3 <= time < 5)]) for person in film.people[:6]
    ]
    return mien.fit(pd.DataFrame({"path": paths, "label": "smile", "start": 3, "end": 5}))


def first(time):
    return "001", 2 <= time % 15 < 4


def second(time):
    return "007", 7 <= time % 15 < 9


SCHEDULES = {
    "taking turns": (
        lambda time: [
            None if time // 15 in (1, 3) else first(time),
            None if time // 15 == 2 else second(time),
        ],
        [[2, 32, 62, 77], [7, 22, 52, 67, 82]],
    ),
    "gallery then speaker": (
        lambda time: (
            [first(time), None, second(time)]
            if time < 15
            else [None, (second if time // 15 % 2 else first)(time), None]
        ),
        [[2, 32, 62], [7, 22, 52, 82]],
    ),
}


@pytest.mark.parametrize("name", SCHEDULES)
def test_each_smile_goes_to_its_own_face(film, smiles, name):
    seats, starts = SCHEDULES[name]
    found = smiles.scan(film(name, 90, seats))
    for face, own in enumerate(starts, start=1):
        assert_events(found[found["face"] == face], [("smile", start, start + 2) for start in own])


def test_a_smile_across_two_chunk_borders_is_one_event(film, smiles):
    assert_events(smiles.scan(film("long", 90, lambda time: [("001", 27 <= time < 62)])), [("smile", 27, 62)])


def test_a_cover_across_a_chunk_border_hides_only_its_own_time(film, smiles):
    def cover(picture, time):
        return cv2.rectangle(picture, (50, 88), (110, 128), (64, 96, 192), -1) if 27 <= time < 33 else picture

    found = smiles.scan(film("cover", 64, lambda time: [("001", 35 <= time < 55)], cover))
    assert found["label"].tolist() == ["(missing)", "smile"]
    np.testing.assert_allclose(found[["start", "end"]], [[27, 33], [35, 55]], atol=0.45)


def test_a_stranger_who_smiles_throughout_is_found_given_their_rest(film, smiles):
    person = film.people[-1]
    paths = [
        film(f"held-{smiles}", 6, lambda _, smiles=smiles: [(person, smiles)]) for smiles in (True, False)
    ]
    found = smiles.scan(pd.DataFrame({"path": paths, "label": ["", "(rest)"], "person": "new"}))
    assert_events(found, [("smile", 0, 6)])
    assert found["path"].item() == str(paths[0])
