"""Notice a hand or an object in front of a face, which the mesh network fits without complaint."""

import math

import cv2
import numpy as np

from mien.face.change import FOLLOW_SECONDS, HINT, Change
from mien.face.look import LOGARITHM, Look
from mien.face.mesh import Mesh
from mien.face.skin import flatten
from mien.face.track import PARTS
from mien.support.arrays import Bools, Floats, Pixels

# Evidence that keeps a cover going, shows that one came off, and starts one in a frame.
STILL_COVERED, LIFTED, SURE = 0.45, 1.4, 3.0
# Blur can look a little like a cover, so a weak one has to last. Any is held for a moment after it ends.
WEAK_SECONDS, HOLD_SECONDS = 0.11, 0.15
# After this long, glasses put on or hair let down are part of the face. Weak evidence lapses sooner.
ACCEPT_SECONDS = 20.0
# A change that costs no presence is probably no cover, and lapses in this share of the time.
LEAST_DROP = 0.1
# A face with this many times the usual presence is barer than usual.
BARER = 1.12
# A sure verdict stands for this long while the face changes by less than this.
STEADY_LEVELS, STEADY_SECONDS = 34, 0.45
# At a cut, the face and the picture around it change this much even where they change least.
CUT_IN_FACE, CUT_IN_PICTURE = 0.08, 0.2
# The share of the usual presence that a face keeps over a cut: from a clear face, and a covered one.
CUT_PRESENCE = (0.6, 0.9)

_NEITHER, _NO_EVIDENCE = np.zeros(len(PARTS), bool), np.zeros(len(PARTS))


