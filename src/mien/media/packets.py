"""A video's compressed frames on a player's clock: opening, seeking and measuring without decoding."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, closing
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, cast

import av
import numpy as np

from mien.media.container import WatchedFile, main_stream, open_container
from mien.media.ends import HEADER_BYTES, lacks_its_end
from mien.media.machine import require_memory
from mien.support.arrays import Floats

# Files of these formats can be joined end to end, and players then carry the clock on over the join.
JOINABLE_FORMATS = {"mpegts", "mpeg"}
CLOCK_JUMP_SECONDS = 10.0
# A clock that jumps ahead and is back within this many frames was damaged.
WILD_FRAMES = 300
REORDER_DEPTH = 16


class Packet(NamedTuple):
    """One compressed frame, or None if it is lost, and the time at which it is shown."""

    data: av.Packet[av.VideoStream] | None
    time: float

    @property
    def is_key(self) -> bool:
        return self.data is not None and self.data.is_keyframe


class PacketSource:
    """The main video stream of a local file. ``fps`` serves only a bare stream, which has no timestamps."""

    def __init__(self, path: Path, fps: float | None = None) -> None:
        self.path = path
        self._open()
        self.format = self._container.format.name
        self.is_bare = av.format.Flags.no_timestamps in av.format.Flags(self._container.format.flags)
        stated_rate = self.stream.codec_context.framerate if self.is_bare else self.stream.guessed_rate
        self.period = 1 / float((self.is_bare and fps) or stated_rate or 25)
        self.longest_step = CLOCK_JUMP_SECONDS + REORDER_DEPTH * self.period
        self._tick = float(self.stream.time_base or 1)
        self._origin = 0 if self.is_bare else (self._container.start_time or 0) / av.time_base
        self.duration = None if self.is_bare else self._stated_duration()
        self.end_reached = 0.0
        self.has_joins = self._has_broken_off = False
        self._read_to = 0

    def _open(self) -> None:
        with ExitStack() as opened:
            self._file = opened.enter_context(WatchedFile(str(self.path)))
            self._container = opened.enter_context(open_container(self._file, self.path))
            self.stream = main_stream(self._container, self.path)
            self.close = opened.pop_all().close
        # Matroska passes over damage in silence. It shows only as bytes that are in no stream.
        self._is_matroska = "matroska" in self._container.format.name
        for other in self._container.streams:
            if other.index != self.stream.index and not self._is_matroska:
                other.discard = av.stream.Discard.all
        self._is_at_start = True

    def time_of(self, timestamp: int) -> float:
        return round(timestamp * self._tick - self._origin, 9)

    def _stated_duration(self) -> float | None:
        if self.format == "avi" and self.stream.frames:  # FFmpeg scales a cut file's duration to its size.
            return self.time_of(self.stream.frames)
        if self.stream.duration:
            return self.time_of((self.stream.start_time or 0) + self.stream.duration)
        if not self._container.duration:
            return None
        # Matroska counts its duration from zero, wherever the first frame is.
        return self._container.duration / av.time_base - self._origin * self._is_matroska

    def is_cut_short(self) -> bool:
        """After reading to the end: whether frames that the file once had are not there."""
        if self.has_joins or self.end_reached + 2.5 * self.period >= (self.duration or 0):
            return False
        return self._has_broken_off or lacks_its_end(self.path, self.format, self._read_to)

    def sample_times(self) -> Floats:
        """After reading to the end: the times of enough frames to show where the clock jumps."""
        indexed = np.array([0, *(self.time_of(entry.timestamp) for entry in self.stream.index_entries)])
        if np.diff(indexed, append=self.end_reached).max() < 2 * CLOCK_JUMP_SECONDS:
            return indexed
        return np.fromiter((packet.time for packet in self.starting_by(-math.inf)), float)

    def starting_by(self, time: float) -> Iterator[Packet]:
        """Packets in decoding order, from the last key frame at or before ``time``."""
        margin = 0.0
        while time - margin > 0 and self._seek(time - margin):
            packets = self._demux()
            first_key = next((packet for packet in packets if packet.is_key), None)
            if first_key and first_key.time <= time:
                return _from_last_key(chain([first_key], packets), time)
            margin = 4 * margin + 1
        if not self._is_at_start:
            self.close()
            self._open()
        return _from_last_key(self._demux(), time)

    def _seek(self, time: float) -> bool:
        # After a seek in an MPEG program stream, times are guesses.
        if self.is_bare or self.format == "mpeg":
            return False
        if self.format in JOINABLE_FORMATS and _has_joins(self.path, self.path.stat().st_ctime):
            return False
        self._is_at_start = False
        try:
            self._container.seek(math.floor((time + self._origin) / self._tick), stream=self.stream)
        except av.FFmpegError, OverflowError:
            return False
        finally:
            self._file.check()
        return True

    def _demux(self) -> Iterator[Packet]:
        self._is_at_start, self.end_reached, latest = False, 0.0, -math.inf
        for packet in _without_wild_times(self._stamped(), self.longest_step):
            data, time = packet
            if time > latest:
                shown_for = data.duration * self._tick if data and data.duration and not self.is_bare else 0
                latest = time
                self.end_reached = time + (shown_for if 0 < shown_for < self.longest_step else self.period)
            yield packet

    def _stamped(self) -> Iterator[Packet]:
        """Packets on one clock, and a lost one where there is both damage and a gap in time."""
        step = max(round(self.period / self._tick), 1)
        is_joinable, shift, last_stamp, last_decoded = self.format in JOINABLE_FORMATS, 0, -step, None
        latest = None
        for data, is_near_damage in self._stored():
            stamp = data.dts if data.pts is None or self.format == "avi" else data.pts
            stride = 0 if latest is None or stamp is None else stamp + shift - latest
            if is_joinable and data.dts is not None:
                stride = data.dts - last_decoded if last_decoded else 0
                if last_decoded and not 0 <= stride * self._tick < CLOCK_JUMP_SECONDS:
                    shift, stride, self.has_joins = shift + step - stride, step, True
                last_decoded = data.dts
            if latest is not None and is_near_damage and stride > 2.5 * step:
                yield Packet(None, self.time_of(latest + step))
            data.pts = last_stamp = last_stamp + step if stamp is None or self.is_bare else stamp + shift
            latest = last_stamp if latest is None else max(latest, last_stamp)
            yield Packet(data, self.time_of(last_stamp))

    def _stored(self) -> Iterator[tuple[av.Packet[av.VideoStream], bool]]:
        """The stream's packets as they lie in the file, and whether bytes are missing just before each."""
        read_to, since_damage = 0, math.inf
        try:
            for data in self._container.demux() if self._is_matroska else self._container.demux(self.stream):
                self._file.check()
                if self._is_matroska and data.pos:
                    if read_to and data.pos > read_to + HEADER_BYTES:
                        since_damage = 0
                    size = data.size + sum(side.data_size for side in data.iter_sidedata())
                    self._read_to = read_to = max(read_to, data.pos) + size
                if data.size and data.stream_index == self.stream.index:
                    since_damage = 0 if data.is_corrupt else since_damage + 1
                    # A parser lets packets out late, so the flag can be on one before the damaged one.
                    yield cast("av.Packet[av.VideoStream]", data), since_damage <= 2
        except IndexError:  # PyAV trips at the file's end over a stream that began after its header.
            pass
        except av.FFmpegError as error:
            require_memory(error)
            self._has_broken_off = True
        self._file.check()


@lru_cache(maxsize=64)
def _has_joins(path: Path, _changed_at: float) -> bool:
    """Whether the clock jumps anywhere in the file, which leaves a timestamp no guide for seeking."""
    with closing(PacketSource(path)) as source:
        return any(source.has_joins for _ in source.starting_by(-math.inf))


def _without_wild_times(packets: Iterator[Packet], longest_step: float) -> Iterator[Packet]:
    """A packet that is stamped far ahead of those both before and after it is lost."""
    previous = math.inf
    for first in packets:
        run = [first, *islice(packets, WILD_FRAMES if first.time > previous + longest_step else 0)]
        for packet in run:
            is_wild = len(run) > REORDER_DEPTH and packet.time > run[-1].time + longest_step
            previous = previous if is_wild else packet.time
            yield Packet(None, previous) if is_wild else packet


def _from_last_key(packets: Iterator[Packet], time: float) -> Iterator[Packet]:
    held: list[Packet] = []
    for packet in packets:
        if packet.is_key and 0 < packet.time <= time:
            held.clear()
        held.append(packet)
        if packet.time > time:
            break
    return chain(held, packets)
