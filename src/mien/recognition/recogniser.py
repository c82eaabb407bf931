"""Name the action in clips, with the default recipe's descriptors."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mien.face.track import Track
from mien.recognition import people as offsets_of
from mien.recognition.dictionary import ExampleDictionary
from mien.recognition.recipe import RESTING, Judgement, Parts, People
from mien.recognition.settings import Settings
from mien.recognition.space import Space, group_means, mean_of
from mien.signals.descriptors import describe_clip
from mien.signals.layout import Layout
from mien.support.arrays import Bools, Floats, Ints

# No example is taken to show the least that its action can be: a new one may be this share of the usual.
WEAKEST = 0.7


@dataclass(frozen=True, eq=False)
class DescriptorRecogniser:
    """Two dictionaries of the same examples: as they were recorded, and with each person's offset removed.

    The first serves a clip that comes alone. The second serves once its person's offset is known.
    """

    descriptors: Floats
    ends: Floats
    groups: Ints
    people: People
    layout: Layout
    settings: Settings

    def judge(self, clips: Sequence[Floats], people: People, is_rest: Bools) -> Judgement:
        """Judge descriptors. Clips affect each other only if they name the same person."""
        descriptors, ends = np.array(clips).swapaxes(0, 1)
        evidence, strangeness = np.empty((len(clips), self.groups.max() + 1)), np.empty(len(clips))
        is_personal, presence = np.zeros(len(clips), bool), np.ones(len(clips))
        kinds = np.array([hash(np.isnan(clip).tobytes()) for clip in descriptors])
        for kind in np.unique(kinds):
            rows = np.flatnonzero(kinds == kind)
            taught = self._limited_to(descriptors[rows[0]])
            moved, is_personal[rows] = taught._personalise(descriptors, people, is_rest, rows)
            for personal in np.unique(is_personal[rows]).tolist():
                dictionary, picked = taught._dictionary(personal), is_personal[rows] == personal
                places = dictionary.space.place(moved[picked])
                evidence[rows[picked]] = found = dictionary.evidence(places)
                strangeness[rows[picked]] = dictionary.space.strangeness(places, found.argmax(axis=1))
                rises = (descriptors - ends)[rows[picked]]
                presence[rows[picked]] = taught._presence(
                    dictionary, moved[picked], rises, found.argmax(axis=1)
                )
        return Judgement(evidence, strangeness, is_personal, presence)

    def _presence(self, dictionary: ExampleDictionary, clips: Floats, rises: Floats, groups: Ints) -> Floats:
        """A slight action lies near rest. A clip shows it by where it lies, or by rising from its own ends.

        One half lies between rest and the weakest to be expected, which is lower the more the examples vary.
        """
        space, taught = dictionary.space, self.groups[self._shown]
        examples = space.linear(
            (self._levelled if dictionary is not self._alone else self.descriptors)[self._shown]
        )
        taught_rises = space.linear((self.descriptors - self.ends)[self._shown])
        means, usual = group_means(examples, taught), group_means(taught_rises, taught)
        usual /= (usual**2).sum(axis=1, keepdims=True) + 1e-12

        def progress(places: Floats, rises: Floats, groups: Ints) -> Floats:
            lying = 1 + ((places - means[groups]) * usual[groups]).sum(axis=1)
            return np.asarray(np.maximum(lying, (rises * usual[groups]).sum(axis=1)))

        own = progress(examples, taught_rises, taught)
        least = np.array([2 * own[taught == group].min() - 1 for group in range(len(means))]).clip(
            max=WEAKEST
        )
        shown = progress(space.linear(clips), space.linear(rises), groups)
        return np.asarray(0.5 + (2 * shown - least[groups]) / WEAKEST / 2)

    def take_apart(self, track: Track, person: str | None, ranking: Ints) -> Parts:
        taught = self._limited_to(descriptor := describe_clip(track))
        moved, is_personal = taught._personalise(
            descriptor[None], [person], np.zeros(1, bool), np.zeros(1, int)
        )
        dictionary = taught._dictionary(bool(is_personal[0]))
        place = dictionary.space.place(moved)
        best, second = dictionary.space.means[ranking[:2]]
        margins = np.bincount(self.layout.blocks, (place[0] - (best + second) / 2) * (best - second))
        cues: dict[str, float] = defaultdict(float)
        for (channel, statistic), margin in zip(self.layout.names, margins, strict=True):
            cues[channel.words[statistic != "level"]] += margin / (np.abs(margins).sum() + 1e-12)
        clip, coefficients, action = dictionary.parts(place)
        return Parts(clip.T, coefficients.T, action.T, (clip - action).T, dictionary.atom_examples, cues)

    def most_alike(self) -> tuple[int, int]:
        space = self._alone.space
        distances = space.distances(space.means) + np.diag(np.full(len(space.means), np.inf))
        return divmod(int(distances.argmin()), len(distances))

    def _limited_to(self, clip: Floats) -> DescriptorRecogniser:
        """This recogniser without the features that a clip lacks, as a still lacks movement."""
        lacking = np.isnan(clip)
        if np.isnan(self.descriptors[:, lacking]).all():
            return self
        descriptors = np.where(lacking, np.float32("nan"), self.descriptors)
        return replace(self, descriptors=descriptors)

    def _dictionary(self, personal: bool) -> ExampleDictionary:
        """The dictionary for clips whose person has been allowed for, or for those that come alone."""
        return self._personal if personal and self._offsets else self._alone

    def _personalise(self, clips: Floats, people: People, is_rest: Bools, rows: Ints) -> tuple[Floats, Bools]:
        """Some rows of ``clips``, each less its person's offset if that can be told, and whether it could."""
        moved, is_personal = clips[rows], np.zeros(len(rows), bool)
        names = np.array(people, object)
        for person in {people[row] for row in rows} - {None}:
            own = names[rows] == person
            shown, rest = moved[own & ~is_rest[rows]], clips[is_rest & (names == person)]
            if (offset := self._offset(str(person), shown, rest)) is not None:
                moved[own] -= offset
                is_personal[own] = True
        return moved, is_personal

    def _offset(self, person: str, shown: Floats, rest: Floats) -> Floats | None:
        is_level, taught_rest = self.layout.is_level, self._levelled[self.groups == RESTING]
        if len(rest) and len(taught_rest):
            return offsets_of.offset_from_rest(mean_of(rest), mean_of(taught_rest), is_level)
        if len(shown) > self.groups.max():
            found = offsets_of.offset_from_clips(shown, self._dictionary(True).space, self._alone.space)
            if found is not None:
                return found
        if len(rest):
            return offsets_of.offset_from_rest(mean_of(rest), self._likeliest_rest(mean_of(rest)), is_level)
        return self._offsets.get(person)

    def _likeliest_rest(self, rest: Floats) -> Floats:
        """With no rest among the examples, it is either one of the actions or what most of them share."""
        actions = group_means(self._levelled[self._shown], self.groups[self._shown])
        candidates = np.vstack([actions, np.median(actions, axis=0)])
        space = self._alone.space
        places = space.place(np.where(self.layout.is_level, np.vstack([candidates, rest]), np.nan))
        return np.asarray(candidates[np.linalg.norm(places[:-1] - places[-1], axis=1).argmin()])

    @property
    def _shown(self) -> Bools:
        return np.asarray(self.groups != RESTING)

    @cached_property
    def _offsets(self) -> dict[str, Floats]:
        descriptors = np.where(
            self._shown[:, None] | self.layout.is_level, self.descriptors, np.float32("nan")
        )
        groups = np.where(self._shown, self.groups, self.groups.max() + 1)
        return offsets_of.taught_offsets(descriptors, groups, self.people)

    @cached_property
    def _levelled(self) -> Floats:
        return offsets_of.without_offsets(self.descriptors, self.people, self._offsets)

    @cached_property
    def _alone(self) -> ExampleDictionary:
        return self._learn(self.descriptors)

    @cached_property
    def _personal(self) -> ExampleDictionary:
        return self._learn(self._levelled)

    def _learn(self, descriptors: Floats) -> ExampleDictionary:
        groups = self.groups[self._shown]
        return ExampleDictionary(Space(descriptors[self._shown], groups, self.layout), groups, self.settings)
