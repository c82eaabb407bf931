"""measure."""

import logging
from typing import Annotated, Any

import typer

from mien.cli import options
from mien.cli.options import exit_if_any, reads_clips, writing
from mien.errors import ClipError

logger = logging.getLogger(__name__)


@reads_clips
def measure(
    inputs: options.Inputs,
    output: options.Table = None,
    rate: Annotated[str, typer.Option(help="Frames a second, or all.")] = "all",
    force: options.Force = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Measure the eyes, brows, mouth and head of each face in each frame.

    Distances are in units of the distance between the eyes, and angles in degrees.
    """
    from mien.annotations.events import write_with_paths
    from mien.detection.measuring import measure_in_pieces
    from mien.inputs import InputReader

    marks = (reader := InputReader(**reading)).inputs(inputs)
    failures: list[ClipError] = []
    with writing([output], [*inputs, *marks], force) as claim:
        write_with_paths(measure_in_pieces(marks, reader, rate, failures), output)
        if output:
            logger.info("Wrote %s.", claim.place(output))
    exit_if_any(failures)
