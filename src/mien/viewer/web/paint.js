// Draw a timeline. Its cost grows with what is in view, and much of it only with the pixels.

import { cleared, freshPen } from "./canvas.js";
import { drawCurve } from "./curve.js";
import { clock, colourOf } from "./format.js";
import { HEADING, MISSING, RULER, STRIP } from "./lanes.js";

/** @import { Pen } from "./canvas.js" */
/** @import { Draft, Lane, Row, Span, View } from "./lanes.js" */
/** @import { Tiles } from "./tiles.js" */

/**
 * @typedef {object} Scene
 * @property {View} view
 * @property {Row[]} rows
 * @property {string | null} selectedId
 * @property {string | null} laneId
 * @property {Draft | null} draft
 * @property {{colours: Map<string, string>, tiles: Tiles, hatching?: CanvasPattern | null}} inks
 *   Kept until the theme changes.
 */

/** @typedef {{inset: number, fill: number, colour?: string, isOutlined?: boolean, isStruck?: boolean}} Look */

/** @type {Record<Span["kind"], Look>} */
const KINDS = { found: { inset: 3, fill: 0.22, isOutlined: true }, marked: { inset: 6, fill: 1 } };
/** @type {Map<string, Look>} */
const RESERVED = new Map([
  ["(coded)", { inset: 3, fill: 0.18, colour: "var(--good)", isOutlined: true }],
  ["(rest)", { inset: 3, fill: 0.18, colour: "var(--quiet)", isOutlined: true }],
  ["(none)", { inset: 6, fill: 0.08, colour: "var(--bad)", isOutlined: true, isStruck: true }],
]);
const TICK_SECONDS = [
  0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600,
];
const [TICK_PIXELS, OUTLINED_PIXELS] = [80, 7];

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scene} scene
 * @param {number} scrolled How far the lanes have moved up under the ruler.
 */
export function paint(canvas, scene, scrolled) {
  const painter = new Painter(canvas, freshPen(canvas), scene);
  const [{ pen }, seen] = [painter, canvas.clientHeight];
  painter.grid(seen);
  pen.translate(0, -scrolled);
  const rows = scene.rows.filter(
    ({ top, height }) => top + height > scrolled && top - HEADING < scrolled + seen,
  );
  scene.inks.tiles.keepOnly(rows.map(({ lane }) => lane.id));
  for (const row of rows) painter.row(row);
  pen.translate(0, scrolled);
  painter.ruler();
}

