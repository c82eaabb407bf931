"""Fit the 468-point face mesh inside a region."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mien.face import points
from mien.face.network import INPUT_SIDE, network
from mien.face.region import OTHER_WAYS_UP, Region
from mien.face.skin import flatten
from mien.face.weights import MESH
from mien.media.frame import Frame, Patch
from mien.support.arrays import Floats, Pixels

REGION_MARGIN = 1.5
MAX_PASSES = 6
# The network is accurate only on a face that is centred, level and of the size it was trained on.
FOLLOWING_TOLERANCE = 0.05
FRESH_TOLERANCE = 0.02
# Presence is the network's logit: about 25 for a clear face, 0 for an even chance.
# A mesh that lies across a face, or upside down on it, stays below this.
SURE_PRESENCE = 17.0


@dataclass(frozen=True, eq=False)
class Mesh:
    """A fitted mesh, with the patch that the network saw."""

    patch: Patch
    patch_region: Region
    in_patch: Floats
    landmarks: Floats
    presence: float
    region: Region

    @cached_property
    def flat(self) -> tuple[Pixels, Floats]:
        """The face laid flat, as `flatten` gives it."""
        return flatten(self.patch.rgb, self.in_patch)

    def seen_in_patch(self, landmarks: Floats) -> Floats:
        """Points of the picture, in the pixels of this mesh's patch."""
        to_patch = np.linalg.inv(self.patch_region.to_picture(INPUT_SIDE)).astype(np.float32)
        return np.asarray(landmarks[:, :2] @ to_patch[:2, :2].T + to_patch[:2, 2])


def fit_mesh(frame: Frame, region: Region, tolerance: float = FRESH_TOLERANCE) -> Mesh | None:
    """The face in the region, if there is one. The fit is repeated until the region settles on it."""
    for _ in range(MAX_PASSES):
        mesh = _fit_once(frame, region)
        if mesh.presence < 0:
            return None
        if mesh.region.mismatch(region) < tolerance:
            break
        region, tolerance = mesh.region, FRESH_TOLERANCE
    return mesh if mesh.region.mismatch(mesh.patch_region) < FOLLOWING_TOLERANCE else None


def right_way_up(frame: Frame, region: Region, mesh: Mesh | None) -> Mesh | None:
    """The region's mesh, or a better one another way up: both networks see upright faces in turned ones."""
    for quarters in OTHER_WAYS_UP:
        if mesh and mesh.presence > SURE_PRESENCE:
            break
        turned = fit_mesh(frame, region.turned(quarters))
        if turned and turned.presence > (mesh.presence if mesh else 0):
            mesh = turned
    return mesh


def _fit_once(frame: Frame, region: Region) -> Mesh:
    to_picture = region.to_picture(INPUT_SIDE)
    patch = frame.cut(to_picture, INPUT_SIDE, INPUT_SIDE)
    coordinates, presence = network(MESH)(patch.rgb)
    in_patch = coordinates.reshape(-1, 3)
    (cos, _, x), (sin, _, y), _ = to_picture.tolist()
    linear = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, region.side / INPUT_SIDE]], np.float32)
    landmarks = in_patch @ linear + np.array([x, y, 0], np.float32)
    return Mesh(patch, region, in_patch, landmarks, presence.item(), region_around(landmarks))


def region_around(landmarks: Floats) -> Region:
    """The region that frames a mesh as the network expects: eyes level, with a margin."""
    across, down, _ = (landmarks[points.LEFT_EYE_OUTER] - landmarks[points.RIGHT_EYE_OUTER]).tolist()
    angle = math.atan2(down, across)
    cos, sin = math.cos(angle), math.sin(angle)
    level = np.array([[cos, sin, 0], [-sin, cos, 0]], np.float32) @ landmarks.T
    (left, top), (right, bottom) = level.min(axis=1).tolist(), level.max(axis=1).tolist()
    x, y = (left + right) / 2, (top + bottom) / 2
    side = REGION_MARGIN * max(right - left, bottom - top, 1)
    return Region(cos * x - sin * y, sin * x + cos * y, side, angle)
