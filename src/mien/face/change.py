"""Weigh the signs that something is in front of each part of a face, given how that face has lately looked.

An expression moves features about and adds thin lines. A cover brings a block of new colour, wipes a feature
out, or carries skin colour across the face's outline, and it makes the mesh network less sure of the face.
"""

import math
from functools import reduce

import cv2
import numpy as np

from mien.face.look import Look, median
from mien.face.skin import SIDE, X, Y, oval
from mien.support.arrays import Bools, Floats

# The rows of each of `PARTS`. The cheeks between them belong to neither.
PART_ROWS = np.array([Y[:, 0] < 0.42, Y[:, 0] > 0.54])
FACE = oval(0, 0.46, 0.39, 0.52) & (Y > 0.13)
RIM = ~oval(0, 0.46, 0.41, 0.54) & (Y > 0.25)
# Lids, teeth and tongues bring new colours to these.
EYES = oval(0.19, 0.335, 0.1, 0.05)
MOUTH = oval(0, 0.8, 0.21, 0.21)
LIPS = oval(0, 0.74, 0.17, 0.08)
FEATURES = LIPS | oval(0.19, 0.28, 0.17, 0.14) | oval(0, 0.58, 0.14, 0.06)
SKIN = FACE & ~MOUTH & ~FEATURES

# Colours are natural logarithms, so a difference of 0.1 is about a tenth.
FAINT_COLOUR, NEW_COLOUR, SKIN_COLOUR, REDDER = 0.06, 0.2, 0.3, 0.1
FEATURE_CONTRAST = 0.015
# Shares of how much a cell usually stands out.
WIPED, FADING = 0.25, 0.65
# The number of cells with each sign that alone means a cover. The face has about 600.
COVER_CELLS = (10, 36, 14, 70)
# Losing this share of its usual presence doubles the evidence against a face, and gaining it leaves none.
PRESENCE_DROP, MOST_WEIGHT = 0.15, 4
# Evidence that is worth watching.
HINT = 0.2
# A head that has just turned this many radians changes about as much as a small cover.
TURN = 0.2
# Seconds for the usual look to follow an ordinary change, and a doubtful one.
FOLLOW_SECONDS, DOUBT_SECONDS = 0.7, 14.0

# Every third is enough to estimate the light.
_SKIN_CELLS = np.flatnonzero(SKIN)[::3]
_UPPER_SKIN = np.count_nonzero(Y.take(_SKIN_CELLS) < 0.45)
_SIGN_WEIGHTS = np.kron(PART_ROWS.repeat(SIDE, axis=1), np.divide(1, COVER_CELLS)).astype(np.float32)
_SLOPES = np.column_stack([np.ones(X.size), X.ravel(), Y.ravel()]).astype(np.float32)
_FIT_SLOPES = np.linalg.pinv(_SLOPES[_SKIN_CELLS])
_NEIGHBOURS, _BLOCK = np.ones((3, 3), np.uint8), np.ones((2, 2), np.uint8)