class Painter {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Pen} pen The canvas's, or a tile's.
   * @param {Scene} scene
   */
  constructor(canvas, pen, scene) {
    this.canvas = canvas;
    this.pen = pen;
    this.scene = scene;
    this.view = scene.view;
    const least = (TICK_PIXELS * this.view.length) / this.view.width;
    this.tick = TICK_SECONDS.find((seconds) => seconds >= least) ?? 3600 * Math.ceil(least / 3600);
    const first = Math.floor(this.view.start / this.tick);
    const length = Math.ceil(this.view.length / this.tick) + 1;
    this.ticks = Array.from({ length }, (_, index) => (first + index) * this.tick);
  }

  /** @param {number} height */
  grid(height) {
    for (const time of this.ticks)
      this.#fill("var(--line)", 0.5, Math.round(this.view.x(time)), 0, 1, height);
  }

  ruler() {
    const digits = Math.max(0, Math.ceil(-Math.log10(this.tick)));
    this.#band("var(--raised)", 0, RULER);
    for (const time of this.ticks) {
      const x = Math.round(this.view.x(time));
      this.#fill("var(--quiet)", 1, x, RULER - 8, 1, 7);
      this.pen.fillText(clock(time, digits), x + 4, RULER / 2);
    }
  }

  /** @param {Row} row */
  row({ lane, heading, top, height }) {
    const { view, scene } = this;
    const [colour, strip] = [colourOf(lane.colour ?? -1), top + height - STRIP];
    if (heading) this.#band("var(--page)", top - HEADING, HEADING);
    if (lane.id === scene.laneId) this.#fill("var(--accent)", 0.08, 0, top, view.width, height);
    this.#fill("var(--line)", 1, 0, top + height - 1, view.width, 1);
    const draft = scene.draft?.lane === lane.id ? scene.draft : null;
    const shown = (lane.spans ?? []).filter(
      (span) => span.end >= view.start && span.start <= view.end && span.id !== draft?.span?.id,
    );
    const { values, low, high, threshold } = lane.curve ?? {};
    const settings = [view.start, view.end, colour, lane.label, low, high, threshold].join();
    const [across, down] = [view.width, height].map((side) => Math.round(side * devicePixelRatio));
    const tile = scene.inks.tiles.get(
      lane.id,
      { settings, curve: values, spans: shown },
      [across, down],
      (pen) => new Painter(this.canvas, cleared(pen), scene).#lane(lane, shown, height, colour),
    );
    // On whole pixels of the screen, or it would blur.
    const place = [0, Math.round(top * devicePixelRatio), across, down].map(
      (side) => side / devicePixelRatio,
    );
    this.pen.globalAlpha = 1;
    this.pen.drawImage(tile, place[0], place[1], place[2], place[3]);
    if (draft) this.#span(draft, { ...KINDS.marked, fill: 0.7 }, colour, strip, "");
    const selected = draft ?? shown.find((span) => span.id === scene.selectedId);
    if (selected) this.#ring(selected, strip);
  }

  /**
   * @param {Lane} lane
   * @param {Span[]} spans
   * @param {number} height
   * @param {string} colour
   */
  #lane({ curve, spans: all, label }, spans, height, colour) {
    const { true: missing = [], false: others = [] } = Object.groupBy(
      spans,
      (one) => `${one.label === MISSING}`,
    );
    this.#hatch(missing, height - 1);
    if (curve) drawCurve(this.pen, curve, this.view, 3, height - (all ? STRIP + 2 : 7), this.#ink(colour));
    // Wide and pale ones first, so that a person's marks are never hidden.
    for (const span of others.sort((a, b) => lookOf(a).inset - lookOf(b).inset))
      this.#span(span, lookOf(span), colour, height - STRIP, span.label === label ? "" : span.label);
  }

  /**
   * @param {{start: number, end: number}} span
   * @param {Look} look
   * @param {string} laneColour
   * @param {number} strip
   * @param {string} text
   */
  #span(span, { inset, fill, colour: own, isOutlined, isStruck }, laneColour, strip, text) {
    const { pen } = this;
    const [[left, width], colour] = [this.#across(span), own ?? laneColour];
    const [top, height] = [strip + inset, STRIP - 1 - 2 * inset];
    const isNarrow = width < OUTLINED_PIXELS;
    // The thinner it is, the more ink it needs to be seen, most of all on a dark ground.
    this.#fill(
      colour,
      isNarrow ? Math.max(fill, 0.4, 0.9 / Math.sqrt(width)) : fill,
      left,
      top,
      width,
      height,
    );
    if (isStruck) this.#fill(colour, 0.8, left, top + Math.floor(height / 2), width, 1);
    // A hairline has no room for an outline, and there may be thousands.
    if (isOutlined && width > 1) {
      this.#fill(colour, 1, left, top, width, 1);
      pen.fillRect(left, top + height - 1, width, 1);
      // Its sides would fill a narrow one, which would then look marked.
      if (!isNarrow) for (const x of [left, left + width - 1]) pen.fillRect(x, top, 1, height);
    }
    if (text && !isStruck && width > 30 && pen.measureText(text).width < width - 12) {
      pen.fillStyle = this.#ink(fill > 0.5 ? "var(--panel)" : "var(--ink)");
      pen.fillText(text, Math.max(left, 0) + 6, top + height / 2 + 0.5);
    }
  }

  /**
   * @param {{start: number, end: number}} span
   * @param {number} strip
   */
  #ring(span, strip) {
    const [left, width] = this.#across(span);
    Object.assign(this.pen, { globalAlpha: 1, strokeStyle: this.#ink("var(--ink)"), lineWidth: 2 });
    this.pen.beginPath();
    this.pen.roundRect(left - 1, strip + 2, width + 2, STRIP - 5, 3);
    this.pen.stroke();
  }

  /**
   * @param {Span[]} spans
   * @param {number} height
   */
  #hatch(spans, height) {
    if (!spans.length) return;
    this.scene.inks.hatching ??= this.#hatching();
    Object.assign(this.pen, { globalAlpha: 0.45, fillStyle: this.scene.inks.hatching });
    for (const [left, width] of spans.map((span) => this.#across(span)))
      this.pen.fillRect(left, 0, width, height);
  }

  #hatching() {
    const tile = new OffscreenCanvas(6, 6);
    const tilePen = /** @type {OffscreenCanvasRenderingContext2D} */ (tile.getContext("2d"));
    tilePen.fillStyle = this.#ink("var(--quiet)");
    for (let step = 0; step < 6; step++) tilePen.fillRect(step, 5 - step, 1, 1);
    tilePen.globalAlpha = 0.25;
    tilePen.fillRect(0, 0, 6, 6);
    return this.pen.createPattern(tile, "repeat");
  }

  /**
   * The left and width in whole pixels, cut off just out of sight.
   * @param {{start: number, end: number}} span
   */
  #across({ start, end }) {
    const left = Math.round(Math.max(this.view.x(start), -4));
    return [left, Math.max(Math.round(Math.min(this.view.x(end), this.view.width + 4)) - left, 1)];
  }

  /**
   * @param {string} colour
   * @param {number} top
   * @param {number} height
   */
  #band(colour, top, height) {
    this.#fill(colour, 1, 0, top, this.view.width, height);
    this.#fill("var(--line)", 1, 0, top + height - 1, this.view.width, 1);
  }

  /**
   * @param {string} colour
   * @param {number} opacity
   * @param {[left: number, top: number, width: number, height: number]} box
   */
  #fill(colour, opacity, ...box) {
    this.pen.fillStyle = this.#ink(colour);
    this.pen.globalAlpha = opacity;
    this.pen.fillRect(...box);
  }

  /**
   * A canvas knows no CSS variables, so the element works them out.
   * @param {string} colour
   */
  #ink(colour) {
    let ink = this.scene.inks.colours.get(colour);
    if (!ink) {
      this.canvas.style.color = colour;
      ink = getComputedStyle(this.canvas).color;
      this.scene.inks.colours.set(colour, ink);
    }
    return ink;
  }
}

/** @param {Span} span */
function lookOf(span) {
  return RESERVED.get(span.label) ?? KINDS[span.kind];
}
