"""Where each statistic of each channel lies in a descriptor."""

from functools import cache
from typing import get_args

import numpy as np

from mien.face.track import FrontEnd
from mien.signals.channels import Statistic, channels_of


class Layout:
    """A block is one statistic of one channel. Blocks of equal weight count equally, whatever their widths.

    Attributes
    ----------
    names : list of (Channel, statistic)
        The blocks, in order.
    blocks, weights, usual, is_level, is_spread, partners : (features,)
        Each feature's block, that block's weight and usual size, its statistic, and its mirror image.
        The usual size keeps examples of someone sitting very still from making a slight turn look enormous.
    statistics, sources : (features,)
        Each feature's position in `Statistic`, and the column that it summarises, with channels side by side.
    """

    def __init__(self, front_end: FrontEnd) -> None:
        channels = channels_of(front_end)
        self.names = [(one, statistic) for one in channels for statistic in one.in_clips]
        self.blocks = np.repeat(np.arange(len(self.names)), [channel.width for channel, _ in self.names])
        sizes = [channel.in_clips[statistic] for channel, statistic in self.names]
        self.weights, self.usual = np.array(sizes)[self.blocks].T
        statistics = np.array([statistic for _, statistic in self.names])[self.blocks]
        self.is_level, self.is_spread = statistics == "level", statistics == "spread"
        self.statistics = np.array([get_args(Statistic).index(name) for name in statistics])
        firsts = dict(zip(channels, np.cumsum([0, *(one.width for one in channels)]), strict=False))
        self.sources = np.concatenate([firsts[one] + np.arange(one.width) for one, _ in self.names])
        self.partners = np.arange(len(self.blocks))
        for number, (channel, _) in enumerate(self.names):
            if channel.partners is not None:
                self.partners[self.blocks == number] = self.partners[self.blocks == number][channel.partners]


@cache
def layout(front_end: FrontEnd) -> Layout:
    return Layout(front_end)
