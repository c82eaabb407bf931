"""Real faces that come and go: numbered by chunks, read for a mark, and followed live."""

from functools import cache

import cv2
import numpy as np
import pytest
from scenes import centres, schedule, stage

import mien
from mien import synthetic
from mien.errors import ClipError
from mien.face import chunks, recording
from mien.face.read import read_appearances, read_tracks
from mien.face.roster import number_faces, sighting
from mien.face.subject import read_face
from mien.face.tracker import FaceTracker
from mien.media.images import read_image

SIDE, RATE = 160, 2
PEOPLE = "001", "007", "003", "005"
TAKING_TURNS = [(0, 3, [0, 1]), (3, 6, [None, 1]), (6, 9, [0, None]), (9, 12, [None, 1]), (12, 15, [0, 1])]
GALLERY_THEN_SPEAKER = [(0, 3, [0, None, 1]), *((t, t + 3, [None, t // 3 % 2]) for t in range(3, 15, 3))]
LATECOMER = [(0, 12, [None, 1]), (12, 15, [0, 1])]


def seats_at(shots, time):
    return next(seats for _, end, seats in shots if time < end)


@pytest.fixture(scope="module")
def pictures(shared_data):
    @cache
    def still(person, smiles):
        path = shared_data / "london" / f"{PEOPLE[person]}_{'smiling' if smiles else 'neutral'}.jpg"
        return cv2.resize(read_image(path), (SIDE, SIDE), interpolation=cv2.INTER_AREA)

    def of(shots):
        size = SIDE * max(len(seats) for _, _, seats in shots), SIDE
        for time in np.arange(0, shots[-1][1], 1 / RATE):
            seats = enumerate(seats_at(shots, time))
            yield stage(
                *((still(p, (time + p) % 5 < 1), SIDE * x, 0) for x, p in seats if p is not None), size=size
            )

    return of


@pytest.fixture
def video(pictures, tmp_path):
    return lambda shots: synthetic.write_frames(tmp_path / "people.mp4", pictures(shots), RATE)


def who(shots, track):
    there = track.take(track.seen.any(axis=1))
    return {
        seats_at(shots, time)[int(x // SIDE)]
        for time, (x, _) in zip(there.times, centres(there), strict=True)
    }


def everyone_then(shots):
    cast = sorted({person for _, _, seats in shots for person in seats} - {None})
    return [(0, 2, cast), *((start + 2, end + 2, seats) for start, end, seats in shots)]


@pytest.mark.parametrize(
    "shots",
    [TAKING_TURNS, GALLERY_THEN_SPEAKER, LATECOMER, *(everyone_then(schedule(n, 5)) for n in range(3))],
)
def test_each_person_has_one_number_wherever_chunks_end(shots, video, monkeypatch):
    path = video(shots)
    faces = [who(shots, track) for track in read_tracks(path)]
    assert faces == [{person} for person in range(len(faces))]
    for seconds in (3, 7):
        monkeypatch.setattr(chunks, "CHUNK_SECONDS", seconds)
        tracks = [read_appearances(path, *chunk.read_span) for chunk in chunks.plan_chunks(path)]
        for own, numbers in zip(
            tracks, number_faces([list(map(sighting, own)) for own in tracks]), strict=True
        ):
            assert [who(shots, track) for track in own] == [{number - 1} for number in numbers]


@pytest.mark.parametrize("shots", [TAKING_TURNS, GALLERY_THEN_SPEAKER])
def test_a_stream_gives_the_same_numbers(shots, pictures):
    tracker = FaceTracker()
    for index, picture in enumerate(pictures(shots)):
        for number, row in tracker.step(picture, index / RATE).items():
            assert who(shots, row) <= {number - 1}


def test_a_stream_knows_a_speaker_by_their_looks_when_the_cut_goes_unnoticed(pictures, monkeypatch):
    monkeypatch.setattr("mien.face.tracker.is_cut", lambda *_: False)
    monkeypatch.setattr("mien.face.tracker.JUMP", 1)
    shots, tracker = [(0, 5, [0, None, 1]), (5, 7, [None, 0]), (7, 9, [None, 1])], FaceTracker()
    found = [list(tracker.step(picture, index / RATE)) for index, picture in enumerate(pictures(shots))]
    assert found[-8:] == [[1]] * 4 + [[2]] * 4


def test_people_who_only_alternate_are_one_face(video):
    (track,) = read_tracks(video([(0, 3, [0]), (3, 6, [1]), (6, 9, [None, 2])]))
    assert track.visible.mean() > 0.9


@pytest.mark.parametrize(("left", "right"), [(1, 2), ("left", "right")])
def test_a_mark_means_the_same_person_in_a_span_that_shows_one(video, monkeypatch, left, right):
    monkeypatch.setattr(chunks, "CHUNK_SECONDS", 5)
    path = video([(0, 12, [None, 1]), (12, 18, [0, 1]), (18, 21, [0, None])])
    track = read_face(path, 0, 4, right, RATE)
    assert (len(track), track.visible.all()) == (8, True)
    assert (centres(read_face(path, 13, 15, left, RATE))[:, 0] < SIDE).all()
    for start, face in ((0, left), (19, right)):
        with pytest.raises(ClipError, match=f"face {face} is not visible") as caught:
            read_face(path, start, start + 2, face, RATE)
        assert caught.value.status == "no-face"


def test_no_choice_is_no_guess_in_a_span_that_shows_one_of_two(video):
    with pytest.raises(ClipError) as caught:
        read_face(video(TAKING_TURNS), 3, 6, None, RATE)
    assert caught.value.status == "several-faces"


def test_a_number_reuses_the_chunks_of_a_scan_and_no_choice_reads_little(video, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_SECONDS", 20)
    path = video([(0, 100, [0])])
    times, track_frames = [], recording.track_frames
    monkeypatch.setattr(
        recording,
        "track_frames",
        lambda frames, *rest: track_frames((times.append(f.time) or f for f in frames), *rest),
    )
    plan = chunks.plan_chunks(path)
    read_face(path, *plan[1].read_span, None, RATE)
    assert len(times) < 0.5 * 100 * RATE
    mien.builtin().scan(path, RATE)
    times.clear()
    read_face(path, *plan[2].read_span, 1, RATE)
    assert not times
