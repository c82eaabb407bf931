"""Turn what an estimator is given into clips, and clips into batches."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.utils.validation import check_array, validate_data

from mien.errors import MienError
from mien.support.arrays import Floats

# Numbers in one batch of clips or of their coefficients: 32 MB each.
BATCH_NUMBERS = 2**22


def validate_clips(estimator: Any, X: Any, reset: bool) -> list[Floats]:
    """Return one finite frames × features array per clip. The rows of a 2-D ``X`` are one-frame clips."""
    if not _holds_clips(X):
        return list(validate_data(estimator, X, reset=reset, dtype=np.float64)[:, None, :])
    clips = [np.asarray(clip) for clip in X]
    for number, clip in enumerate(clips):
        if clip.ndim != 2 or not clip.size or clip.shape[1] != clips[0].shape[1]:
            raise MienError(
                f"clip {number} has shape {clip.shape}: every clip must be frames × features, "
                "with at least one frame and as many features as the others"
            )
    validate_data(estimator, clips[0], reset=reset, skip_check_array=True)
    return [
        clip if clip.dtype.kind == "f" and np.isfinite(clip).all() else check_array(clip, input_name="X")
        for clip in clips
    ]


def _holds_clips(X: Any) -> bool:
    if getattr(X, "ndim", 1) != 1:
        return bool(X.ndim > 2 and len(X))
    return np.iterable(X) and np.ndim(next(iter(X), 0)) >= 2


def batches(clips: list[Floats], atoms: int) -> Iterator[tuple[list[int], Floats]]:
    """Yield positions in ``clips``, and those clips of equal length as clips × features × frames."""
    by_length = defaultdict(list)
    for position, clip in enumerate(clips):
        by_length[len(clip)].append(position)
    for frames, positions in by_length.items():
        size = max(1, BATCH_NUMBERS // (frames * max(atoms, clips[0].shape[1])))
        for first in range(0, len(positions), size):
            chosen = positions[first : first + size]
            yield chosen, np.array([clips[position] for position in chosen], dtype=np.float64).mT


def frame_rows(batch: Floats) -> Floats:
    """Return every frame of a clips × size × frames batch as a row."""
    return batch.mT.reshape(-1, batch.shape[1])


def clip_norms(batch: Floats) -> Floats:
    """Return each clip's Frobenius norm, as clips × 1 × 1."""
    return np.asarray(np.sqrt(np.einsum("cit,cit->c", batch, batch))[:, None, None])


def multiply(matrix: Floats, batch: Floats) -> Floats:
    """Return ``matrix @ batch`` as one product, which is several times faster than one for each clip."""
    return np.asarray(frame_rows(batch) @ matrix.T).reshape(len(batch), batch.shape[2], len(matrix)).mT
