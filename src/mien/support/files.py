"""Write outputs so that a failure loses nothing, and check their place before the work starts."""

import os
import secrets
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mien.errors import MienError
from mien.support.replacing import Kind, place_for

PathLike = str | os.PathLike[str]


@contextmanager
def atomic_write(path: PathLike, private: bool = False, kind: Kind | None = "result") -> Iterator[Path]:
    """Yield an empty temporary file, with the same suffix, that becomes ``path`` if the block succeeds.

    A link is followed, not replaced. A device or pipe, such as ``/dev/stdout``, is sent the finished bytes.
    A replaced file keeps its permissions, unless ``private`` makes it readable by its owner only.
    An output of any ``kind`` follows the rule in `mien.support.replacing`. None is for mien's working files.
    """
    path = Path(path)
    try:
        with _sending(path) if is_stream(path) else _replacing(path, private, kind) as temporary:
            yield temporary
    except BrokenPipeError:
        raise
    except OSError as error:
        raise MienError(
            f"{path}: cannot be written ({error.strerror or error}). Fix that, or write it elsewhere."
        ) from error


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike | None] = ()) -> None:
    """Raise `MienError` unless every output can be written without harming an input or another output.

    ``None`` stands for standard output, or for an option that was not given.
    """
    paths = [Path(output) for output in outputs if output is not None]
    taken = {_identity(Path(source)): f"the input {source}" for source in inputs if source is not None}
    for path in paths:
        try:
            if is_stream(path):
                continue
            _check_place(path)
        except OSError as error:
            raise MienError(f"{path}: cannot be written ({error.strerror}). Write it elsewhere.") from error
        if (identity := _identity(path)) in taken:
            raise MienError(f"{path}: writing it would overwrite {taken[identity]}. Choose another name.")
        taken[identity] = f"the other output {path}"


def _check_place(path: Path) -> None:
    target = _real(path)
    if target.is_dir():
        raise MienError(f"{path}: is a folder. Give the name of a file to write.")
    if not target.parent.is_dir():
        raise MienError(f"{path}: there is no folder {target.parent}. Create it, or write elsewhere.")
    if target.exists() and not os.access(target, os.W_OK):
        raise MienError(f"{path}: is read-only. Choose another name.")
    # Trying is the only test that holds on network drives and on Windows.
    _create_beside(target, private=True).unlink()


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _identity(path: Path) -> tuple[int, int] | str:
    """What two names for one file have in common."""
    try:
        status = path.stat()
    except OSError, ValueError:
        return os.path.normcase(os.path.abspath(path) if "\0" in str(path) else _real(path))  # noqa: PTH100
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.normcase(_real(path))


def is_stream(path: Path) -> bool:
    """Whether this names a device or a pipe, not a file that can be replaced."""
    # Redirected to a file, /dev/stdout looks like that file, which the shell holds open.
    if path.as_posix() in {"/dev/stdout", "/dev/stderr"} or path.parent.as_posix() == "/dev/fd":
        return True
    return path.exists() and not (path.is_file() or path.is_dir())


def _create_beside(target: Path, private: bool, suffix: str = "") -> Path:
    temporary = target.with_name(f".mien-{secrets.token_hex(8)}{suffix}")
    temporary.touch(0o600 if private else 0o666, exist_ok=False)
    return temporary


@contextmanager
def _replacing(path: Path, private: bool, kind: Kind | None) -> Iterator[Path]:
    target = _real(path)
    replaces = target.is_file()
    temporary = _create_beside(target, private or replaces, path.suffix)
    try:
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        if replaces and not private:
            temporary.chmod(stat.S_IMODE(target.stat().st_mode))
        temporary.replace(_real(place_for(temporary, path, kind)) if kind else target)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def _sending(path: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        temporary = _create_beside(Path(folder, "output"), private=True, suffix=path.suffix)
        yield temporary
        with temporary.open("rb") as source, path.open("ab") as stream:
            shutil.copyfileobj(source, stream)
