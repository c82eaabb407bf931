"""An uncompressed zip of one JSON document and NumPy arrays, sealed with a checksum."""

import hashlib
import json
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from mien.errors import MienError
from mien.support.files import atomic_write

MAX_BYTES = 8 * 10**9
HEADER = "model.json"
SEAL_BYTES, ZIP_HEADER_BYTES = 64, 30
BLOCK_BYTES = 2**20

Pieces = Sequence[np.ndarray]
"""One array, as runs of its rows."""


def write_archive(path: Path, header: Mapping[str, Any], members: Mapping[str, Sequence[Pieces]]) -> None:
    """Each member is its arrays, flattened, one after another. The file is readable by its owner only."""
    pieces = {name: [piece for array in arrays for piece in array] for name, arrays in members.items()}
    if (size := sum(piece.nbytes for own in pieces.values() for piece in own)) > MAX_BYTES:
        raise MienError(f"{path}: would take {size / 1e9:.0f} GB, over the limit of 8. Use fewer examples.")
    shapes = {
        name: [(sum(map(len, array)), *array[0].shape[1:]) for array in arrays]
        for name, arrays in members.items()
    }
    with atomic_write(path, private=True, kind="model") as temporary:
        with zipfile.ZipFile(temporary, "w") as archive:
            archive.comment = b"0" * SEAL_BYTES
            archive.writestr(
                zipfile.ZipInfo(HEADER), json.dumps({**header, "shapes": shapes}, default=np.ndarray.tolist)
            )
            for name, own in pieces.items():
                with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                    _write_flat(member, own or [np.zeros(0)])
        seal(temporary)


def _write_flat(member: IO[bytes], pieces: Pieces) -> None:
    """As `np.save` of their concatenation, without making it."""
    kind, count = np.result_type(*{piece.dtype for piece in pieces}), sum(piece.size for piece in pieces)
    np.lib.format.write_array_header_1_0(
        member, {"descr": kind.str, "fortran_order": False, "shape": (count,)}
    )
    for piece in pieces:
        member.write(piece.astype(kind, copy=False).tobytes())


def is_model(path: Path) -> bool:
    """Whether a file is named as a model is, or begins as one does. It may still be damaged."""
    if path.suffix.lower() == ".mien" or not path.is_file():
        return path.suffix.lower() == ".mien" and not path.is_dir()
    with path.open("rb") as file:
        return file.read(ZIP_HEADER_BYTES + len(HEADER)).endswith(HEADER.encode())


class Archive:
    def __init__(self, members: zipfile.ZipFile) -> None:
        # A compressed member could unpack to any size.
        if any(member.compress_type != zipfile.ZIP_STORED for member in members.infolist()):
            raise ValueError("it is a compressed archive")
        self._members = members
        self.header: dict[str, Any] = json.loads(members.read(HEADER))

    def arrays(self, name: str, shapes: Sequence[Sequence[int]] | None = None) -> list[np.ndarray]:
        """One member's arrays."""
        shapes = self.header["shapes"][name] if shapes is None else shapes
        with self._members.open(f"{name}.npy") as member:
            flat = np.lib.format.read_array(member, allow_pickle=False)
        pieces = np.split(flat, np.cumsum([np.prod(shape, dtype=np.int64) for shape in shapes], dtype=int))
        if pieces.pop().size:
            raise ValueError(f"its {name} do not fit their shapes")
        return [piece.reshape(shape) for piece, shape in zip(pieces, shapes, strict=True)]


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    """Any error within the block is put down to the file. No code in it is ever run."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError("it is larger than 8 GB")
        with zipfile.ZipFile(path) as members:
            archive = Archive(members)
            if members.comment != _checksum(path):
                raise ValueError("it was altered after it was saved")
            yield archive
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise MienError(
            f"{path}: cannot open the model ({error.strerror}). Check its path, and give it before the clips."
        ) from error
    except Exception as error:  # Damage shows as almost any error.
        if isinstance(error, MemoryError) or (isinstance(error, MienError) and str(path) in str(error)):
            raise
        raise MienError(f"{path}: is not a mien model, or is truncated or damaged ({error}).") from error


def seal(path: Path) -> None:
    """Put the checksum of everything before it in the file's last bytes, which are the zip's comment."""
    checksum = _checksum(path)
    with path.open("r+b") as file:
        file.seek(-SEAL_BYTES, 2)
        file.write(checksum)


def _checksum(path: Path) -> bytes:
    checksum, size = hashlib.sha256(), path.stat().st_size - SEAL_BYTES
    with path.open("rb") as file:
        for start in range(0, size, BLOCK_BYTES):
            checksum.update(file.read(min(BLOCK_BYTES, size - start)))
    return checksum.hexdigest().encode()
