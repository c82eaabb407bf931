// Draw a signal. However many values share a column of pixels, their peak is seen.

import { clamp, indexAt } from "./numbers.js";

/** @import { Pen } from "./canvas.js" */
/** @import { Curve, View } from "./lanes.js" */

/** @type {WeakMap<object, [number, number]>} */
const ranges = new WeakMap();

/**
 * @param {Pen} pen
 * @param {Curve} curve
 * @param {View} view
 * @param {number} top
 * @param {number} height
 * @param {string} colour
 */
export function drawCurve(pen, curve, view, top, height, colour) {
  const [low, high] = [curve.low ?? rangeOf(curve.values)[0], curve.high ?? rangeOf(curve.values)[1]];
  const y = (/** @type {number} */ value) =>
    top + height * (1 - clamp((value - low) / (high - low || 1), 0, 1));
  pen.fillStyle = colour;
  if (curve.threshold !== undefined) {
    pen.globalAlpha = 0.5;
    for (let x = 0; x < view.width; x += 6) pen.fillRect(x, Math.round(y(curve.threshold)), 3, 1);
  }
  // A bar for each of the screen's columns is far quicker to draw than a line that zigzags through them.
  const columns = Math.round(view.width * devicePixelRatio);
  const [width, { least, most }] = [view.width / columns, envelope(curve, view, columns)];
  pen.globalAlpha = 1;
  for (let column = 0; column < columns; column++) {
    if (least[column] > most[column]) continue;
    const peak = y(most[column]);
    pen.fillRect(column * width, peak - 0.6, width, y(least[column]) - peak + 1.2);
  }
}

/**
 * The range, in each column, of the line that joins the values.
 * @param {Curve} curve
 * @param {View} view
 * @param {number} columns
 */
function envelope({ values, times, step = 1 }, view, columns) {
  const [least, most] = [new Float64Array(columns).fill(Infinity), new Float64Array(columns).fill(-Infinity)];
  const reach = (/** @type {number} */ column, /** @type {number} */ value) => {
    if (value < least[column]) least[column] = value;
    if (value > most[column]) most[column] = value;
  };
  const [start, scale] = [view.start, columns / view.length];
  let [lastX, last] = [0, NaN];
  const first = Math.max(times ? indexAt(times, start) : Math.floor(start / step), 0);
  for (let index = first; index < values.length && lastX < columns; index++) {
    const x = ((times ? times[index] : index * step) - start) * scale;
    const value = values[index] ?? NaN;
    for (let border = Math.max(Math.floor(lastX) + 1, 0); border <= x && border <= columns; border++) {
      const crossing = last + ((value - last) * (border - lastX)) / (x - lastX);
      reach(border - 1, crossing);
      reach(border, crossing);
    }
    reach(Math.floor(x), value);
    lastX = x;
    last = value;
  }
  return { least, most };
}

/** @param {Curve["values"]} values */
function rangeOf(values) {
  let range = ranges.get(values);
  if (!range) {
    range = [Infinity, -Infinity];
    for (let index = 0; index < values.length; index++) {
      const value = values[index] ?? NaN;
      if (value < range[0]) range[0] = value;
      if (value > range[1]) range[1] = value;
    }
    ranges.set(values, range);
  }
  return range;
}
