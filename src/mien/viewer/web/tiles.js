// Keep each lane's picture, so that a key repaints only the lane that it changes.

/** @import { Curve, Span } from "./lanes.js" */

/**
 * All that a lane's picture depends on.
 * @typedef {{settings: string, curve: Curve["values"] | undefined, spans: Span[]}} Recipe
 */

export class Tiles {
  /** @type {Map<string, Recipe & {canvas: OffscreenCanvas}>} */
  #tiles = new Map();

  /**
   * @param {string} id The lane's.
   * @param {Recipe} recipe
   * @param {[width: number, height: number]} size In the screen's pixels.
   * @param {(pen: OffscreenCanvasRenderingContext2D) => void} paint
   */
  get(id, recipe, [width, height], paint) {
    const old = this.#tiles.get(id);
    const isSameSize = old?.canvas.width === width && old.canvas.height === height;
    if (isSameSize && isSame(old, recipe)) return old.canvas;
    const canvas = isSameSize ? old.canvas : new OffscreenCanvas(width, height);
    paint(/** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d")));
    this.#tiles.set(id, { ...recipe, canvas });
    return canvas;
  }

  /** @param {string[]} ids */
  keepOnly(ids) {
    for (const id of this.#tiles.keys()) if (!ids.includes(id)) this.#tiles.delete(id);
  }
}

/**
 * @param {Recipe} one
 * @param {Recipe} other
 */
function isSame(one, other) {
  const isSameSpan = (/** @type {Span} */ { start, end, label, kind }, /** @type {number} */ index) => {
    const span = other.spans[index];
    return span.start === start && span.end === end && span.label === label && span.kind === kind;
  };
  const isAlike = one.settings === other.settings && one.curve === other.curve;
  return isAlike && one.spans.length === other.spans.length && one.spans.every(isSameSpan);
}
