"""The ways to get a `Model`."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Unpack

from mien.annotations import Source
from mien.detection.builtin import DEFINITIONS, chosen
from mien.inputs import InputReader, ReadOptions
from mien.model.model import Model as Model
from mien.model_file import read_model
from mien.model_file.archive import open_archive
from mien.recognition.settings import Settings, recipe_named
from mien.support.arrays import Floats
from mien.support.files import PathLike

logger = logging.getLogger(__name__)


def builtin(actions: str | Iterable[str] | None = None) -> Model:
    """The actions that need no teaching, for video and OpenFace tables. `Model.add` refines and adds to them.

    Parameters
    ----------
    actions : list of str, optional
        Some of blink, brow-raise, mouth-open, nod, shake, smile and speaking. By default, all.
    """
    return Model(built_in=chosen(actions, sorted(DEFINITIONS)))


def fit(
    examples: Source,
    recipe: str = "default",
    method: str = "default",
    lambda_l: float | None = None,
    lambda_g: float | None = None,
    **options: Unpack[ReadOptions],
) -> Model:
    """Teach a model. One example of each action is enough.

    Parameters
    ----------
    examples
        A folder with a subfolder for each action, a manifest, an ELAN or BORIS file, a pandas table, or a
        list of those.
    recipe : {"default", "paper-expression", "paper-au"}
    method : {"default", "c-hislr", "slr", "src", "ridge", "c-hilasso", "pcp-src"}
        What labels a clip. With the paper's recipes, the default is c-hislr.
    lambda_l, lambda_g : float, optional
        The weights of the low-rank term and of the group penalty.
    **options
        ``mirror``, ``fps``, ``face``, ``tiers``, ``label_from`` and ``media``.
    """
    return Model(Settings(recipe, method, lambda_l, lambda_g)).add(examples, **options)


def load(path: PathLike) -> Model:
    """Open a saved model. No code in the file is run."""
    with open_archive(Path(path)) as archive:
        settings, store, built_in, learned = read_model(archive, Path(path))
        model = Model(settings, store, learned, built_in)
        if learned is None:
            logger.info("%s: was saved by another version of mien, so it is being learned again.", path)
        # Learned here, so that examples which make no model are blamed on the file.
        _ = model._labels_clips and model._classifier.validation, model.rate
    return model


def features(clip: Source, recipe: str = "default", **options: Unpack[ReadOptions]) -> Floats:
    """The matrix Y of one clip: features × frames. Frames with no visible face are left out.

    The default recipe gives its measurements at 15 frames a second: edge lengths, head pose and travel, then
    gradient histograms or a table's action units. The paper's recipes give the pixels of their test frames.
    """
    chosen, reader = recipe_named(recipe), InputReader(**options)
    return chosen.features(reader.clip(reader.one_input(clip), chosen.track_of))
