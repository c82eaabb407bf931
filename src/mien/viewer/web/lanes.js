// What a timeline holds, and where each part of it lies.

import { clamp } from "./numbers.js";

/**
 * @typedef {object} Span
 * @property {string} id
 * @property {number} start
 * @property {number} end
 * @property {string} label
 * @property {"marked" | "found"} kind By a person, or by mien.
 */

/**
 * @typedef {object} Curve
 * @property {ArrayLike<number | null>} values Null or NaN is a gap.
 * @property {ArrayLike<number>} [times]
 * @property {number} [step] Seconds between values that have no `times`.
 * @property {number} [low] By default, the least value.
 * @property {number} [high]
 * @property {number} [threshold]
 */

/**
 * @typedef {object} Lane
 * @property {string} id
 * @property {string} label
 * @property {string} [group] A heading, which neighbours share.
 * @property {number} [colour] As for `colourOf`.
 * @property {Span[]} [spans]
 * @property {Curve} [curve]
 * @property {boolean} [locked] No mark can be made in it.
 */

/** @typedef {{lane: Lane, span: Span}} Placed */
/** @typedef {"start" | "end" | "both"} Edge */
/** @typedef {{lane: Lane, span: Span | null, start: number, end: number, edge: Edge}} Change */
/** @typedef {{lane: string, start: number, end: number, span?: Span | null}} Draft */
/** @typedef {{lane: Lane, heading: string, top: number, height: number}} Row Its heading lies above its top. */

export const MISSING = "(missing)";
export const [RULER, HEADING, STRIP] = [26, 22, 26];
const [CURVE_ABOVE_STRIP, CURVE_ALONE] = [20, 44];
const [REACH, NARROWEST_WITH_EDGES] = [5, 8];
const SHORTEST_VIEW = 0.25;

/** The stretch of time that is shown across a `width` of pixels. */
export class View {
  start = 0;
  end = 1;
  duration = 0;
  width = 1;

  get length() {
    return this.end - this.start;
  }

  /** @param {number} time */
  x(time) {
    return ((time - this.start) / this.length) * this.width;
  }

  /** @param {number} x */
  time(x) {
    return clamp(this.start + (x / this.width) * this.length, 0, this.duration);
  }

  /**
   * Show this length from `start`, or the nearest thing to it within the recording.
   * @param {number} start
   * @param {number} length
   */
  set(start, length) {
    const allowed = this.allowed(length);
    this.start = clamp(start, 0, this.duration - allowed);
    this.end = this.start + allowed;
  }

  /** @param {number} length */
  allowed(length) {
    return clamp(length, SHORTEST_VIEW, this.duration);
  }
}

/**
 * @param {Lane[]} lanes
 * @returns {Row[]}
 */
export function layOut(lanes) {
  let bottom = RULER;
  return lanes.map((lane, index) => {
    const heading = lane.group === lanes[index - 1]?.group ? "" : (lane.group ?? "");
    const top = bottom + (heading ? HEADING : 0);
    const height = lane.curve && !lane.spans ? CURVE_ALONE : STRIP + (lane.curve ? CURVE_ABOVE_STRIP : 0);
    bottom = top + height;
    return { lane, heading, top, height };
  });
}

/** @param {Lane} lane */
export function selectable(lane) {
  return (lane.spans ?? []).filter((span) => span.label !== MISSING);
}

/**
 * The span under the pointer, and the part of it. Of several: the selected, a person's, and the shortest.
 * @param {Span[]} spans
 * @param {View} view
 * @param {number} x
 * @param {string | null} selectedId
 * @returns {{span: Span, edge: Edge} | null}
 */
export function spanAt(spans, view, x, selectedId) {
  const distance = (/** @type {Span} */ span) => Math.max(view.x(span.start) - x, x - view.x(span.end), 0);
  const edgeOf = (/** @type {Span} */ span) => {
    const [left, right] = [view.x(span.start), view.x(span.end)];
    const grip = right - left < NARROWEST_WITH_EDGES ? 0 : Math.min(REACH, (right - left) / 4);
    if (x < left + grip) return "start";
    return x > right - grip ? "end" : "both";
  };
  const isHeld = (/** @type {Span} */ span) => span.id === selectedId && edgeOf(span) !== "both";
  const [span] = spans
    .filter((one) => distance(one) <= REACH)
    .sort(
      (a, b) =>
        Number(isHeld(b)) - Number(isHeld(a)) ||
        distance(a) - distance(b) ||
        Number(b.kind === "marked") - Number(a.kind === "marked") ||
        a.end - a.start - (b.end - b.start),
    );
  return span ? { span, edge: edgeOf(span) } : null;
}
