"""Sort the appearances of a whole recording into people, and never join two that were seen together.

The surest joins come first, so that what is known of a person's company reaches all of their appearances
before any doubtful join is tried.
"""

from bisect import bisect, insort
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from mien.face.sightings import SAME_PLACE, Sighting, apart, apart_while_together, pooled, seconds_in, unit
from mien.support.arrays import Floats

# Unlikeness of looks, beyond which a face is someone else's.
STRANGER_LOOKS, STRANGER_IN_SEAT_LOOKS = 0.35, 0.6
PLACE_WEIGHT = 0.05
ROUNDS = 16
# Each face is compared with this many of the longest-seen, which keeps the time linear.
CANDIDATES = 256
# To share less than this, and less than this share of their time, is not to meet: shots can dissolve.
FLICKER_SECONDS, FLICKER_SHARE = 0.25, 0.1

Key = tuple[int, int]
"""An appearance's chunk, and its index in that chunk."""


@dataclass(eq=False)
class Person:
    """Appearances that are taken for one face.

    Attributes
    ----------
    keys, company : set
        Its own appearances, and those that it was seen beside.
    runs : list of Sighting
        Its appearances in order of time, joined over the borders of chunks.
    """

    keys: set[Key]
    company: set[Key]
    runs: list[Sighting]
    signature: Floats
    seconds: float

    def absorb(self, other: Person) -> None:
        self.keys |= other.keys
        self.company |= other.company
        for run in other.runs:
            insort(self.runs, run, key=_start)
        self.signature = self.signature + other.signature
        self.seconds += other.seconds

    def distance_to(self, run: Sighting) -> float:
        """How far a run is from where this person was just before it, or just after."""
        index = bisect(self.runs, _start(run), key=_start)
        before, after = self.runs[max(index - 1, 0) : index], self.runs[index : index + 1]
        return min([apart(other, run) for other in before] + [apart(run, other) for other in after])


def find_people(seen: Mapping[Key, Sighting]) -> list[Person]:
    """The people in a recording, given its appearances, of which there is at least one, in order of chunk."""
    chunks: dict[int, list[Key]] = defaultdict(list)
    for key in sorted(seen, key=lambda key: _start(seen[key])):
        chunks[key[0]].append(key)
    owners = _over_borders(seen, chunks)
    for keys in chunks.values():
        for one, other in _overlapping(seen, keys):
            shared = np.intersect1d(seen[one].times, seen[other].times)
            shorter = min(owners[one].seconds, owners[other].seconds)
            if len(shared) and seconds_in(shared) >= min(FLICKER_SECONDS, FLICKER_SHARE * shorter):
                owners[one].company.add(other)
                owners[other].company.add(one)
    people = list(dict.fromkeys(owners.values()))
    for limit in np.linspace(0, STRANGER_IN_SEAT_LOOKS, ROUNDS + 1)[1:]:
        people = _joined(people, limit)
    return people


def place_cost(distance: float) -> float:
    """What a distance in face sizes adds to unlikeness. It is little, and decides between look-alikes."""
    return PLACE_WEIGHT * distance / (1 + distance / 2)


def _over_borders(seen: Mapping[Key, Sighting], chunks: Mapping[int, list[Key]]) -> dict[Key, Person]:
    """A person for each appearance. Two chunks that show a face in the same frames and place share one."""
    earlier: dict[Key, Key] = {}
    for chunk, keys in chunks.items():
        ending = [key for key in chunks.get(chunk - 1, []) if seen[key].times[-1] >= _start(seen[keys[0]])]
        pairs = sorted(
            (-unit(seen[one].signature) @ unit(seen[other].signature) + np.median(away), one, other)
            for one in ending
            for other in keys
            if _start(seen[other]) <= seen[one].times[-1]
            and len(away := apart_while_together(seen[one], seen[other]))
            and np.median(away) < SAME_PLACE
        )
        for _, one, other in pairs:
            if one in ending and other not in earlier:
                ending.remove(one)
                earlier[other] = one
    chains: dict[Key, list[Key]] = {}
    for key in seen:
        chains[key] = chains[earlier[key]] if key in earlier else []
        chains[key].append(key)
    owners: dict[Key, Person] = {}
    for chain in (chain for key, chain in chains.items() if key not in earlier):
        run = pooled([seen[key] for key in chain])
        owners |= dict.fromkeys(chain, Person(set(chain), set(), [run], run.signature, run.seconds))
    return owners


def _overlapping(seen: Mapping[Key, Sighting], keys: list[Key]) -> Iterator[tuple[Key, Key]]:
    """The pairs whose spans overlap, among appearances that are in order of their starts."""
    going: list[Key] = []
    for key in keys:
        going = [other for other in going if seen[other].times[-1] >= _start(seen[key])]
        yield from ((other, key) for other in going)
        going.append(key)


def _joined(people: list[Person], limit: float) -> list[Person]:
    """Join each person to the likeliest of those seen for longer, if that costs less than the limit."""
    kept: list[Person] = []
    looks = np.zeros((CANDIDATES, len(people[0].signature)), np.float32)
    for person in sorted(people, key=lambda person: -person.seconds):
        unlike = 1 - looks[: len(kept)] @ unit(person.signature)
        cost, best = limit, None
        for index in np.argsort(unlike, kind="stable"):
            if unlike[index] >= cost:
                break
            if person.company.isdisjoint(kept[index].keys):
                away = kept[index].distance_to(person.runs[0])
                # The briefer the look, the more the place counts.
                own = unlike[index] + place_cost(away) / max(person.seconds, 1) ** 0.5
                if own < cost and (unlike[index] < STRANGER_LOOKS or away < SAME_PLACE):
                    cost, best = own, index
        if best is None:
            best = len(kept)
            kept.append(person)
        else:
            kept[best].absorb(person)
        looks[best : best + 1] = unit(kept[best].signature)
    return kept


def _start(seen: Sighting) -> float:
    return float(seen.times[0])
