"""Finding and following faces, on synthetic pictures."""

import cv2
import numpy as np
import pytest
from scenes import centres, film, follow, head, stage

from mien import synthetic
from mien.errors import MienError
from mien.face import points, tracker
from mien.face.pose import head_pose
from mien.face.tracker import FaceTracker
from mien.media.images import read_image

BLACK = np.zeros((240, 640, 3), np.uint8)


def test_the_first_mesh_is_as_good_as_the_rest():
    (track,) = follow([head(240)] * 8)
    assert track.visible.all()
    assert np.abs(track.landmarks[0] - track.landmarks[-1]).mean() < 0.5


def test_a_face_is_found_on_the_first_frame_after_black():
    (track,) = follow([BLACK] * 3 + [stage((head(), 50, 40))] * 2 + [BLACK, stage((head(), 400, 10))])
    assert track.visible.tolist() == [False, False, False, True, True, False, True]


@pytest.mark.parametrize("jump", [15, 35, 60, 100, 400])
def test_a_jump_cut_costs_no_frame_and_leaves_no_misfit(jump):
    (track,) = follow([stage((head(), 40, 40))] * 3 + [stage((head(), 40 + jump, 50))] * 2, fps=25)
    assert track.visible.all()
    assert np.abs(track.landmarks[3] - track.landmarks[2] - [jump, 10, 0]).mean() < 1


@pytest.mark.parametrize(("side", "size"), [(160, (1920, 1080)), (80, (1920, 1080)), (60, (640, 360))])
def test_a_small_face_is_found_at_once_and_after_a_cut(side, size):
    here, there = stage((head(side), 100, 60), size=size), stage((head(side), size[0] - 200, 190), size=size)
    (track,) = follow([here, here, there])
    assert track.visible.all()


def test_a_face_that_fills_the_picture_or_lies_on_its_side_is_found():
    assert follow([head(400)[110:320, 100:300]])[0].visible[0]
    (track,) = follow([np.rot90(head(240))])
    assert track.pose[0, 2] == pytest.approx(-np.pi / 2, abs=0.2)


def test_a_picture_without_a_face_gives_one_empty_track():
    noise = np.random.default_rng(0).integers(0, 256, (5, 24, 32, 3), np.uint8)
    (track,) = follow([cv2.resize(small, (320, 240), interpolation=cv2.INTER_CUBIC) for small in noise])
    assert len(track) == 5
    assert not track.visible.any()


def test_a_face_half_out_of_the_picture_is_not_visible():
    (track,) = follow([stage((head(), left, 40)) for left in range(470, 570, 6)])
    assert track.visible[:5].all()
    assert not track.visible[-2:].any()


def test_the_detector_rests_while_a_face_is_followed(monkeypatch):
    calls, detect = [], tracker.detect
    monkeypatch.setattr(tracker, "detect", lambda *args: calls.append(1) or detect(*args))
    assert film(4).visible.all()
    assert len(calls) <= 8  # of 100 frames; the first is searched each way up


def test_a_newcomer_is_found_within_half_a_second_and_faces_count_from_the_left():
    alone, both = stage((head(), 440, 40)), stage((head(), 440, 40), (head(), 40, 40))
    left, right = follow([alone] * 7 + [both] * 8)
    assert right.visible.all()
    assert left.visible[11:].all()
    assert centres(left)[-1, 0] < centres(right)[-1, 0]


def test_a_tiny_newcomer_beside_a_large_face_is_found_where_the_picture_changed():
    large, size = (head(600), 100, 200), (1920, 1080)
    _, tiny = follow([stage(large, size=size)] * 3 + [stage(large, (head(110), 1500, 700), size=size)] * 5)
    assert tiny.visible[5:].all()


def test_twins_keep_their_tracks_through_a_crossing():
    face = head(200)[20:170, 45:155]
    one, other = follow(stage((face, 60 + 10 * step, 40), (face, 460 - 10 * step, 50)) for step in range(40))
    for track, direction in ((one, 1), (other, -1)):
        assert track.visible[-5:].all()
        assert (direction * np.diff(centres(track)[track.visible, 0]) > 0).all()


def test_each_face_keeps_its_track_through_an_absence():
    left, right = (head(), 40, 40), (head(), 440, 40)
    scenes = [stage(left, right), stage(right), stage(left), BLACK, stage(left, right)]
    tracks = follow([scene for scene in scenes for _ in range(4)], fps=2)
    assert [track.visible[::4].tolist() for track in tracks] == [[1, 0, 1, 0, 1], [1, 1, 0, 0, 1]]


@pytest.mark.parametrize("unseen", [0, 4])
def test_people_who_change_places_at_a_cut_or_out_of_sight_keep_their_tracks(shared_data, unseen):
    stills = sorted((shared_data / "london").glob("*.jpg"))[:4]
    ann, ann_smiling, bob, bob_smiling = (cv2.resize(read_image(path), (200, 200)) for path in stills)
    before, after = stage((ann, 20, 20), (bob, 420, 20)), stage((bob_smiling, 20, 20), (ann_smiling, 420, 20))
    first, second = follow([before] * 4 + [BLACK] * unseen + [after] * 4)
    assert centres(first)[-1, 0] > 320 > centres(second)[-1, 0]


def test_a_mirrored_picture_gives_the_mirrored_mesh_pose_and_crop():
    ((_, picture),) = list(synthetic.frames(0.8, [("left-wink", 0, 2), ("shake", 0.5, 1.1)], fps=25))[16:17]
    plain, mirrored = FaceTracker().step(picture, 0)[1], FaceTracker(mirror=True).step(picture, 0)[1]
    expected = plain.landmarks[:, points.MIRROR] * [-1, 1, 1] + [picture.shape[1], 0, 0]
    assert np.abs(mirrored.landmarks - expected).mean() < 1.2
    np.testing.assert_allclose(mirrored.pose, plain.pose * [1, -1, -1], atol=0.08)
    crop = mirrored.crops.astype(int)
    assert np.abs(crop - plain.crops[..., ::-1]).mean() < 0.4 * np.abs(crop - plain.crops).mean()


def test_pose_has_the_signs_and_order_of_openface():
    mesh = follow([head(240)])[0].landmarks[0]

    def rotation(angles):
        x, y, z = (cv2.Rodrigues(axis * angle)[0] for axis, angle in zip(np.eye(3), angles, strict=True))
        return x @ y @ z

    level = mesh @ rotation(head_pose(mesh))
    turned = level @ rotation([0.3, 0.4, 0.2]).T
    np.testing.assert_allclose(head_pose(turned), [0.3, 0.4, 0.2], atol=1e-4)
    nose = turned[4] - turned[[234, 454]].mean(axis=0)
    assert nose[0] < 0 < nose[1]  # towards the picture's left, and down


def test_the_named_points_pair_up_across_the_face():
    mesh = follow([head(240)])[0].landmarks[0]
    assert (points.MIRROR[points.MIRROR] == np.arange(468)).all()
    assert mesh[points.RIGHT_EYE_OUTER, 0] < mesh[points.LEFT_EYE_OUTER, 0]
    assert points.MIRROR[points.RIGHT_EYE_OUTER] == points.LEFT_EYE_OUTER


def test_a_stream_refuses_bad_frames_and_times():
    stream = FaceTracker()
    stream.step(head(), 1.0)
    for frame, time in [(head(), 1.0), (head(), None), (head() / 255, 2.0), (head()[..., :2], 2.0)]:
        with pytest.raises(MienError):
            stream.step(frame, time)
    assert list(stream.step(head(), 2.0)) == [1]
