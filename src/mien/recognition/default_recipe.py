"""The default recipe: statistics of the channels of a tracked mesh, or of an OpenFace table."""

import numpy as np

from mien.annotations import Mark
from mien.face.subject import read_face
from mien.face.track import Track
from mien.recognition.recipe import Description, Recipe, Recogniser, Taught
from mien.recognition.recogniser import DescriptorRecogniser
from mien.signals.channels import channels_of
from mien.signals.descriptors import CLIP_RATE, describe_with_ends
from mien.signals.layout import layout
from mien.support.arrays import Floats


class DefaultRecipe(Recipe):
    name, front_end, method, lambda_l, lambda_g = "default", "mesh", "default", 8.0, 2.0
    can_scan = allows_for_people = True

    def track_of(self, mark: Mark, mirror: bool, fps: float | None) -> Track:
        # A clip's slightest movements count, and it is too short for skipping to save much.
        return read_face(mark.path, mark.start, mark.end, mark.face, CLIP_RATE, mirror, fps, may_skip=False)

    def describe(self, track: Track) -> Description:
        return describe_with_ends(track)

    def features(self, track: Track) -> Floats:
        channels = [channel.measure(track.take(track.visible)) for channel in channels_of(track.front_end)]
        return np.hstack([values for values in channels if not np.isnan(values).all()]).T.astype(np.float64)

    def recogniser(self, taught: Taught) -> Recogniser:
        clips, groups, people, front_end, settings = taught
        descriptors, ends = np.array(clips).swapaxes(0, 1)
        return DescriptorRecogniser(descriptors, ends, groups, people, layout(front_end), settings)


RECIPES = {"default": DefaultRecipe()}
