"""The columns of an OpenFace table, found by name."""

import logging
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mien.errors import MienError
from mien.support.arrays import Floats
from mien.support.messages import note
from mien.support.number_tables import NumberTable
from mien.support.tables import find_header

UNITS = tuple(f"AU{unit:02d}_r" for unit in (1, 2, 4, 5, 6, 7, 9, 10, 12, 14, 15, 17, 20, 23, 25, 26, 45))

#: For each of the 68 landmarks, the one that takes its place in a mirror.
MIRROR = np.r_[
    16:-1:-1,  # jaw
    26:16:-1,  # brows
    27:31,  # bridge of the nose
    35:30:-1,  # nostrils
    [45, 44, 43, 42, 47, 46, 39, 38, 37, 36, 41, 40],  # eyes
    54:47:-1,  # upper lip, outside
    59:54:-1,  # lower lip, outside
    64:59:-1,  # upper lip, inside
    67:64:-1,  # lower lip, inside
]

# OpenFace's own camera for a picture of 640×480. Another would only move and scale the face.
FOCAL_PIXELS, CENTRE = 500.0, (320.0, 240.0)

MEASURES = {
    "landmarks": tuple(f"{axis}_{point}" for point in range(68) for axis in "xy"),
    "3-D landmarks": tuple(f"{axis}_{point}" for point in range(68) for axis in "XYZ"),
    "pose": ("pose_Rx", "pose_Ry", "pose_Rz"),
    "units": UNITS,
}
_GROUPS = {name: (name,) for name in ("frame", "face_id", "face", "timestamp", "success")} | {
    "place": ("pose_Tx", "pose_Ty"),
    **MEASURES,
}
_MEASURE_NAMES = {name.lower() for names in MEASURES.values() for name in names}
_PY_FEAT_NAMES = {"facescore", "pitch", "au01"}


@dataclass(frozen=True)
class Columns:
    """A table's usable columns, and where each group lies in the rows that it gives."""

    table: NumberTable
    groups: dict[str, slice]

    def get(self, rows: Floats, group: str) -> Floats:
        """One group's values, with no columns if the table lacks it."""
        return rows[:, self.groups.get(group, slice(0))]

    @property
    def has_points(self) -> bool:
        return bool(self.groups.keys() & {"landmarks", "3-D landmarks"})

    def points(self, rows: Floats) -> Floats:
        """The landmarks in the picture, (rows, points, 2).

        OpenFace makes its 3-D landmarks from the 2-D ones, so projecting them gives those back.
        """
        if "3-D landmarks" not in self.groups:
            return self.get(rows, "landmarks").reshape(len(rows), 68 * self.has_points, 2)
        solid = self.get(rows, "3-D landmarks").reshape(len(rows), 68, 3)
        # Points that are not all before the camera were moved since, and are seen from afar.
        is_before_camera = (solid[..., 2:] >= 1).all(axis=1, keepdims=True)
        depths = np.where(is_before_camera, solid[..., 2:] / FOCAL_PIXELS, 1)
        return np.asarray(solid[..., :2] / depths + CENTRE)


def is_openface_table(path: Path) -> bool:
    """Whether a text file has OpenFace's measurements among its columns."""
    return find_header(path, _is_header) is not None


def find_columns(path: Path) -> Columns:
    """Find the groups of columns that an OpenFace table holds in full."""
    if (header := find_header(path, _is_header)) is None:
        raise MienError(
            f"{path}: has no OpenFace columns such as x_0, pose_Rx or AU01_r. "
            "Run OpenFace with -2Dfp -pose -aus or, if it is a manifest, name a column path."
        )
    positions = _positions(header.names)
    if positions.keys() & {"x_68", "X_68"}:
        raise MienError(
            f"{path}: has more landmarks than OpenFace's 68. Give the video, or a table of those."
        )
    chosen: list[int] = []
    groups, lacking = {}, []
    for group, names in _GROUPS.items():
        if group == "3-D landmarks" and ("landmarks" in groups or "Z_0" not in positions):
            continue
        keys = names if group == "3-D landmarks" else [name.lower() for name in names]
        absent = [name for name, key in zip(names, keys, strict=True) if key not in positions]
        if not absent:
            groups[group] = slice(len(chosen), len(chosen) + len(names))
            chosen += [positions[key] for key in keys]
        elif group in MEASURES and len(absent) < len(names):
            lacking.append(f"its {group} lack the column {absent[0]}")
    if not groups.keys() & MEASURES.keys():
        cause = " and ".join(lacking) or "it has no whole group of columns"
        raise MienError(f"{path}: {cause}. Run OpenFace with -2Dfp -pose -aus, and keep those columns.")
    for cause in lacking:
        note(logging.WARNING, f"{path}: {cause}, so they are not used.")
    if positions.keys() & _PY_FEAT_NAMES and not groups.keys() & {"pose", "units"}:
        note(
            logging.WARNING,
            f"{path}: only its landmarks are used. py-feat's pose and action units are not OpenFace's.",
        )
    return Columns(NumberTable(path, header, chosen), groups)


def _is_header(names: list[str]) -> bool:
    return len(names) > 1 and any(name.lower() in _MEASURE_NAMES for name in names)


def _positions(names: list[str]) -> dict[str, int]:
    """Columns by lower-case name, but for millimetres (X_0, beside Z_0): only case tells them from pixels."""
    lowered = [name.lower() for name in names]
    if "z_0" in lowered and ("x_0" in names or lowered.count("x_0") == 1):
        lowered = [name if name[:2] in ("X_", "Y_", "Z_") else name.lower() for name in names]
    return {name: position for position, name in reversed(list(enumerate(lowered)))}
