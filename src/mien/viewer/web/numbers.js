/** Marks are kept to the millisecond, so a time this far before a frame means that frame. */
export const ROUNDING = 0.000501;

/**
 * @param {number} value
 * @param {number} low Wins if the two cross.
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}

/**
 * The index of the last time at or before `time`, or -1.
 * @param {ArrayLike<number>} times Increasing.
 * @param {number} time
 */
export function indexAt(times, time) {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (times[middle] <= time) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}
