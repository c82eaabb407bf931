"""Follow every face from frame to frame. Files and live streams go through the same step."""

import math
from dataclasses import replace

import numpy as np

from mien.errors import MienError
from mien.face import points
from mien.face.align import CROP_SIDE, aligned_crop
from mien.face.cover import CoverWatch, is_cut
from mien.face.detector import SAME_FACE, detect
from mien.face.mesh import FOLLOWING_TOLERANCE, SURE_PRESENCE, Mesh, fit_mesh, right_way_up
from mien.face.network import load_networks
from mien.face.pose import head_pose
from mien.face.region import Region
from mien.face.roster import Roster, sighting
from mien.face.search import Search
from mien.face.track import PARTS, Track
from mien.media.frame import ArrayFrame, Frame, Patch
from mien.support.arrays import Bools, Floats, Pixels

MAX_FACES = 32
MIN_REGION_PIXELS = 24
# A face that is not upright needs more presence, because a covered one can pass for it.
NEW_FACE_PRESENCE, TURNED_FACE_PRESENCE = 4.0, 11.0
# Shares of the last frame's presence, below which a face may have been turned over, or the mesh be astray.
TURNED_DROP, DOUBTFUL_DROP = 0.75, 0.5
MAX_TURN = math.radians(55)
MAX_SHARE_OUTSIDE = 0.2
JUMP = 0.15
ALREADY_FOLLOWED = 0.15
SAME_SIZE = 1.25
CROWDED = 0.6
REMEMBER_PERIOD, LONE_REMEMBER_PERIOD = 0.2, 0.9

_VISIBLE, _NO_UNITS = np.ones((1, len(PARTS)), bool), np.zeros((1, 0), np.float32)


class FaceTracker:
    """Finds faces once, then follows each from its last mesh. Use one tracker for one recording."""

    def __init__(self, mirror: bool = False, roster: Roster | None = None) -> None:
        load_networks()
        self._mirror = mirror
        self._roster = roster or Roster()
        self._search = Search()
        self._followed: dict[int, Mesh] = {}
        self._watches: dict[int, CoverWatch] = {}
        self._remembered: dict[int, float] = {}
        self._time = -math.inf

    def step(self, frame: Frame | Pixels, time: float | None = None) -> dict[int, Track]:
        """The faces in the next frame: a one-frame track for each, by its number.

        A face that is absent is left out. ``seen`` is false for a part that is covered or turned away.
        An RGB picture needs its ``time`` in seconds, later than the one before.
        """
        frame = self._checked(frame, time)
        meshes, doubtful, numbers = self._follow(frame)
        followed = list(meshes)
        for window in self._search.windows(frame, meshes):
            for region in detect(frame, window):
                _add_face(frame, region, meshes)
        detected = [mesh for mesh in meshes if mesh not in followed]
        for mesh in doubtful:
            if all(mesh.region.distance(other.region) > CROWDED for other in detected):
                _admit(mesh, meshes)
        rows = {mesh: measure(frame.time, mesh.landmarks, mesh.patch, mesh.in_patch) for mesh in meshes}
        self._followed = self._identify(meshes, numbers, rows)
        if len(meshes) >= len(self._remembered):
            self._search.recover()
        return {number: self._judge(number, rows[mesh], frame) for number, mesh in self._followed.items()}

    @property
    def meshes(self) -> dict[int, Mesh]:
        """The last frame's, by the face's number."""
        return self._followed

    def is_settled(self) -> bool:
        """Whether some face is followed, and none is about to be found covered or bare."""
        watches = (self._watches[number] for number in self._followed.keys() & self._watches.keys())
        return bool(self._followed) and all(watch.is_settled(self._time) for watch in watches)

    def expects_a_face(self) -> bool:
        """Whether a face that was lost may soon be back."""
        return self._search.expects_a_face(self._time)

    def in_hindsight(self, number: int, row: Track) -> Track:
        """A row that `step` gave, less any part that was later found to have been covered from the start."""
        watch = self._watches.get(number)
        for parts in watch.covered_in_hindsight(float(row.times[0])) if watch else []:
            row = replace(row, seen=row.seen & ~parts)
        return row

    def _checked(self, frame: Frame | Pixels, time: float | None) -> Frame:
        if not isinstance(frame, Frame):
            frame = ArrayFrame(frame, math.nan if time is None else float(time), self._mirror)
        if not self._time < frame.time < math.inf:
            raise MienError(
                f"Each frame needs a time in seconds, later than the one before. Got {frame.time}."
            )
        self._time = frame.time
        return frame

    def _follow(self, frame: Frame) -> tuple[list[Mesh], list[Mesh], dict[Mesh, int]]:
        """The meshes that fit, those that may not, and the numbers of the faces that cannot be mistaken."""
        meshes: list[Mesh] = []
        doubtful, numbers = [], {}
        for number, last in self._followed.items():
            mesh = fit_mesh(frame, last.region, FOLLOWING_TOLERANCE)
            if mesh and mesh.presence < TURNED_DROP * last.presence:
                best = right_way_up(frame, last.region, mesh)
                mesh = best if best and best.presence > TURNED_FACE_PRESENCE else mesh
            if mesh and _is_doubtful(mesh, last):
                doubtful.append(mesh)
            elif mesh and _admit(mesh, meshes):
                if len(self._remembered) == 1 or not (self._is_crowded(last) or is_cut(mesh, last)):
                    numbers[mesh] = number
                continue
            self._search.lose(last.region, frame.time)
        return meshes, doubtful, numbers

    def _is_crowded(self, mesh: Mesh) -> bool:
        return sum(mesh.region.distance(other.region) < CROWDED for other in self._followed.values()) > 1

    def _identify(
        self, meshes: list[Mesh], numbers: dict[Mesh, int], rows: dict[Mesh, Track]
    ) -> dict[int, Mesh]:
        sure = [m for m in meshes if m in numbers and not self._roster.is_another(numbers[m], rows[m].crops)]
        faces = {numbers[mesh]: mesh for mesh in sure}
        unsure = sorted((mesh for mesh in meshes if mesh not in sure), key=lambda mesh: mesh.region.x)
        if unsure:
            found = self._roster.number([sighting(rows[mesh]) for mesh in unsure], taken=faces)
            faces.update(zip(found, unsure, strict=True))
        return faces

    def _judge(self, number: int, row: Track, frame: Frame) -> Track:
        seen = self._seen(number, row.pose[0], frame)
        is_visible = bool(seen.all())
        period = REMEMBER_PERIOD if len(self._remembered) > 1 else LONE_REMEMBER_PERIOD
        if frame.time - self._remembered.get(number, -math.inf) >= period:
            self._roster.remember(number, sighting(row), looks=is_visible)
            self._remembered[number] = frame.time
        return row if is_visible else replace(row, seen=seen[None])

    def _seen(self, number: int, pose: Floats, frame: Frame) -> Bools:
        mesh = self._followed[number]
        is_turned_away = max(map(abs, pose[:2].tolist())) > MAX_TURN
        if is_turned_away or not _is_in_picture(mesh, frame):
            return np.zeros(len(PARTS), bool)
        if number not in self._watches:
            self._watches[number] = CoverWatch(mesh, pose, frame.time)
        seen = self._watches[number].seen(mesh, pose, frame.time)
        # A cover can lead so unsure a mesh astray all over.
        return seen if mesh.presence > NEW_FACE_PRESENCE else seen & seen.all()


