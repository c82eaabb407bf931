"""The model file. Its settings, marks, tracks and the names of its built-in actions are the format.

What was learned from them is stored only to save time, and is used only by the code that wrote it.
"""

from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from mien.detection.detector import Detector
from mien.errors import MienError
from mien.examples.store import ExampleStore
from mien.model_file.archive import Archive, write_archive
from mien.model_file.examples import describe_store, read_format_1, read_store
from mien.recognition.calibration import Calibration
from mien.recognition.classifier import Validation
from mien.recognition.recipe import Description
from mien.recognition.settings import Settings, recipe_named
from mien.support.cache import code_version

FORMAT_VERSION = 2


class Learned(NamedTuple):
    """What can be worked out again from a model's examples. None for whatever has not been."""

    clips: list[Description] | None = None
    validation: Validation | None = None
    detector: Detector | None = None
    event_advice: str | None = None


def write_model(
    path: Path, settings: Settings, store: ExampleStore, built_in: list[str], learned: Learned
) -> None:
    header, members = describe_store(store)
    summary: dict[str, Any] = {"by": code_version(".")}
    if learned.clips and learned.validation:
        members["learned/clips"] = [[clip] for clip in learned.clips]
        summary["advice"] = learned.validation.advice
        summary["calibrations"] = [asdict(one) for one in learned.validation.calibrations]
    summary |= {
        "detector": learned.detector and asdict(learned.detector),
        "event_advice": learned.event_advice,
    }
    header |= {"format": "mien-model", "version": FORMAT_VERSION, "settings": asdict(settings)}
    write_archive(path, header | {"built_in": built_in, "learned": summary}, members)


def read_model(archive: Archive, path: Path) -> tuple[Settings, ExampleStore, list[str], Learned | None]:
    """A model's contents. Nothing learned is given if other code wrote it."""
    header = archive.header
    if header["format"] != "mien-model" or not header["version"] >= 1:
        raise ValueError("it has another format")
    if header["version"] > FORMAT_VERSION:
        raise MienError(f"{path}: was saved by a newer mien, in format {header['version']}. Upgrade mien.")
    settings = Settings(**header["settings"])
    recipe = recipe_named(settings.recipe)
    store = (read_format_1 if header["version"] == 1 else read_store)(archive, ExampleStore(recipe.can_scan))
    if store.tracks and store.front_end not in (recipe.front_end, "openface"):
        raise ValueError("its front end does not suit its recipe")
    if store.tracks and not store.marks:
        raise ValueError("it has tracks but no marks")
    learned = _learned(archive) if header["learned"]["by"] == code_version(".") else None
    return settings, store, [str(label) for label in header.get("built_in", [])], learned


def _learned(archive: Archive) -> Learned:
    summary, learned = archive.header["learned"], Learned()
    if "learned/clips" in archive.header["shapes"]:
        alone, personal = (Calibration(**one) for one in summary["calibrations"])
        learned = Learned(
            archive.arrays("learned/clips"), Validation((alone, personal), str(summary["advice"]))
        )
    detector = summary["detector"] and Detector.from_dict(summary["detector"])
    return learned._replace(
        detector=detector, event_advice=summary["event_advice"] and str(summary["event_advice"])
    )
