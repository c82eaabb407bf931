"""demo, info and cache."""

import platform
from pathlib import Path
from typing import Annotated

import typer

import mien
from mien.cli import options

LIBRARIES = (
    "numpy",
    "scipy",
    "pandas",
    "scikit-learn",
    "av",
    "ai-edge-litert",
    "opencv-contrib-python-headless",
)


def demo(
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder to work in.")] = Path(
        "mien-demo"
    ),
    force: options.Force = False,
) -> None:
    """Teach, recognise, scan and explain on synthetic clips."""
    from mien.demo import RECORDING, run_demo

    result = run_demo(output, force)
    shown = result.predictions[["path", "label", "confidence", "known"]]
    print(
        f"\nClips that it was not taught from:\n{shown.to_string(index=False, float_format='{:.2f}'.format)}"
    )
    made = ", ".join(f"{action} {start:g}-{end:g} s" for action, start, end in RECORDING)
    print(f"\nA recording of {made}:\n{result.events.to_string(index=False, float_format='{:.2f}'.format)}")
    print(f"\nOpen {result.picture} to see why. These clips are synthetic, and prove no accuracy.")


def info(
    model: Annotated[Path | None, typer.Argument(help="A model to describe, or builtin.")] = None,
) -> None:
    """Show versions and weights, or what a model holds."""
    from importlib.metadata import distributions

    from mien.face.weights import weights_folder, weights_status

    if model is not None:
        _describe(model)
    print(f"mien {mien.__version__}, Python {platform.python_version()}, {platform.platform()}")
    for name in LIBRARIES:
        print(f"  {name} {next((found.version for found in distributions(name=name)), 'is not installed')}")
    print(f"Weights in {weights_folder()}, fetched on first use")
    for path, status in weights_status().items():
        print(f"  {path.name}: {status}")
    cache()


def _describe(path: Path) -> None:
    model = options.open_model(path)
    examples, settings = model.examples, model.settings
    kind = "OpenFace tables" if model.takes_tables else "videos and stills"
    print(f"{path}: takes {kind}{', and OpenFace tables' * examples.empty}")
    print(f"Recipe {settings.recipe}, method {settings.method}, weights {settings.weights}")
    print(f"Scans {model.rate:g} frames a second" if model.rate else "Labels trimmed clips only")
    counts = examples["label"].value_counts()
    for label in sorted({*counts.index, *model.actions}):
        print(f"  {label}: {counts.get(label, 0)}{', built in' * (label in model.built_in)}")
    if examples.empty:
        print("Holds no one's face.\n")
        return
    held = "landmarks and action units" if model.takes_tables else "pictures of the faces"
    print(f"People: {', '.join(sorted(examples['person'].dropna().unique())) or 'not named'}")
    print(f"Holds {held} from {examples['path'].nunique()} files, and those files' paths.")
    print(f"{model.advice}\n")


def cache(clear: Annotated[bool, typer.Option("--clear", help="Delete every entry.")] = False) -> None:
    """Show or clear the cache, which holds faces."""
    from mien.support import cache as store

    usage = store.clear() if clear else store.usage()
    size = f"{usage.entries} entries, {usage.size / 1e6:.0f} MB of {usage.limit / 1e6:.0f}"
    state = "Cleared the cache" if clear else "Cache" if store.is_enabled() else "Cache (turned off)"
    print(f"{state} in {usage.folder}: {size}")
