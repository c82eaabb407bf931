"""A face turned to the front, so that distances on it depend on neither the head's pose nor its size."""

from dataclasses import dataclass

import numpy as np

from mien.face.openface import MIRROR
from mien.face.pose import head_axes
from mien.face.track import Track
from mien.signals.geometry import key_points
from mien.support.arrays import Floats, Pixels

RIGHT_EYE_CORNERS, LEFT_EYE_CORNERS = [36, 39], [42, 45]
# How far behind the eyes' corners each key point lies on a mean face. OpenFace's points have no depth.
DEPTHS = np.array([
    .85, .92, .92, .87, .78, .43, .28, .05, -.06, .05, .28, .43, .78, .87, .92, .92, .85,
    .06, -.08, -.19, -.28, -.33, -.33, -.28, -.19, -.08, .06,
    -.31, -.46, -.64, -.68, -.27, -.37, -.4, -.37, -.27,
    .04, -.07, -.1, -.04, -.08, -.05, -.04, -.1, -.07, .04, -.05, -.08,
    -.1, -.33, -.39, -.4, -.39, -.33, -.1, -.28, -.32, -.33, -.32, -.28,
    -.13, -.3, -.31, -.3, -.13, -.3, -.31, -.3,
])  # fmt: skip


@dataclass(frozen=True)
class Frontal:
    """Whatever a track lacks is NaN, but for its crops.

    Attributes
    ----------
    points : (frames, 68, 2)
        Across and down from the middle of the eyes, in units of the distance between them.
    """

    points: Floats
    crops: Pixels
    pose: Floats
    units: Floats

    @classmethod
    def of(cls, track: Track) -> Frontal:
        has_points = track.landmarks.shape[1]
        points = _facing_front(track) if has_points else np.full((len(track), len(DEPTHS), 2), np.nan)
        return cls(points, track.crops, track.pose, track.units)

    def mirrored(self) -> Frontal:
        """With its left side where its right was."""
        return Frontal(self.points[:, MIRROR] * (-1, 1), self.crops[:, :, ::-1], self.pose, self.units)

    def below(self, lower: list[int], upper: list[int]) -> Floats:
        """How far some points lie below others."""
        return np.asarray(self.points[:, lower, 1].mean(axis=1) - self.points[:, upper, 1].mean(axis=1))

    def left_of(self, left: list[int], right: list[int]) -> Floats:
        """How far some points lie to the person's left of others."""
        return np.asarray(self.points[:, left, 0].mean(axis=1) - self.points[:, right, 0].mean(axis=1))


def _facing_front(track: Track) -> Floats:
    points = key_points(track.landmarks)
    points = points - points[:, RIGHT_EYE_CORNERS + LEFT_EYE_CORNERS].mean(axis=1, keepdims=True)
    if track.front_end == "mesh":
        return _in_eye_distances((points @ head_axes(track.landmarks))[..., :2])
    turn = _rotations(track.pose if track.pose.shape[1] else np.zeros((len(track), 3)))
    unturn = np.linalg.pinv(turn[:, :2, :2]).mT
    return np.asarray(
        _in_eye_distances(points[..., :2] @ unturn) - DEPTHS[:, None] * (turn[:, None, :2, 2] @ unturn)
    )


def _rotations(pose: Floats) -> Floats:
    """Rx · Ry · Rz in each frame."""
    (a, b, c), (p, q, r) = np.cos(pose.T), np.sin(pose.T)
    rows = [
        [b * c, -b * r, q],
        [a * r + p * q * c, a * c - p * q * r, -p * b],
        [p * r - a * q * c, p * c + a * q * r, a * b],
    ]
    return np.array(rows).transpose(2, 0, 1)


def _in_eye_distances(points: Floats) -> Floats:
    across = points[:, LEFT_EYE_CORNERS].mean(axis=1) - points[:, RIGHT_EYE_CORNERS].mean(axis=1)
    return np.asarray(points / (np.linalg.norm(across, axis=1)[:, None, None] + 1e-6))
