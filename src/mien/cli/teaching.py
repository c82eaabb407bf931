"""fit, predict and explain."""

import logging
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

import typer

import mien
from mien.cli import options
from mien.cli.options import exit_if_any, reads_clips, writing

logger = logging.getLogger(__name__)


@reads_clips
def fit(
    examples: options.Examples,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write.")],
    recipe: options.Recipe = "default",
    method: Annotated[str, typer.Option(help=f"{options.METHODS}.")] = "default",
    lambda_l: options.LambdaL = None,
    lambda_g: options.LambdaG = None,
    add_to: Annotated[
        Path | None, typer.Option(help="A model to add to, or builtin for the built-in actions.")
    ] = None,
    force: options.Force = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Teach a model from examples."""
    from mien.inputs import InputReader
    from mien.recognition.settings import Settings

    if add_to and (recipe, method, lambda_l, lambda_g) != ("default", "default", None, None):
        raise mien.MienError(
            "--add-to keeps that model's recipe, method and weights. Leave those options out."
        )
    base = options.open_model(add_to) if add_to else mien.Model(Settings(recipe, method, lambda_l, lambda_g))
    marks = InputReader(**reading).examples(examples, held=set(map(Path, base.examples["path"])))
    with writing([output], [*examples, *marks, add_to], force, kind="model") as claim:
        model = base.add(marks, **reading)
        model.save(output)
        counts = model.examples["label"].value_counts().sort_index()
        logger.info("Taught %s.", ", ".join(f"{label} ({count})" for label, count in counts.items()))
        if add_to and (new := sorted(set(model.actions) - set(base.actions))):
            named = ", ".join(_with_likeness(label, base.actions) for label in new)
            logger.info("New actions: %s. A false alarm is labelled (none), with the brackets.", named)
        logger.info("%s", model.advice)
        if model.rate and method != "default":
            logger.info("%s labels clips. A scan works the same with every method.", method)
        logger.info(
            "Wrote %s. It holds the examples' faces: share it only as you would share them.",
            claim.place(output),
        )
    exit_if_any(model.left_out)


def _with_likeness(label: str, known: list[str]) -> str:
    return label + "".join(f" (did you mean {one}?)" for one in get_close_matches(label, known, 1, 0.75))


@reads_clips
def predict(
    model: options.ModelPath,
    inputs: options.Inputs,
    output: options.Table = None,
    force: options.Force = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Label clips, one row each."""
    from mien.inputs import InputReader
    from mien.support.tables import write_csv

    marks = InputReader(**reading).inputs(inputs)
    with writing([output], [model, *inputs, *marks], force):
        table = mien.load(model).predict(marks, **reading)
        write_csv(table, output)
    failed = table["status"][table["status"] != "ok"]
    if len(failed) == len(table):
        raise mien.MienError("No clip could be labelled.")
    exit_if_any(failed)


@reads_clips
def explain(
    arguments: Annotated[
        list[str],
        typer.Argument(
            metavar="[MODEL] CLIP",
            help="A model, or none for the built-in actions. Then a clip, a recording or a one-row manifest.",
        ),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The picture to write: .png, .svg or .pdf.")],
    at: Annotated[
        str | None, typer.Option(help="Explain the scan at this time, such as 62.5 or 1:02.5.")
    ] = None,
    action: Annotated[
        str | None, typer.Option(help="With --at, which action. By default, the nearest.")
    ] = None,
    beside: Annotated[str | None, typer.Option(help="Another method to show as well, such as slr.")] = None,
    parts: Annotated[
        Path | None, typer.Option(help="A folder for the parts, as arrays and pictures.")
    ] = None,
    force: options.Force = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Draw why a clip gets its label, or why an event is or is not found at some time."""
    from mien.explanation.explanation import export_paths
    from mien.inputs import InputReader
    from mien.plots.saving import check_format
    from mien.support.cells import parse_time

    model, (clip, *others) = options.split_model(arguments)
    if others:
        raise mien.MienError(f"{others[0]}: one clip is explained at a time. Give only one.")
    check_format(output)
    if (beside or parts) if at else action:
        raise mien.MienError("--action goes with --at, and --beside and --parts go without it.")
    try:
        seconds = parse_time(at) if at else None
    except ValueError as error:
        raise mien.MienError(f"--at {error}.") from None
    marks = InputReader(**reading).inputs(clip)
    outputs = [output, *(export_paths(parts) if parts else [])]
    with writing(outputs, [model, clip, *marks], force, parts) as claim:
        taught = options.open_model(model)
        if seconds is not None:
            moment = taught.explain(marks, at=seconds, action=action, **reading)
            moment.draw(output)
            logger.info("%s Wrote %s.", moment, claim.place(output))
            return
        explanation = taught.explain(marks, **reading)
        explanation.draw(output, taught.explain(marks, beside, **reading) if beside else None)
        if parts:
            explanation.export(parts)
        logger.info("%s: %s. Wrote %s.", clip, explanation.verdict, claim.place(output))
