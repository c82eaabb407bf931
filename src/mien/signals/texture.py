"""Gradient histograms of the aligned face. They see what landmarks miss, such as wrinkles or a tongue."""

import numpy as np

from mien.support.arrays import Floats, Pixels

CELLS = 12
DIRECTIONS = 8
# Keeps a flat cell's noise from being scaled up, as a share of the face's mean contrast.
CONTRAST_FLOOR = 3.0
# Few enough that a batch's gradients stay in the processor's cache.
BATCH = 16
# A diagonal's slope is a sum of two, and so is too large by the root of two.
SCALES = np.array([1, 0.5**0.5] * 4, np.float32)[:, None, None]

_FEATURES = np.arange(DIRECTIONS * CELLS**2).reshape(DIRECTIONS, CELLS, CELLS)
IS_UPPER_FEATURE = (_FEATURES // CELLS % CELLS < 5).ravel()
MIRRORED_FEATURES = _FEATURES[(DIRECTIONS // 2 - np.arange(DIRECTIONS)) % DIRECTIONS, :, ::-1].ravel()


def gradient_histograms(crops: np.ndarray) -> Floats:
    """For each crop, the strength of each gradient direction in each cell, whatever the light's level."""
    side = crops.shape[1]
    centres = (np.arange(1, side - 1) + 0.5) * CELLS / side - 0.5
    pooling = np.maximum(0, 1 - np.abs(centres - np.arange(CELLS)[:, None])).astype(np.float32)
    pooling = np.pad(pooling, [(0, 0), (1, 1)])
    histograms = np.empty((len(crops), DIRECTIONS, CELLS, CELLS), np.float32)
    for first in range(0, len(crops), BATCH):
        strengths = _pooled(crops[first : first + BATCH], pooling)
        contrast = np.sqrt(np.einsum("ndyx,ndyx->nyx", strengths, strengths))[:, None]
        contrast += CONTRAST_FLOOR * contrast.mean(axis=(2, 3), keepdims=True) + 1e-6
        np.sqrt(strengths / contrast, out=histograms[first : first + BATCH])
    return histograms.reshape(len(crops), DIRECTIONS * CELLS**2)


def _pooled(crops: Pixels, pooling: Floats) -> Floats:
    # The crops are taken as one long row, which is quicker. Their borders, where rows meet, weigh nothing.
    grey, side = crops.astype(np.int16).ravel(), crops.shape[1]
    slopes = np.zeros((4, len(grey)), np.int16)
    across, rising, down, falling = slopes
    np.subtract(grey[2:], grey[:-2], out=across[1:-1])
    np.subtract(grey[2 * side :], grey[: -2 * side], out=down[side:-side])
    np.add(across, down, out=rising)
    np.subtract(down, across, out=falling)

    def pooled(planes: np.ndarray) -> Floats:
        narrowed = planes.astype(np.float32).reshape(-1, side) @ pooling.T
        return np.asarray(pooling @ narrowed.reshape(len(planes), len(crops), side, CELLS))

    # Slopes along a direction and its opposite are (|s| ± s) / 2, so four planes give all eight.
    (x, y), size = pooled(slopes[::2]), pooled(np.abs(slopes))
    signed = np.array([x, x + y, y, y - x])
    return np.asarray(np.concatenate([size + signed, size - signed]).swapaxes(0, 1).clip(0) * SCALES)