class Change:
    """How a look differs from the usual one, once the light is allowed for.

    ``evidence`` has for each part 0 for no sign of a cover, and 1 or more for a clear one.
    ``drop`` is the loss of presence, in units of `PRESENCE_DROP`.
    """

    def __init__(self, look: Look, usual: Look, was_covered: Bools) -> None:
        self._look, self._usual = look, usual
        self._relit = _relit(usual.colours, look.colours)
        self._turn = (math.dist(look.pose, usual.pose) / TURN) ** 2
        signs = self._find_signs(LIPS if was_covered[1] else MOUTH)
        self._suspect = signs[0] | signs[1] | signs[2] | signs[3]
        # Only blocks count: wrinkles are lines.
        stacked = cv2.merge([cells.view(np.uint8) for cells in signs])
        blocks = cv2.morphologyEx(stacked, cv2.MORPH_OPEN, _BLOCK)
        evidence = _SIGN_WEIGHTS @ blocks.ravel().astype(np.float32)
        self.drop = (1 - look.presence / usual.presence) / PRESENCE_DROP
        evidence *= min(max(1 + self.drop, 0), MOST_WEIGHT)
        self.evidence = np.where(was_covered, evidence, evidence / (1 + self._turn))

    def _find_signs(self, any_colour: Bools) -> tuple[Bools, Bools, Bools, Bools]:
        """The cells with a new colour, a faint change, a feature wiped out, and skin across the outline."""
        now, before = self._look.colours, self._relit
        noise = float(median(_largest(cv2.absdiff(now, before)).take(_SKIN_CELLS)))
        skin = np.array([*median(_at_skin(before)), 0], float)
        off_skin, was_off_skin = _largest(cv2.absdiff(now, skin)), _largest(cv2.absdiff(before, skin))
        straying = off_skin - was_off_skin
        # A colour that a neighbouring cell had is only movement.
        novelty = _largest(
            cv2.max(now - cv2.dilate(before, _NEIGHBOURS), cv2.erode(before, _NEIGHBOURS) - now)
        )
        contrast, had_contrast = _contrast(now), _contrast(before)
        had_feature = had_contrast > FEATURE_CONTRAST
        self._drifting = (straying > FAINT_COLOUR) | (had_feature & (contrast < FADING * had_contrast))

        stretch, usual_stretch = self._look.stretch, self._usual.stretch
        in_view = (stretch > 0.3) & (np.abs(stretch - usual_stretch) < 0.45 * usual_stretch)
        judged = FACE & in_view & ~(EYES | (MOUTH & (now[..., 1] > skin[1] + REDDER)))
        # Where a feature was missing, a new colour is that feature coming back.
        plain, is_new = judged & ~(any_colour | (FEATURES & ~had_feature)), novelty > NEW_COLOUR
        is_blank = had_feature & (contrast < WIPED * had_contrast)
        is_skin_now = (novelty > NEW_COLOUR / 2) & (off_skin < FADING * was_off_skin)
        return (
            plain & is_new & (straying >= 0),
            plain & (is_blank | (novelty > FAINT_COLOUR + 2 * noise)),
            judged & FEATURES & (is_blank | is_skin_now),
            RIM & in_view & is_new & (straying < 0) & (off_skin < SKIN_COLOUR),
        )

    def followed(self, seconds: float, covered: Bools) -> Look:
        """The usual look after this long. It learns no cover, and what may be one creeping in only slowly."""
        look, usual = self._look, self._usual
        # Time without a face teaches nothing, so a long gap counts as short.
        fast = 1 - math.exp(-min(seconds, FOLLOW_SECONDS) / FOLLOW_SECONDS)
        slow = fast * min(FOLLOW_SECONDS / DOUBT_SECONDS + self._turn, 1)
        is_doubtful = cv2.dilate(self._suspect.view(np.uint8), _NEIGHBOURS).view(np.bool_) | self._drifting
        shares = np.where(is_doubtful, np.float32(slow), np.float32(fast))
        colours, presence_share = self._relit, slow if self.evidence.max() > HINT else fast
        if covered.any():
            # The light is not learnt either, as a large cover sways its estimate a little each time.
            colours = usual.colours
            shares[~(~covered @ PART_ROWS)] = presence_share = 0
        return Look(
            colours + cv2.merge([shares] * 3) * (look.colours - self._relit),
            usual.stretch + shares * (look.stretch - usual.stretch),
            usual.pose + fast * (look.pose - usual.pose),
            usual.presence + presence_share * (look.presence - usual.presence),
        )


def _relit(usual: Floats, now: Floats) -> Floats:
    """The usual colours under the present light: a gain and a gentle slope, which a cover hardly sways."""
    difference = _at_skin(now - usual)
    # A mask can hide half of the skin. The light's is the change that both halves show.
    upper, lower = median(difference[:_UPPER_SKIN]), median(difference[_UPPER_SKIN:])
    least, most = np.minimum(lower, 0), np.maximum(lower, 0)
    gain = upper.clip(least, most)
    plane = _FIT_SLOPES @ (difference - gain).clip(-0.1, 0.1)
    plane[0] += gain
    return np.asarray(usual + (_SLOPES @ plane).reshape(usual.shape))


def _contrast(colours: Floats) -> Floats:
    brightness = cv2.extractChannel(colours, 0)
    detail = cv2.absdiff(cv2.GaussianBlur(brightness, (3, 3), 0), cv2.blur(brightness, (5, 5)))
    return np.asarray(cv2.blur(detail, (3, 3)))


def _at_skin(colours: Floats) -> Floats:
    return colours.reshape(-1, 3).take(_SKIN_CELLS, axis=0)


def _largest(channels: np.ndarray) -> Floats:
    largest: Floats = reduce(np.maximum, channels.T).T
    return largest