def absent(times: Floats) -> Track:
    """A track in which no face is ever visible."""
    count = len(times)
    return Track(
        "mesh",
        times,
        np.zeros((count, len(PARTS)), bool),
        np.zeros((count, points.COUNT, 3), np.float32),
        np.zeros((count, 3), np.float32),
        np.zeros((count, CROP_SIDE, CROP_SIDE), np.uint8),
        np.zeros((count, 0), np.float32),
    )


def _is_doubtful(mesh: Mesh, last: Mesh) -> bool:
    """After a jump the mesh can settle on half a face, so the detector should have its say."""
    return mesh.region.mismatch(last.region) > JUMP or mesh.presence < DOUBTFUL_DROP * last.presence


def _add_face(frame: Frame, region: Region, meshes: list[Mesh]) -> None:
    if len(meshes) >= MAX_FACES or any(_accounts_for(mesh, region) for mesh in meshes):
        return
    mesh = right_way_up(frame, region, fit_mesh(frame, region))
    is_upright = mesh and math.cos(mesh.region.angle) > 0.5
    if mesh and mesh.presence > (NEW_FACE_PRESENCE if is_upright else TURNED_FACE_PRESENCE):
        _admit(mesh, meshes)


def _accounts_for(mesh: Mesh, region: Region) -> bool:
    """Whether a detection is this face again: as it lies or, if its mesh is sure, turned or in part."""
    if mesh.presence > SURE_PRESENCE and region.side < SAME_SIZE * mesh.region.side:
        return region.distance(mesh.region) < SAME_FACE
    return region.mismatch(mesh.region) < ALREADY_FOLLOWED


def _admit(mesh: Mesh, meshes: list[Mesh]) -> bool:
    """Add a mesh, unless the same face already has a better one."""
    rivals = [other for other in meshes if mesh.region.distance(other.region) < SAME_FACE]
    if mesh.region.side < MIN_REGION_PIXELS or any(_merit(other) >= _merit(mesh) for other in rivals):
        return False
    meshes[:] = [*(other for other in meshes if other not in rivals), mesh]
    return True


def _merit(mesh: Mesh) -> float:
    """Size counts: the network can be as sure of a small face whose eyes are the real one's nostrils."""
    return mesh.presence * mesh.region.side


def measure(time: float, landmarks: Floats, patch: Patch, in_patch: Floats, seen: Bools = _VISIBLE) -> Track:
    """A one-frame track, given a mesh in the picture's pixels and in those of a patch around it."""
    pose = np.array([head_pose(landmarks)], np.float32)
    crop = aligned_crop(patch.grey, in_patch)
    return Track("mesh", np.array([time]), seen, landmarks[None], pose, crop[None], _NO_UNITS)


def _is_in_picture(mesh: Mesh, frame: Frame) -> bool:
    x, y, reach = mesh.region.x, mesh.region.y, mesh.region.side / 3
    if reach <= x <= frame.width - reach and reach <= y <= frame.height - reach:
        return True
    across, down, _ = mesh.landmarks.T
    outside = (across < 0) | (across > frame.width) | (down < 0) | (down > frame.height)
    return bool(np.count_nonzero(outside) < MAX_SHARE_OUTSIDE * points.COUNT)
