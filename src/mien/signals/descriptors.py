"""The default recipe: how each channel sits and how it moves, over a clip.

A channel's *level* is its mean, and sees a held pose. Its *spread*, *speed* and *acceleration* see a nod or a
blink, and depend less on whose face it is. NaN marks what cannot be measured, such as a still's speed.
"""

import numpy as np

from mien.face.track import Track
from mien.signals.channels import channels_of
from mien.signals.layout import layout
from mien.support.arrays import Floats

CLIP_RATE = 15.0
END_SECONDS = 0.22


def describe_clip(track: Track) -> Floats:
    """One descriptor for all of a track's visible frames, which were read at `CLIP_RATE`."""
    return np.asarray(describe_with_ends(track)[0])


def describe_with_ends(track: Track) -> Floats:
    """The descriptor of a clip, then that of its first and last moments, in which it is often at rest."""
    track, features = track.take(track.visible), layout(track.front_end)
    times, values = track.times, np.hstack([one.measure(track) for one in channels_of(track.front_end)])
    whole, first, last = (
        _summarise(values[frames], times[frames])[features.statistics, features.sources].astype(np.float32)
        for frames in (slice(None), times < times[0] + END_SECONDS, times > times[-1] - END_SECONDS)
    )
    ends = (first + last) / 2
    # Spread grows with a clip's length, so it cannot be compared.
    return np.array([whole, np.where(np.isfinite(ends) & ~features.is_spread, ends, whole)])


def _summarise(values: Floats, times: Floats) -> Floats:
    """A row for each `Statistic`, in order."""
    level = values.mean(axis=0)
    if times[-1] - times[0] < 2 / CLIP_RATE:
        return np.array([level, *[level * np.nan] * 3])
    # Even steps, so that differences mean the same at any frame rate.
    places = np.interp(np.arange(times[0], times[-1] + 1e-3, 1 / CLIP_RATE), times, np.arange(len(times)))
    before = np.minimum(places.astype(int), len(times) - 2)
    even = values[before] + (places - before)[:, None] * (values[before + 1] - values[before])
    speed, acceleration = (np.abs(np.diff(even, order, axis=0)).mean(axis=0) for order in (1, 2))
    return np.array([level, *np.sqrt([values.std(axis=0), speed, acceleration])])
