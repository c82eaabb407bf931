// A piece is a stretch of a recording as mien sends it. Here its frames become pictures.

/** @typedef {[left: number, top: number, right: number, bottom: number]} Box In the recording's pixels. */

/**
 * @typedef {object} StoredFrame One that is lost or damaged has only its time.
 * @property {number} time
 * @property {Box} [region] The part of the recording's picture that it shows.
 * @property {string} [data] VP8, in base64.
 * @property {boolean} [key] Whether `data` needs no earlier frame.
 * @property {[number, number][][]} [points] In place of `data`, each face's landmarks.
 */

/**
 * @typedef {object} Piece Every frame that is on screen from `start` up to `end`.
 * @property {number} start
 * @property {number} end
 * @property {StoredFrame[]} frames
 * @property {number | null} next The time of the frame after these.
 */

/**
 * @typedef {object} Frame On screen from `time` up to `end`.
 * @property {number} time
 * @property {number} end
 * @property {Box} [region]
 * @property {VideoFrame} [picture]
 * @property {[number, number][][]} [points]
 */

/**
 * The caller must close the pictures.
 * @param {Piece} piece
 * @param {number} duration Where the recording's last frame ends.
 * @returns {Promise<Frame[]>}
 */
export async function decode(piece, duration) {
  const pictures = await picturesOf(piece.frames);
  return piece.frames.map(({ time, region, points }, index) => {
    const end = piece.frames[index + 1]?.time ?? piece.next ?? Math.max(duration, time);
    return { time, end, region, points, picture: pictures.get(index) };
  });
}

/** @param {StoredFrame[]} frames */
async function picturesOf(frames) {
  /** @type {Map<number, VideoFrame>} */
  const pictures = new Map();
  if (!frames.some((frame) => frame.data)) return pictures;
  if (!("VideoDecoder" in globalThis)) {
    throw new Error("Video needs a current browser, and a page opened from this computer or over HTTPS.");
  }
  // A failure also rejects the flush below.
  const decoder = new VideoDecoder({
    output: (picture) => pictures.set(picture.timestamp, picture),
    error() {},
  });
  // A hardware decoder stalls when more than a few of its pictures are kept.
  decoder.configure({ codec: "vp8", hardwareAcceleration: "prefer-software" });
  for (const [timestamp, { data, key }] of frames.entries()) {
    if (data)
      decoder.decode(new EncodedVideoChunk({ type: key ? "key" : "delta", timestamp, data: bytesOf(data) }));
  }
  await decoder.flush();
  decoder.close();
  return pictures;
}

/** @param {string} base64 */
export function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}
