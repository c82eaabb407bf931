"""Video files, decoded by PyAV."""

import heapq
import logging
import math
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from mien.errors import ClipError
from mien.media.clip import MAX_PIXELS, Clip, Selection, check_size, frames_between
from mien.media.decoded import DecodedFrame, display_turn
from mien.media.frame import BlankFrame, Frame, View
from mien.media.machine import require_memory
from mien.media.packets import REORDER_DEPTH, Packet, PacketSource
from mien.support.arrays import Floats

HDR_TRANSFERS = {16, 18}
# FFmpeg's numbers for a field order that is unknown or progressive.
WHOLE_FRAMES = {0, 1}

Timed = tuple[float, av.VideoFrame | None]
"""A picture with its time. One that is lost or spoilt is None."""


class Video(Clip):
    """A video file, shown as a player would show it."""

    def __init__(self, path: Path, mirror: bool, fps: float | None) -> None:
        self._source = PacketSource(path, fps)
        super().__init__(path, self._source.duration)
        self.period = self._source.period
        self._mirror, self._is_rate_guessed = mirror, self._source.is_bare and fps is None
        self._is_stamped_in_order = self._source.is_bare or self._source.format == "avi"
        self._converter = VideoReformatter()
        self._views: dict[tuple[int, int], View] = {}
        self._turn: Floats | None = None
        stream = self._source.stream
        size = stream.codec_context.width, stream.codec_context.height
        self._stated_shape = size, stream.sample_aspect_ratio
        try:
            check_size(path, *size)
        except ClipError:
            self.close()
            raise

    def close(self) -> None:
        self._source.close()

    def measure_duration(self) -> float:
        deque(self._source.starting_by(self.duration - 1 if self.duration else -math.inf), maxlen=0)
        return self._source.end_reached

    def stated_duration(self) -> float:
        measured = self.measure_duration()
        return self.duration if self.duration and self._source.is_cut_short() else measured

    def sample_times(self) -> Floats:
        self.measure_duration()
        return self._source.sample_times()

    def key_times(self) -> Floats:
        self.measure_duration()  # Some files load their index only to seek.
        entries = self._source.stream.index_entries
        return np.array([self._source.time_of(entry.timestamp) for entry in entries if entry.is_keyframe])

    def _read(self, selection: Selection) -> Iterator[Frame]:
        previous, last_seen, view = None, None, None
        for time, picture in self._with_gaps_filled(self._pictures(selection), selection):
            if selection.is_late(time):
                return
            if picture:
                view = self._view(picture)
                if last_seen is not None and time < last_seen:
                    self._warn("its timestamps run backwards in places, and those frames are left out.")
                last_seen = time
            if selection.wants(time, previous):
                yield (
                    DecodedFrame(picture, time, view, self._converter)
                    if picture and view
                    else BlankFrame(time, view)
                )
            previous = time if previous is None else max(time, previous)
        if previous is None or (last_seen is None and selection.start <= 0):
            raise ClipError(f"{self.path}: none of its frames can be decoded. Copy or export it again.")
        if self._source.is_cut_short():
            ends = f"{self._source.end_reached:.1f} of {self.duration:.1f} s"
            self._warn(f"is cut short, at {ends}. The part that is there is used.", logging.ERROR)

    def _with_gaps_filled(self, pictures: Iterator[Timed], selection: Selection) -> Iterator[Timed]:
        """No frame is held over damage, or over a jump of the clock."""
        latest, was_lost = -self._source.period if selection.start <= 0 else None, False
        for time, picture in pictures:
            latest = time if latest is None else latest
            is_damaged, is_jump = was_lost or picture is None, time - latest > self._source.longest_step
            absent = frames_between(latest, time, self._source.period) if is_damaged or is_jump else []
            if is_damaged and any(map(selection.covers, absent if picture else [*absent, time])):
                self._warn("has damaged frames, in which no face is seen.", logging.ERROR)
            elif is_jump:
                self._warn(f"has no frames from {max(latest, 0):.1f} to {time:.1f} s, so no face is seen.")
            yield from ((empty, None) for empty in absent)
            yield time, picture
            latest, was_lost = max(time, latest), picture is None

    def _pictures(self, selection: Selection) -> Iterator[Timed]:
        """Pictures from the selection's lead-in on. Some key frames need earlier ones, so it may back up."""
        needed = target = selection.lead_in - REORDER_DEPTH * self._source.period * self._is_stamped_in_order
        while True:
            pictures = _without_spoilt(self._decode(self._source.starting_by(target), selection))
            first = list(islice(pictures, 1))
            if target <= 0 or (first and first[0][0] <= needed):
                pictures = chain(first, pictures)
                return _with_sorted_times(pictures) if self._is_stamped_in_order else pictures
            target -= 1 + 2 * (needed - target)

    def _decode(self, packets: Iterator[Packet], selection: Selection) -> Iterator[Timed]:
        decoder = self._source.stream.codec_context
        if not decoder.is_open:
            decoder.thread_count = 1
            decoder.options = {"max_pixels": str(MAX_PIXELS)}
            if decoder.name == "hevc":  # It would drop in silence the frames that build on a lost one.
                decoder.flags |= av.codec.context.Flags.output_corrupt
        decoder.flush_buffers()
        # An H.264 frame that no other refers to can be skipped without changing any other.
        may_skip = (
            decoder.name == "h264" and decoder.field_order in WHOLE_FRAMES and not self._is_stamped_in_order
        )
        lost: list[float] = []
        for packet, is_spare in chain(_marked_spare(packets, selection), [(None, False)]):
            decoder.skip_frame = "NONREF" if is_spare and may_skip else "DEFAULT"
            pictures = None if packet and packet.data is None else self._decoded(packet)
            if packet and pictures is None:
                heapq.heappush(lost, packet.time)
            for picture in pictures or ():
                if picture.pts is not None:
                    time = self._source.time_of(picture.pts)
                    while lost and lost[0] < time:
                        yield heapq.heappop(lost), None
                    yield time, picture
            while len(lost) > (REORDER_DEPTH if packet else 0):
                yield heapq.heappop(lost), None

    def _decoded(self, packet: Packet | None) -> list[av.VideoFrame] | None:
        """The pictures that a packet, or the stream's end, lets out. None if it is damaged."""
        decoder = self._source.stream.codec_context
        try:
            pictures = decoder.decode(packet.data if packet else None)
        except av.FFmpegError as error:
            require_memory(error, math.prod(self._stated_shape[0]))
            return None
        for picture in pictures:
            if picture.is_corrupt:
                require_memory(pixels=picture.width * picture.height)
        return pictures

    def _view(self, picture: av.VideoFrame) -> View:
        size = picture.width, picture.height
        if self._turn is None:
            self._turn = display_turn(picture)
            self._describe(is_mirrored=bool(np.linalg.det(self._turn) < 0))
        if size not in self._views:
            stated_size, stated_aspect = self._stated_shape
            decoder = self._source.stream.codec_context
            aspect = float((stated_aspect if size == stated_size else decoder.sample_aspect_ratio) or 1)
            width, height = round(size[0] * max(aspect, 1)), round(size[1] / min(aspect, 1))
            check_size(self.path, width, height)
            self._views[size] = View.of(width, height, self._turn, self._mirror)
        return self._views[size]

    def _describe(self, is_mirrored: bool) -> None:
        if is_mirrored:
            self._note(logging.INFO, f"{self.path}: is tagged as mirrored, so it is flipped as in a player.")
        if self._source.stream.codec_context.color_trc in HDR_TRANSFERS:
            self._warn("is HDR, and is read without tone mapping. Teach from HDR too, or export it as SDR.")
        if self._is_rate_guessed:
            rate = 1 / self._source.period
            self._warn(
                f"has no timestamps, so {rate:.4g} frames a second are assumed. Give the rate with --fps."
            )

    def _warn(self, text: str, level: int = logging.WARNING) -> None:
        self._note(level, f"{self.path}: {text}")


