import { watchLooks } from "./canvas.js";
import { Emitter } from "./emitter.js";
import { element, iconButton } from "./format.js";
import { Gestures } from "./gestures.js";
import { HEADING, layOut, RULER, selectable, View } from "./lanes.js";
import { laneNames } from "./names.js";
import { clamp } from "./numbers.js";
import { paint } from "./paint.js";
import { Scrollbar } from "./scrollbar.js";
import { Tiles } from "./tiles.js";

/** @import { Footage } from "./footage.js" */
/** @import { Change, Draft, Lane, Placed, Span } from "./lanes.js" */
/** @import { Scene } from "./paint.js" */

/**
 * @typedef {object} TimelineEvents All but `view` come only from the pointer.
 * @property {number} seek
 * @property {Lane} lane
 * @property {Placed | null} select
 * @property {Change} changing
 * @property {Change} changed
 * @property {{start: number, end: number}} view
 */

/**
 * Lanes of spans and curves over time. It never changes its data: answer "changed" with `setData`.
 * @extends {Emitter<TimelineEvents>}
 */
export class Timeline extends Emitter {
  /** @type {Footage | null} Edits snap to its frames. */
  footage = null;
  /** @type {Scene} */
  #scene = {
    view: new View(),
    rows: [],
    selectedId: null,
    laneId: null,
    draft: null,
    inks: { colours: new Map(), tiles: new Tiles() },
  };
  #canvas = element("canvas", { role: "img", "aria-label": "Timeline" });
  #playhead = element("div", { className: "timeline-playhead" });
  #plot = element("div", { className: "timeline-plot" }, this.#canvas, this.#playhead);
  #names = element("div");
  #scroller = element("div", { className: "timeline-lanes" });
  #scrollbar = new Scrollbar(this.#scene.view, (start, end) => this.setView(start, end));
  #root = element("div", { className: "timeline" }, this.#scroller, this.#scrollbar.element);
  #life = new AbortController();
  #named = "";
  #time = 0;
  #animation = 0;

  /** @param {HTMLElement} parent */
  constructor(parent, { editable = false } = {}) {
    super();
    this.editable = editable;
    const zooms = element(
      "div",
      { className: "timeline-zooms" },
      iconButton("minus", "Zoom out", () => this.zoom(1 / 2)),
      iconButton("plus", "Zoom in", () => this.zoom(2)),
      iconButton("fit", "Show the whole recording", () => this.setView(0, Infinity)),
    );
    this.#scroller.append(element("div", {}, zooms, this.#names), element("div", {}, this.#plot));
    parent.append(this.#root);
    new Gestures(this, this.#scene, this.#canvas, this.#scroller);
    this.#scroller.addEventListener("scroll", () => this.draw());
    const restyle = () => {
      this.#scene.inks = { colours: new Map(), tiles: new Tiles() };
      this.draw();
    };
    watchLooks(this.#scroller, restyle, this.#life.signal);
  }

  get view() {
    return { start: this.#scene.view.start, end: this.#scene.view.end };
  }

  get selected() {
    return this.#placed((_, { id }) => id === this.#scene.selectedId)[0] ?? null;
  }

  /**
   * The view, the selection and a drag all carry on. A view of the whole stays one.
   * @param {{duration: number, lanes: Lane[]}} data
   */
  setData({ duration, lanes }) {
    const { view } = this.#scene;
    const length = view.length >= view.duration ? duration : view.length;
    view.duration = duration;
    view.set(view.start, length);
    this.#scene.rows = layOut(lanes);
    const { rows } = this.#scene;
    const named = JSON.stringify(
      rows.map(({ lane, heading, height }) => [lane.id, lane.label, lane.colour, heading, height]),
    );
    if (named !== this.#named) this.#names.replaceChildren(...laneNames(rows, ({ id }) => this.#choose(id)));
    this.#named = named;
    this.#redraw();
  }

  /**
   * @param {number} start
   * @param {number} end
   */
  setView(start, end) {
    this.#scene.view.set(start, end - start);
    this.#redraw();
    this.emit("view", this.view);
  }

  /**
   * @param {number} factor Above 1 is in.
   * @param {number} [about] The time that stays put: by default the playhead, if it is in view.
   */
  zoom(factor, about) {
    const { view } = this.#scene;
    const fixed = about ?? (this.#shows(this.#time) ? this.#time : (view.start + view.end) / 2);
    const length = view.allowed(view.length / factor);
    const start = fixed - ((fixed - view.start) * length) / view.length;
    this.setView(start, start + length);
  }

  /** @param {number} fraction Of the view's length. */
  pan(fraction) {
    const { start, end, length } = this.#scene.view;
    this.setView(start + fraction * length, end + fraction * length);
  }

  /**
   * Move the playhead, and turn the page if it goes out of view.
   * @param {number} time
   */
  setTime(time) {
    // Someone who has scrolled away from a playing recording is left there.
    const isFollowed = this.#shows(this.#time) || Math.abs(time - this.#time) > 1;
    this.#time = time;
    const { start, length } = this.#scene.view;
    const isDragging = this.#canvas.matches(":active");
    if (isFollowed && !isDragging && !this.#shows(time)) this.pan((time - start) / length - 0.1);
    this.#placePlayhead();
  }

  /**
   * Select a span, and bring it into view.
   * @param {string | null} id
   */
  select(id) {
    const isNew = id !== this.#scene.selectedId;
    this.#scene.selectedId = id;
    this.#redraw();
    const [selected, { view }] = [isNew && this.selected, this];
    if (!selected) return;
    const { start, end } = selected.span;
    const length = view.end - view.start;
    const margin = clamp((length - (end - start)) / 2, length / 10, length);
    if (end <= view.start || start >= view.end) this.setView(start - margin, start - margin + length);
    this.#reveal(selected.lane.id);
  }

  /**
   * Highlight the lane that keys act on.
   * @param {string | null} id
   */
  setLane(id) {
    if (id !== this.#scene.laneId) this.#reveal(id);
    this.#scene.laneId = id;
    this.#redraw();
  }

  /** @param {Draft | null} draft A mark that is being made, or the new times of its `span`. */
  setDraft(draft) {
    this.#scene.draft = draft;
    this.#redraw();
  }

  /**
   * The span after or before the selected one, or else the playhead.
   * @param {number} direction 1 or -1.
   * @param {string} [laneId] Look only there.
   * @param {boolean} [isFromPlayhead] Even if one is selected.
   */
  neighbour(direction, laneId, isFromPlayhead = false) {
    const inOrder = this.#placed(({ id }) => laneId === undefined || id === laneId).sort(
      (a, b) => a.span.start - b.span.start,
    );
    if (direction < 0) inOrder.reverse();
    const place = inOrder.findIndex(({ span }) => span.id === this.#scene.selectedId);
    if (place >= 0 && !isFromPlayhead) return inOrder[place + 1] ?? null;
    return (
      inOrder.find(({ span }, index) => index !== place && direction * (span.start - this.#time) >= 0) ?? null
    );
  }

  /** Draw now. Every change does so by itself, before the browser next paints. */
  draw() {
    cancelAnimationFrame(this.#animation);
    const { view, laneId } = this.#scene;
    this.#plot.style.setProperty("--height", `${this.#scroller.clientHeight}px`);
    view.width = this.#canvas.clientWidth || 1;
    paint(this.#canvas, this.#scene, this.#scroller.scrollTop);
    this.#placePlayhead();
    this.#scrollbar.draw();
    for (const name of this.#names.querySelectorAll("button"))
      name.ariaCurrent = String(name.value === laneId);
  }

  destroy() {
    cancelAnimationFrame(this.#animation);
    this.#life.abort();
    this.#root.remove();
  }

  #redraw() {
    cancelAnimationFrame(this.#animation);
    this.#animation = requestAnimationFrame(() => this.draw());
  }

  /** @param {string} id */
  #choose(id) {
    for (const { lane } of this.#scene.rows) if (lane.id === id) this.emit("lane", lane);
  }

  /** @param {(lane: Lane, span: Span) => boolean} isWanted */
  #placed(isWanted) {
    return this.#scene.rows.flatMap(({ lane }) =>
      selectable(lane)
        .filter((span) => isWanted(lane, span))
        .map((span) => ({ lane, span })),
    );
  }

  /** @param {number} time */
  #shows(time) {
    return time >= this.#scene.view.start && time <= this.#scene.view.end;
  }

  #placePlayhead() {
    this.#playhead.hidden = !this.#shows(this.#time);
    this.#playhead.style.translate = `${Math.round(this.#scene.view.x(this.#time))}px`;
  }

  /** @param {string | null} laneId */
  #reveal(laneId) {
    const row = this.#scene.rows.find(({ lane }) => lane.id === laneId);
    if (!row) return;
    const { scrollTop, clientHeight } = this.#scroller;
    const highest = row.top - RULER - (row.heading ? HEADING : 0);
    this.#scroller.scrollTop = clamp(scrollTop, row.top + row.height - clientHeight, highest);
  }
}

/**
 * What the looks of spans mean.
 * @param {string[]} [looks] Only these.
 */
export function legend(looks) {
  const meanings = {
    marked: "Marked",
    found: "Found by mien",
    score: "Score",
    none: "Rejected",
    missing: "Face not seen",
  };
  const entries = Object.entries(meanings)
    .filter(([look]) => looks?.includes(look) ?? true)
    .map(([look, meaning]) => element("span", { "data-look": look }, meaning));
  return element("div", { className: "bar quiet legend" }, ...entries);
}
