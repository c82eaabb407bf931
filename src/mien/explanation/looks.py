"""The default recipe's parts as pictures: its coefficients, applied to the examples' own pictures."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from mien.examples.excerpts import Example
from mien.face.align import face_mask
from mien.face.track import Track
from mien.labels import REST
from mien.signals.geometry import STABLE
from mien.support.arrays import Floats

POOLED = 48


def looks_of(track: Track) -> Floats:
    """Each visible frame as a grey picture or, for a table, as landmarks that keep the head's turn."""
    track = track.take(track.visible)
    if track.crops.shape[1]:
        return track.crops / np.float32(255)
    if not track.landmarks.shape[1]:
        return np.zeros((len(track), 0, 2))
    points = track.landmarks[..., :2]
    centred = points - points[:, STABLE].mean(axis=1, keepdims=True)
    return np.asarray(centred / np.sqrt((centred[:, STABLE] ** 2).sum(axis=2).mean(axis=1))[:, None, None])


def on_face(track: Track) -> Floats | float:
    """Which of a track's pixels show the face in every frame, and not hair or what lies behind."""
    if track.front_end != "mesh":
        return 1.0
    frames = np.flatnonzero(track.visible)
    masks = [face_mask(mesh) for mesh in track.landmarks[frames[:: len(frames) // 8 + 1]]]
    return np.asarray(np.min(masks, axis=0))


class TaughtLooks:
    """How each example differs from its person's resting face."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._examples = examples
        self._rests: dict[str | None, Floats] = {}

    def change(self, example: Example) -> Floats:
        return np.asarray(
            (looks_of(example.track).mean(axis=0) - self._rest(example)) * on_face(example.track)
        )

    def strongest(self, example: Example) -> Floats:
        looks = looks_of(example.track)
        return np.asarray(looks[np.tensordot(looks, self.change(example), axes=2).argmax()])

    def _rest(self, example: Example) -> Floats:
        excerpt = example.excerpt
        if (background := excerpt.background()).any():
            return np.asarray(np.median(looks_of(excerpt.track.take(background)), axis=0))
        if excerpt.person not in self._rests:
            own = [one for one in self._examples if one.excerpt.person == excerpt.person]
            self._rests[excerpt.person] = _resting_look(
                own if len({one.label for one in own}) > 1 else self._examples
            )
        return self._rests[excerpt.person]


def _resting_look(examples: Sequence[Example]) -> Floats:
    by_label: dict[str, list[Example]] = defaultdict(list)
    for example in examples:
        by_label[example.label].append(example)
    pools = [
        np.concatenate([looks_of(example.track) for example in own[:POOLED]])
        for own in ([by_label[REST]] if REST in by_label else by_label.values())
    ]
    # Most actions leave most of the face alone, so their evenly weighted median is the face at rest.
    even = [pool[np.arange(POOLED) * len(pool) // POOLED] for pool in pools]
    return np.asarray(np.median(np.concatenate(even), axis=0))


def spread_over_frames(looks: Floats, change: Floats) -> Floats:
    """Share a clip's mean change from rest among its frames, by how much of it each one shows."""
    energy = float((change**2).sum()) + 1e-12
    strengths = np.maximum(1 + np.tensordot(looks - looks.mean(axis=0), change, axes=2) / energy, 0)
    return np.asarray(strengths[:, None, None] * change)


def calmest(rests: Floats, actions: Floats) -> Floats:
    """One resting face for a clip, from the frames that had the least action to take out."""
    sizes = np.sqrt((actions**2).sum(axis=(1, 2)))
    limit = float(np.quantile(sizes, 0.25))
    calm: Floats = rests[sizes <= limit]
    return np.asarray(np.median(calm, axis=0))
