"""Arguments and options that several commands share."""

import functools
import inspect
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import mien
from mien.errors import MienError

if TYPE_CHECKING:
    from mien.model import Model
    from mien.support.replacing import Claim, Kind

SOME_FAILED = 1
BUILTIN = "builtin"


def as_csv(path: Path | None) -> Path | None:
    """Refuse a name that would promise another format."""
    if path and path.suffix.lower() in (".xlsx", ".xls", ".ods", ".eaf", ".boris"):
        raise MienError(f"{path}: this table is written as CSV. End its name with .csv.")
    return path


Examples = Annotated[
    list[str],
    typer.Argument(help="A folder with a subfolder for each action, a manifest, or an ELAN or BORIS file."),
]
Inputs = Annotated[list[str], typer.Argument(help="Clips, folders of clips, or manifests.")]
ModelPath = Annotated[Path, typer.Argument(metavar="MODEL", help="A model that fit wrote.")]
ModelAndInputs = Annotated[
    list[str],
    typer.Argument(
        metavar="[MODEL] INPUT...",
        help="A model, or none for the built-in actions. Then recordings, folders of them, or manifests.",
    ),
]
Actions = Annotated[list[str] | None, typer.Option(help="Only these actions, such as blink,smile.")]
Rate = Annotated[str | None, typer.Option(help="Frames a second, or all. By default, the model's.")]
Table = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="A CSV file. By default, standard output.", callback=as_csv),
]
Force = Annotated[
    bool, typer.Option("--force", help="Replace a file that mien did not write, or that was changed since.")
]
Recipe = Annotated[str, typer.Option(help="default, paper-expression or paper-au.")]
LambdaL = Annotated[float | None, typer.Option(help="The weight of the low-rank term.")]
LambdaG = Annotated[float | None, typer.Option(help="The weight of the group penalty.")]
METHODS = "default, c-hislr, slr, src, ridge, c-hilasso or pcp-src"

Tiers = Annotated[
    list[str] | None, typer.Option("--tier", help="An ELAN tier or BORIS behaviour to read. Repeatable.")
]
LabelFrom = Annotated[str | None, typer.Option("--label", help="What names an action: tier, value or both.")]
Media = Annotated[str | None, typer.Option(help="Which video: its number, or part of its name.")]
READING: dict[str, tuple[Any, object]] = {
    "face": (Annotated[str | None, typer.Option(help="Whose face: a number, left or right.")], None),
    "mirror": (
        Annotated[bool, typer.Option("--mirror", help="Swap left and right, for flipped selfie video.")],
        False,
    ),
    "fps": (
        Annotated[float | None, typer.Option(help="Frames a second of clips with no true times.")],
        None,
    ),
    "tiers": (Tiers, None),
    "label_from": (LabelFrom, None),
    "media": (Media, None),
}


def open_model(name: str | Path | None) -> Model:
    """A saved model or, for None or the word ``builtin``, the built-in actions."""
    return mien.builtin() if name is None or str(name) == BUILTIN else mien.load(name)


def split_model(arguments: list[str], actions: list[str] | None = None) -> tuple[str | None, list[str]]:
    """The model that the arguments begin with, if they do, and the inputs."""
    from mien.model_file.archive import is_model

    first, *others = arguments
    bare = (name for name in arguments if name != BUILTIN and not Path(name).suffix)
    if actions and (words := [name for name in bare if not Path(name).exists()]):
        raise MienError(
            f"{words[0]}: no such file or folder. If it is an action, give --actions a,b with commas."
        )
    if first != BUILTIN and not Path(first).exists():
        raise MienError(f"{first}: no such model, recording or folder. Check the path.")
    if late := next((name for name in others if is_model(Path(name))), None):
        raise MienError(f"{late}: is a model. Give it first, before the recordings.")
    if Path(first).exists() and not is_model(Path(first)):
        return None, arguments
    if not others:
        raise MienError(f"{first}: is a model. Give a recording after it.")
    return first, others


def reads_clips(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options for reading clips, which reach it as its ``reading`` dictionary."""

    @functools.wraps(command)
    def gathered(**arguments: Any) -> None:
        given = {name: arguments.pop(name) for name in READING}
        command(**arguments, reading={name: value for name, value in given.items() if value is not None})

    own = [one for one in inspect.signature(command).parameters.values() if one.name != "reading"]
    shared = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)
        for name, (annotation, default) in READING.items()
    ]
    gathered.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    gathered.__annotations__ = {one.name: one.annotation for one in (*own, *shared)}
    return gathered


@contextmanager
def writing(
    outputs: Sequence[Path | None],
    inputs: Iterable[Any],
    force: bool,
    folder: Path | None = None,
    kind: Kind = "result",
) -> Iterator[Claim]:
    """Check a command's outputs before the work starts, and guard them until it ends.

    Outputs in ``folder`` may wait for it to be made.
    """
    from mien.support.files import check_outputs, is_stream
    from mien.support.replacing import claiming

    files = places = [output for output in outputs if output is not None]
    if folder is not None and not folder.is_dir():
        if folder.exists():
            raise MienError(f"{folder}: is a file, and a folder is needed here. Choose another name.")
        places = [folder, *(file for file in files if file.parent != folder)]
    check_outputs(places, [getattr(one, "path", one) for one in inputs])
    with claiming([file for file in files if not is_stream(file)], kind, force) as claim:
        yield claim
    exit_if_any(claim.diverted)


def codings(sources: Iterable[str]) -> list[Path]:
    """The files and folders given as codings, and the files that are read from those folders."""
    from mien.annotations.sources import codings_in

    given = [Path(source) for source in sources]
    return given + [file for folder in given if folder.is_dir() for file in codings_in(folder)]


def exit_if_any(failures: Iterable[object]) -> None:
    """End with the status that says some input failed."""
    if any(True for _ in failures):
        raise typer.Exit(SOME_FAILED)
