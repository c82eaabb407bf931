"""What a detector chooses among: how each named signal sits and moves, and the detail of each part."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple

import numpy as np

from mien.detection.movement import KINDS
from mien.face.openface import MIRROR
from mien.face.track import PARTS, FrontEnd, Part, Track
from mien.signals.channels import Channel, channels_of
from mien.signals.named import Signal, measure_signals, signals_of
from mien.support.arrays import Floats


class Column(NamedTuple):
    """A signal or, since most actions move both sides alike, the mean or half the difference of its sides."""

    signal: Signal
    sides: Literal["both", "lopsided"] | None

    @property
    def name(self) -> str:
        return f"{self.signal.name}_{self.sides}" if self.sides else self.signal.name

    @property
    def points(self) -> list[int]:
        return [*self.signal.points, *(MIRROR[list(self.signal.points)] if self.sides else ())]

    def words(self, rises: bool, kind: str) -> str:
        """What a face does that raises or lowers one of its `KINDS`."""
        noun, up, down = self.signal.words
        if kind != "level":
            subject = f"the {noun}s move" if self.sides else f"the {noun} {up}" + f" and {down}" * rises
            subject += " again and again" * (kind == "swing")
            return subject + " unevenly" * (self.sides == "lopsided") + " less" * (not rises)
        if self.sides == "both":
            return f"both {noun}s {(up if rises else down).removesuffix('s')}"
        if self.sides:
            return f"the {'right' if rises else 'left'} {noun} {down} more than the other"
        return f"the {noun} {up if rises else down}"


class Detail(NamedTuple):
    """The many unnamed numbers of one channel on one part of the face."""

    channel: Channel
    part: Part

    @property
    def name(self) -> str:
        return f"{self.channel.name}_{self.part}"

    @property
    def points(self) -> list[int]:
        return [*range(17, 27), *range(36, 48)] if self.part == "eyes" else [*range(31, 36), *range(48, 60)]

    @property
    def words(self) -> str:
        return (
            f"the fine {self.channel.name} of the {'upper' if self.part == 'eyes' else 'lower'} face changes"
        )


class Population(NamedTuple):
    """For each named feature: its usual value at rest, and how it varies between people and within one."""

    rest: Floats
    between: Floats
    within: Floats


@cache
def columns_of(front_end: FrontEnd) -> list[Column]:
    return [
        Column(signal, sides)
        for signal in signals_of(front_end)
        for sides in (("both", "lopsided") if signal.is_sided else (None,))
    ]


def feature_names(front_end: FrontEnd) -> list[str]:
    return [f"{column.name} {kind}" for kind in KINDS for column in columns_of(front_end)]


@cache
def details_of(front_end: FrontEnd) -> list[Detail]:
    return [Detail(one, part) for one in channels_of(front_end) if one.is_upper is not None for part in PARTS]


def measure_columns(track: Track) -> Floats:
    """Frames × `columns_of`. NaN where one cannot be seen or measured."""
    return as_columns(measure_signals(track))


def as_columns(signals: Mapping[Signal, Floats]) -> Floats:
    """`measure_columns`, given `measure_signals`."""
    columns = []
    for signal, values in signals.items():
        # Folded, so that the roll of a face that is upside down does not leap from 180° to -180°.
        values = (
            np.degrees(np.arcsin(np.sin(np.radians(2 * values)))) / 2 if signal.name == "roll" else values
        )
        values = values if signal.floor is None else np.log(values.clip(0) + signal.floor)
        columns.append(values @ [[0.5, 0.5], [0.5, -0.5]] if signal.is_sided else values)
    return np.hstack(columns, dtype=np.float32)


def measure_details(track: Track, wanted: list[Detail]) -> list[Floats]:
    """Frames × width for each."""
    channels = {detail.channel for detail in wanted}
    measured = {channel: np.asarray(channel.measure(track), np.float32) for channel in channels}
    return [
        track.where_seen(part, np.compress(channel.is_upper == (part == "eyes"), measured[channel], axis=1))
        for channel, part in wanted
    ]


@cache
def population(front_end: FrontEnd) -> Population:
    """As benchmarks/fit_population.py measured it. A signal that it has not seen is taken to vary little."""
    table = json.loads(files("mien.detection").joinpath("population.json").read_text())[front_end]
    return Population(*np.array([table.get(name, [0, 0, 0]) for name in feature_names(front_end)]).T)
