// What the pointer does on a timeline.

import { drag } from "./drag.js";
import { clock } from "./format.js";
import { RULER, selectable, spanAt } from "./lanes.js";
import { clamp } from "./numbers.js";

/** @import { Change, Edge, Lane, Span } from "./lanes.js" */
/** @import { Scene } from "./paint.js" */
/** @import { Timeline } from "./timeline.js" */

const WHEEL_PIXELS_TO_DOUBLE = 200;
const CURSORS = { start: "ew-resize", end: "ew-resize", both: "grab" };

export class Gestures {
  /**
   * @param {Timeline} timeline
   * @param {Scene} scene
   * @param {HTMLCanvasElement} canvas
   * @param {HTMLElement} scroller
   */
  constructor(timeline, scene, canvas, scroller) {
    this.timeline = timeline;
    this.scene = scene;
    this.canvas = canvas;
    this.scroller = scroller;
    canvas.addEventListener("pointerdown", (event) => event.button === 0 && this.#press(event));
    canvas.addEventListener("pointermove", (event) => event.buttons === 0 && this.#hover(event));
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  /** @param {MouseEvent} event */
  #under(event) {
    const { left, top } = this.canvas.getBoundingClientRect();
    const [x, isRuler] = [event.clientX - left, event.clientY - top < RULER];
    const y = event.clientY - top + this.scroller.scrollTop;
    const lane = isRuler
      ? undefined
      : this.scene.rows.find((row) => y >= row.top && y < row.top + row.height)?.lane;
    const { view, selectedId } = this.scene;
    const spans = lane ? selectable(lane) : [];
    // Marking over what mien found is commoner than adjusting it, so that takes selecting it first.
    const movable = spans.filter((span) => span.kind === "marked" || span.id === selectedId);
    const [hit, held] = [spans, movable].map((some) => spanAt(some, view, x, selectedId));
    const canEdit = this.timeline.editable && !!lane && (!!held || !lane.locked);
    return { x, isRuler, lane, hit, held, canEdit };
  }

  /** @param {PointerEvent} event */
  #hover(event) {
    const { isRuler, hit, held, canEdit } = this.#under(event);
    const editing = held ? CURSORS[held.edge] : "crosshair";
    const looking = hit || isRuler ? "pointer" : "";
    this.canvas.style.cursor = canEdit ? editing : looking;
    this.canvas.title = hit ? `${hit.span.label}, ${clock(hit.span.start)} to ${clock(hit.span.end)}` : "";
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    const { view } = this.scene;
    if (event.ctrlKey || event.metaKey) {
      this.timeline.zoom(2 ** (-event.deltaY / WHEEL_PIXELS_TO_DOUBLE), view.time(this.#under(event).x));
    } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      this.timeline.pan((event.deltaX || event.deltaY) / view.width);
    } else return;
    event.preventDefault();
  }

  /** @param {PointerEvent} event */
  #press(event) {
    const {
      timeline,
      scene: { view },
    } = this;
    const { x, isRuler, lane, hit, held, canEdit } = this.#under(event);
    const seek = (pixels = 0) => timeline.emit("seek", view.time(clamp(x + pixels, 0, view.width)));
    if (isRuler) {
      seek();
      return drag(event, { move: seek });
    }
    // Listeners may move the view, so they hear of a press only once it is a click or an edit.
    const choose = (/** @type {Span | undefined} */ span) => {
      if (lane) timeline.emit("lane", lane);
      timeline.select(span?.id ?? null);
      timeline.emit("select", lane && span ? { lane, span } : null);
    };
    const click = () => {
      choose(hit?.span);
      if (!hit) seek();
    };
    if (lane && canEdit)
      return drag(event, { click, ...this.#editing(lane, held, x, () => choose(held?.span)) });
    const { start, end } = view;
    const move = (/** @type {number} */ pixels) => {
      const shift = (pixels / view.width) * (end - start);
      timeline.setView(start - shift, end - shift);
    };
    drag(event, { click, move });
  }

  /**
   * @param {Lane} lane
   * @param {{span: Span, edge: Edge} | null} hit
   * @param {number} x
   * @param {() => void} begin
   */
  #editing(lane, hit, x, begin) {
    const {
      timeline,
      scene: { view },
    } = this;
    const pressed = view.time(x);
    const { span, edge } = hit ?? { span: null, edge: "end" };
    const original = { start: span?.start ?? pressed, end: span?.end ?? pressed };
    /** @type {{start: number, end: number, edge: Edge} | null} */
    let loose = null;
    /**
     * An edge that is not dragged stays exactly where it was.
     * @template Snapped
     * @param {{start: number, end: number, edge: Edge}} times
     * @param {(time: number) => Snapped} snap
     */
    const snapped = (times, snap) =>
      [times.start, times.end].map((time) =>
        span && (time === span.start || time === span.end) ? time : snap(time),
      );
    const guess = (/** @type {number} */ time) => timeline.footage?.nearest(time) ?? time;
    const move = (/** @type {number} */ pixels) => {
      if (!loose) begin();
      loose = dragged(original, edge, view.time(x + pixels) - pressed, view.duration);
      const [start, end] = snapped(loose, guess);
      timeline.setDraft({ lane: lane.id, span, start, end });
      timeline.emit("changing", { lane, span, start, end, edge: loose.edge });
    };
    const drop = async () => {
      if (!loose) return;
      // A recording that cannot be played can still be marked.
      const exact = async (/** @type {number} */ time) =>
        timeline.footage?.snap(time).catch(() => time) ?? time;
      const [start, end] = await Promise.all(snapped(loose, exact));
      timeline.setDraft(null);
      const isChanged = start !== span?.start || end !== span?.end;
      if (end > start && isChanged) timeline.emit("changed", { lane, span, start, end, edge: loose.edge });
    };
    return { move, drop, cancel: () => timeline.setDraft(null) };
  }
}

/**
 * A span with one edge or both moved. An edge that passes the other takes its name.
 * @param {{start: number, end: number}} span
 * @param {Edge} edge
 * @param {number} seconds
 * @param {number} duration
 * @returns {Pick<Change, "start" | "end" | "edge">}
 */
function dragged({ start, end }, edge, seconds, duration) {
  if (edge === "both") {
    const shift = clamp(seconds, -start, duration - end);
    return { start: start + shift, end: end + shift, edge };
  }
  const [held, fixed] = edge === "start" ? [start, end] : [end, start];
  const moved = clamp(held + seconds, 0, duration);
  return moved < fixed
    ? { start: moved, end: fixed, edge: "start" }
    : { start: fixed, end: moved, edge: "end" };
}