def _marked_spare(packets: Iterator[Packet], selection: Selection) -> Iterator[tuple[Packet, bool]]:
    """Each packet, and whether an earlier frame in its slot makes it of no use. Packets come out of order."""
    earliest: dict[float, float] = {}

    def noted(packet: Packet) -> tuple[Packet, float]:
        slot = selection.slot(packet.time)
        earliest[slot] = min(packet.time, earliest.get(slot, math.inf))
        if len(earliest) > 2 * REORDER_DEPTH:
            del earliest[next(iter(earliest))]
        return packet, slot

    coming, lead_in = map(noted, packets), selection.lead_in
    waiting = deque(islice(coming, REORDER_DEPTH))
    while waiting:
        waiting.extend(islice(coming, 1))
        packet, slot = waiting.popleft()
        yield packet, packet.time < lead_in or packet.time > earliest.get(slot, math.inf)


def _without_spoilt(pictures: Iterator[Timed]) -> Iterator[Timed]:
    """A decoder paints over damage, and builds on that until the next key frame."""
    is_spoilt = False
    for time, picture in pictures:
        is_spoilt = picture is None or picture.is_corrupt or (is_spoilt and not picture.key_frame)
        yield time, None if is_spoilt else picture


def _with_sorted_times(pictures: Iterator[Timed]) -> Iterator[Timed]:
    """For a container that stamps frames in decoding order: the pictures come in order, the times not."""
    times: list[float] = []
    waiting: deque[av.VideoFrame | None] = deque()
    for time, picture in pictures:
        heapq.heappush(times, time)
        waiting.append(picture)
        if len(waiting) > REORDER_DEPTH:
            yield heapq.heappop(times), waiting.popleft()
    yield from zip(sorted(times), waiting, strict=True)
