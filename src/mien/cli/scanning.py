"""scan, suggest and agree."""

import logging
from pathlib import Path
from typing import Annotated, Any

import typer

import mien
from mien.cli import options
from mien.cli.options import exit_if_any, reads_clips, writing
from mien.support.messages import without_repeats

logger = logging.getLogger(__name__)

Coding = Annotated[str, typer.Argument(help="A manifest, a scan's output, or an ELAN or BORIS file.")]


@reads_clips
def scan(
    arguments: options.ModelAndInputs,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .csv, .eaf or .boris file. By default, standard output."),
    ] = None,
    actions: options.Actions = None,
    rate: options.Rate = None,
    frames: Annotated[
        Path | None, typer.Option(help="A CSV file for every frame's scores.", callback=options.as_csv)
    ] = None,
    summary: Annotated[
        Path | None, typer.Option(help="A CSV file for counts, durations and rates.", callback=options.as_csv)
    ] = None,
    summary_by: Annotated[
        str | None, typer.Option(help="The summary's rows: recording (the default) or person.")
    ] = None,
    bin_seconds: Annotated[
        float | None, typer.Option("--bin", help="Split the summary into bins of this many seconds.")
    ] = None,
    report: Annotated[Path | None, typer.Option(help="An HTML page that shows the events, to share.")] = None,
    add_to: Annotated[Path | None, typer.Option(help="ELAN files whose copies get the new tiers.")] = None,
    scheduler: Annotated[str | None, typer.Option(help="The address of a Dask scheduler to run on.")] = None,
    force: options.Force = False,
    *,
    reading: dict[str, Any],
) -> None:
    """Find actions in recordings: built-in ones, or a model's.

    If it is stopped, the same command carries on from where it was.
    """
    from mien.annotations.events import event_outputs, write_with_paths
    from mien.annotations.summary import check_grouping
    from mien.inputs import InputReader

    if not summary and (summary_by or bin_seconds is not None):
        raise mien.MienError("--summary-by and --bin shape the summary. Give --summary FILE.csv as well.")
    by = check_grouping((summary_by or "recording").casefold(), bin_seconds)
    model, inputs = options.split_model(arguments, actions)
    marks = InputReader(**reading).inputs(inputs)
    planned = [mark.path for mark in marks]
    outputs = [*event_outputs(output, planned, add_to), frames, summary, report]
    # The report reads each recording again, and would repeat what the scan said of it.
    with writing(outputs, [model, add_to, *inputs, *planned], force) as claim, without_repeats(set()):
        finder = options.open_model(model).select(actions)
        result = finder.scan_in_full(marks, rate, scheduler, bool(frames or report), **reading)
        written = mien.write_events(result, output, add_to, planned)
        if frames and result.frames is not None:
            write_with_paths(result.frames, frames, result.recordings)
        if summary:
            write_with_paths(mien.summarise(result, by, bin_seconds), summary, result.recordings)
        if report:
            mien.write_report(result, report, reading["mirror"], reading.get("fps"))
        if names := [str(claim.place(path)) for path in (*written, frames, summary, report) if path]:
            count = result.events["confidence"].count()
            logger.info(
                "Found %d %s. Wrote %s.", count, "event" if count == 1 else "events", ", ".join(names)
            )
    exit_if_any(result.failures)


@reads_clips
def suggest(
    arguments: options.ModelAndInputs,
    output: options.Table = None,
    count: Annotated[int, typer.Option(help="Spans for each action.")] = 5,
    actions: options.Actions = None,
    rate: options.Rate = None,
    force: options.Force = False,
    *,
    reading: dict[str, Any],
) -> None:
    """List the spans whose answers would teach most.

    Keep each row's label, or change it to (none), and give the file to fit --add-to.
    """
    from mien.annotations.events import write_with_paths
    from mien.inputs import InputReader

    model, inputs = options.split_model(arguments, actions)
    marks = InputReader(**reading).inputs(inputs)
    with writing([output], [model, *inputs, *marks], force) as claim:
        table = options.open_model(model).select(actions).suggest(marks, count, rate, **reading)
        write_with_paths(table, output)
        if output:
            step = "Keep each label or change it to (none), then give the file to fit --add-to."
            logger.info("Wrote %d spans to %s. %s", len(table), claim.place(output), step)
    exit_if_any(table.attrs["failures"])


def agree(
    a: Coding,
    b: Coding,
    output: options.Table = None,
    tolerance: Annotated[float, typer.Option(help="Seconds within which two onsets are the same.")] = 0.5,
    per_recording: Annotated[
        bool, typer.Option("--per-recording", help="Add rows for each recording.")
    ] = False,
    tiers: options.Tiers = None,
    label_from: options.LabelFrom = None,
    media: options.Media = None,
    force: options.Force = False,
) -> None:
    """Measure how well two codings agree."""
    from mien.support.tables import write_csv

    reading: dict[str, Any] = {"tiers": tiers or (), "label_from": label_from, "media": media}
    with writing([output], options.codings([a, b]), force):
        write_csv(mien.agree(a, b, tolerance, per_recording, **reading), output)