class CoverWatch:
    """Watches one face, and compares it with how it looked when it was last bare."""

    # By part: the evidence against it, and whether it has changed enough to count as covered.
    _evidence: Floats
    _changed: Bools
    # The look that watching began with, and the presence since then while nothing was changed.
    _first: Look
    _presence_sum: float
    _judgements: int

    def __init__(self, mesh: Mesh, pose: Floats, time: float) -> None:
        self._last, self._judged_at, self._began_at = mesh, time, time
        self._suspected_for = np.zeros(len(PARTS))
        self._revealed: list[tuple[float, float, Bools]] = []
        look = Look.of(mesh, pose)
        self._plain = self._began_plain = look.plainly_covered(_NEITHER)
        self._covered_at = np.where(self._plain, time, -math.inf)
        self._begin(look, time)

    def seen(self, mesh: Mesh, pose: Floats, time: float) -> Bools:
        """Whether each part is bare in this frame, which follows the last one given."""
        if not self._is_steady(mesh, time):
            look = Look.of(mesh, pose)
            self._plain = look.plainly_covered(self._plain)
            self._judge(mesh, look, time)
            self._last, self._judged_at = mesh, time
            self._covered_at[self._changed | self._plain] = time
        return self._covered_at < min(time - HOLD_SECONDS, self._judged_at)

    def is_settled(self, time: float) -> bool:
        """Whether no cover is coming, going or being watched for its end, so that frames may be left out."""
        is_held = (time - HOLD_SECONDS <= self._covered_at) & (self._covered_at < self._judged_at)
        return not (self._is_unsure() or (self._changed | is_held).any())

    def covered_in_hindsight(self, time: float) -> list[Bools]:
        """Which parts were covered at this time, as each cover that has since come off has shown."""
        return [parts for start, end, parts in self._revealed if start <= time < end]

    def _judge(self, mesh: Mesh, look: Look, time: float) -> None:
        """A change is a new shot, a cover that came off, or else is weighed as a cover that came on."""
        usual = self._usual
        change = Change(look, usual, self._changed)
        evidence = change.evidence.max()
        is_barer = look.presence > BARER * usual.presence
        lifted = Change(usual, look, _NEITHER).evidence if is_barer else _NO_EVIDENCE
        is_confident = look.presence > CUT_PRESENCE[bool(self._changed.any())] * usual.presence
        is_new_shot = max(evidence, *lifted) > HINT and is_confident and is_cut(mesh, self._last)
        if is_new_shot or (self._began_plain & ~self._plain).any() or self._endured > ACCEPT_SECONDS:
            self._begin(look, time)
        elif lifted.max() > LIFTED:
            self._reveal(look, lifted > LIFTED, time)
        else:
            self._follow(look, change, time - self._judged_at)

    def _follow(self, look: Look, change: Change, elapsed: float) -> None:
        self._suspected_for = np.where(self._evidence >= 1, self._suspected_for + elapsed, 0)
        needed = np.where(self._changed, STILL_COVERED, np.where(self._suspected_for > WEAK_SECONDS, 1, SURE))
        self._changed, self._evidence = change.evidence >= needed, change.evidence
        self._usual = change.followed(elapsed, self._changed | self._plain)
        if not self._changed.any():
            self._endured = 0.0
            self._presence_sum += look.presence
            self._judgements += 1
        elif not self._plain.any():
            certainty = min((change.evidence.max() / SURE) ** 2, max(change.drop, LEAST_DROP), 1)
            self._endured += min(elapsed, 1) / certainty

    def _reveal(self, look: Look, parts: Bools, time: float) -> None:
        """A cover came off these parts. It was there all along if the first look and the presence say so."""
        first = self._first._replace(presence=self._presence_sum / self._judgements)
        parts = parts & (Change(first, look, _NEITHER).evidence > STILL_COVERED)
        if parts.any() and look.presence > BARER * first.presence:
            # Over longer, drifting light alone can make the first look seem covered.
            self._revealed.append((max(self._began_at, time - ACCEPT_SECONDS), time, parts))
            self._first = look
        self._adopt(look)

    def _begin(self, look: Look, time: float) -> None:
        """Forget the earlier looks."""
        self._first = look
        if not self._began_plain.any():
            self._began_at = time
        # A cover takes a moment to leave, so the first looks without it may still hold its edge.
        self._began_plain = self._plain | (self._began_plain & (time - self._covered_at < FOLLOW_SECONDS))
        self._presence_sum, self._judgements = look.presence, 1
        self._adopt(look)

    def _adopt(self, look: Look) -> None:
        self._usual, self._changed, self._evidence, self._endured = look, _NEITHER, _NO_EVIDENCE, 0.0

    def _is_unsure(self) -> bool:
        return any(HINT < evidence < SURE for evidence in self._evidence.tolist())

    def _is_steady(self, mesh: Mesh, time: float) -> bool:
        if self._is_unsure() or time - self._judged_at >= STEADY_SECONDS:
            return False
        change = cv2.blur(cv2.absdiff(mesh.flat[0], self._last.flat[0]), (3, 3))
        return cv2.norm(change, cv2.NORM_INF) < STEADY_LEVELS


def is_cut(mesh: Mesh, last: Mesh) -> bool:
    """Whether everything changed at once. A cover leaves part of the face, or of the picture, alone."""
    before, _ = last.flat
    if _least_change(mesh.flat[0], before) < CUT_IN_FACE:
        return False
    same_place, _ = flatten(mesh.patch.rgb, mesh.seen_in_patch(last.landmarks))
    return _least_change(same_place, before) > CUT_IN_PICTURE


def _least_change(one: Pixels, other: Pixels) -> float:
    """How unlike the steadiest quarter of two flattened faces is: 0 for the same detail, 1 for unrelated."""
    first, second = _detail(one), _detail(other)
    change, detail = (
        cv2.resize(energy, (4, 4), interpolation=cv2.INTER_AREA)
        for energy in ((first - second) ** 2, first**2 + second**2 + 1e-4)
    )
    return float(np.sort(change / detail, axis=None)[3])


def _detail(pixels: Pixels) -> Floats:
    brightness = LOGARITHM.take(pixels[..., 1])
    return np.asarray(brightness - cv2.blur(brightness, (5, 5)))
