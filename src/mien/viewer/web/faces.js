// Where a face is in the picture.

import { indexAt, ROUNDING } from "./numbers.js";

/** @import { Box } from "./pieces.js" */

/**
 * @typedef {object} Face
 * @property {string} [name]
 * @property {ArrayLike<number>} times Of the analysed frames.
 * @property {ArrayLike<number | null>} boxes Four for each time, and null or NaN where it is unseen.
 * @property {boolean} [chosen] If any face is, the others are drawn faintly.
 */

// Frames can be analysed at a lower rate than they are shown, but a box is not held over a gap.
const HELD_SECONDS = 1;

/**
 * @param {Face} face
 * @param {number} time
 */
export function boxAt(face, time) {
  const index = indexAt(face.times, time + ROUNDING);
  return index >= 0 && time - face.times[index] < HELD_SECONDS ? boxOf(face, index) : null;
}

/**
 * The box that holds the face throughout a span, or null if it is not seen.
 * @param {Face} face
 * @param {number} start
 * @param {number} end
 */
export function boxDuring(face, start, end) {
  let all = boxAt(face, start);
  for (let index = indexAt(face.times, start) + 1; face.times[index] < end; index++) {
    const box = boxOf(face, index);
    if (!box) continue;
    const [left, top, right, bottom] = all ?? box;
    all = [Math.min(left, box[0]), Math.min(top, box[1]), Math.max(right, box[2]), Math.max(bottom, box[3])];
  }
  return all;
}

/**
 * @param {Face} face
 * @param {number} index
 * @returns {Box | null}
 */
function boxOf({ boxes }, index) {
  const [left, top, right, bottom] = [0, 1, 2, 3].map((edge) => boxes[4 * index + edge] ?? NaN);
  return right > left && bottom > top ? [left, top, right, bottom] : null;
}
