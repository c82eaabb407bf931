// One recording's marks and events, with the edits that the server's copy does not yet show.

import { Emitter } from "../../../viewer/web/emitter.js";
import { itemOf, keyOf, MISSING, meet } from "./decisions.js";
import { get, whenChanged } from "./server.js";

/** @import { Store } from "./store.js" */
/** @import { Change, Item, Recording } from "./types.js" */

export class Sheet extends Emitter {
  /** @type {Item[]} */
  marks = [];
  /** @type {Item[]} */
  found = [];
  /** @type {{revision: number, marks: Item[], found: Item[]}} */
  #served = { revision: 0, marks: [], found: [] };
  /** @type {{revision: number, changes: Change[]}[]} */
  #saved = [];
  #pending = "";
  #store;
  #stops;

  /**
   * @param {Store} store
   * @param {Recording} recording
   */
  constructor(store, { id, name }) {
    super();
    this.name = name;
    this.#store = store;
    const load = whenChanged(async () => {
      const served = await get("timeline", { recording: id });
      this.#served = { ...served, found: reusing(this.#served.found, served.found) };
      this.#saved = this.#saved.filter(({ revision }) => revision > this.#served.revision);
      this.#merge();
    });
    const follow = () => {
      load(store.state.revision, store.state.recordings.find((one) => one.id === id)?.scanned);
      if (this.#pending !== this.#pendingNow()) this.#merge();
    };
    this.#stops = [
      store.on("change", follow),
      store.outbox.on("saved", ({ revision, given }) => {
        if (revision > this.#served.revision) this.#saved.push({ revision, changes: given.changes ?? [] });
      }),
    ];
    follow();
  }

  close() {
    for (const stop of this.#stops) stop();
  }

  #pendingNow() {
    return this.#store.outbox.pending.map(({ id }) => id).join();
  }

  #merge() {
    this.#pending = this.#pendingNow();
    const edits = [...this.#saved, ...this.#store.outbox.pending.map(({ given }) => given)];
    const changes = edits.flatMap((edit) => edit.changes ?? []);
    let { marks, found } = this.#served;
    for (const [before, after] of changes.filter((pair) => (pair[0] ?? pair[1])?.path === this.name)) {
      const gone = [before, after].flatMap((row) => (row ? [row] : []));
      const isGone = (/** @type {Item} */ { row }) =>
        gone.some((one) => row?.start === one.start && keyOf(row) === keyOf(one));
      const made = after && itemOf(after, marks.find(isGone));
      marks = marks.filter((mark) => !isGone(mark));
      if (!made) continue;
      marks.push(made);
      found = found.filter((event) => event.label === MISSING || !meet(event, made));
    }
    [this.marks, this.found] = [marks, found];
    this.emit("change", null);
  }
}

/**
 * Events that have not changed stay the same objects, so that what was worked out for them is kept.
 * @param {Item[]} old
 * @param {Item[]} events
 */
function reusing(old, events) {
  const byStart = Map.groupBy(old, ({ start }) => start);
  const names = /** @type {const} */ (["face", "label", "end", "confidence", "action", "continues"]);
  return events.map(
    (event) =>
      byStart.get(event.start)?.find((one) => names.every((name) => one[name] === event[name])) ?? event,
  );
}
