"""Recordings whose frames carry their own number, as eight stripes."""

import av
import numpy as np

# The same as `number_of`, for the picture in the middle of a canvas.
NUMBER_ON_CANVAS = """(canvas) => {
    const side = Math.min(canvas.width, canvas.height), pen = canvas.getContext("2d");
    const stripe = (bit) => (canvas.width - side) / 2 + (side * (bit + 0.5)) / 8;
    const isLit = (bit) => pen.getImageData(stripe(bit), canvas.height / 2, 1, 1).data[1] > 128;
    return [0, 1, 2, 3, 4, 5, 6, 7].reduce((number, bit) => number + (isLit(bit) << bit), 0);
}"""


def picture_of(number, side=64):
    stripes = np.repeat(np.uint8([215 * (number >> bit & 1) + 20 for bit in range(8)]), side // 8)
    return np.ascontiguousarray(np.broadcast_to(stripes[None, :, None], (side, side, 3)))


def number_of(rgb):
    height, width = rgb.shape[:2]
    return sum(int(rgb[height // 2, width * (2 * bit + 1) // 16, 1] > 128) << bit for bit in range(8))


def write_numbered(path, count=75, rate=25, codec="h264"):
    with av.open(str(path), "w") as file:
        stream = file.add_stream(codec, rate, width=64, height=64)
        for number in range(count):
            file.mux(stream.encode(av.VideoFrame.from_ndarray(picture_of(number))))
        file.mux(stream.encode())
    return path
