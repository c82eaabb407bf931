// The spans that await an answer. The one on screen stays, however the rest are ranked anew.

import { Emitter } from "../../../viewer/web/emitter.js";
import { itemOf, meet } from "./decisions.js";
import { get, whenChanged } from "./server.js";

/** @import { Box } from "../../../viewer/web/pieces.js" */
/** @import { Store } from "./store.js" */
/** @import { Item, Row } from "./types.js" */
/** @typedef {Item & {box: Box | null}} Question */

const REST_SHARE = 2;

export class Queue extends Emitter {
  /** @type {Question | null} */
  current = null;
  /** @type {Question[]} */
  answered = [];
  /** @type {Question[]} */
  skipped = [];
  isLoaded = false;
  /** @type {{count: number, spans: Question[]}} */
  #served = { count: 0, spans: [] };
  #store;
  #load;

  /**
   * @param {Store} store
   * @param {string} action Empty for all.
   * @param {boolean} isEvery Every unanswered event in order, and not those most worth an answer.
   */
  constructor(store, action, isEvery) {
    super();
    this.#store = store;
    this.action = action;
    this.isEvery = isEvery;
    this.#load = whenChanged(async () => {
      this.#served = await get("queue", { action, every: isEvery ? 1 : "", skipped: this.skipped.length });
      this.isLoaded = true;
      this.#show(this.current);
    }, REST_SHARE);
  }

  get #waiting() {
    const past = [...this.answered, ...this.skipped];
    return this.#served.spans.filter((span) => !past.some((one) => meet(one, span)));
  }

  /** How many are still to come, with the one on screen. */
  get left() {
    return this.#served.count - this.#served.spans.length + this.#waiting.length;
  }

  update() {
    this.#load(this.#store.version, this.skipped.length);
  }

  /** @param {"answered" | "skipped"} how */
  pass(how) {
    if (this.current) this[how].push(this.current);
    this.#show(null);
    this.update();
  }

  /** Go back to the last that was skipped. */
  unskip() {
    this.#show(this.skipped.pop() ?? this.current);
  }

  /**
   * Follow an undo, which asks the question again, or a redo, which answers it again.
   * @param {Row} row
   */
  stepped(row) {
    const index = this.answered.findLastIndex((one) => meet(one, itemOf(row)));
    if (index >= 0) this.#show(this.answered.splice(index, 1)[0]);
    else if (this.current && meet(this.current, itemOf(row))) this.pass("answered");
  }

  /** @param {Question | null} question With none, the next. */
  #show(question) {
    this.current = question ?? this.#waiting[0] ?? null;
    this.emit("change", null);
  }
}
