// What each of a person's decisions does to the manifest.

import { clock } from "../../../viewer/web/format.js";

/** @import { Change, Item, Row } from "./types.js" */
/** @typedef {{start: number, end: number}} Times */
/** @typedef {{name: string, changes: Change[], item: Item | null}} Decision `item` is the mark it leaves. */

export const [NONE, CODED, REST, MISSING] = ["(none)", "(coded)", "(rest)", "(missing)"];
const ORIGIN = ["replaces", "continues"];

/** @param {string} label */
export function isAction(label) {
  return ![NONE, CODED, REST, MISSING].includes(label);
}

/**
 * The action that an item is about: its label, or the one that it rejects or hides.
 * @param {Pick<Item, "label" | "action">} item
 */
export function topicOf({ label, action }) {
  return (label === NONE || label === MISSING ? action : null) ?? label;
}

/**
 * Whether two items are about the same action of the same face at the same time.
 * @param {Item} one
 * @param {Item} other
 */
export function meet(one, other) {
  const isSameLane = one.face === other.face && topicOf(one) === topicOf(other) && one.path === other.path;
  return isSameLane && one.start < other.end && other.start < one.end;
}

/** @param {Row} row */
export function keyOf({ path, face, label, start, end, action }) {
  return JSON.stringify([path, face, label, start, end, action]);
}

/**
 * A row as it will stand on the timeline.
 * @param {Row} row
 * @param {Partial<Item>} [like] For what the row leaves open.
 * @returns {Item}
 */
export function itemOf(row, like = {}) {
  const face = typeof row.face === "number" ? row.face : (like.face ?? 1);
  return { ...row, face, start: row.start ?? 0, end: row.end ?? like.end ?? 0, row };
}

/**
 * @param {Item} item
 * @param {string} label
 * @param {Times} times
 * @param {string | null} action
 * @returns {Row}
 */
function rowOf(item, label, times, action = null) {
  // Rounded down, so that a mark holds the frame at its start and not the one at its end.
  const [start, end] = [times.start, times.end].map((time) => Math.floor(1000 * time + 1e-6) / 1000);
  const kept = item.row && item.row.label !== NONE ? item.row.action : null;
  return { path: item.path, face: item.face, ...item.row, label, start, end, action: action ?? kept };
}

/**
 * @param {string} verb
 * @param {Item} item
 * @param {Change[]} changes
 * @returns {Decision}
 */
function decided(verb, item, changes) {
  const left = changes.at(-1)?.[1];
  return {
    name: `${verb} ${topicOf(item)} at ${clock(item.start, 1)}`,
    changes,
    item: left ? itemOf(left, item) : null,
  };
}

/**
 * A row that says which of mien's events it was made from, so that no trim brings the rest of that back.
 * `remainders.py` reads these cells.
 * @param {Row} row
 * @param {Item | null} source With none, it no longer says so.
 * @returns {Row}
 */
function madeFrom(row, source) {
  const notes = Object.entries(row.notes ?? {}).filter(([name]) => !ORIGIN.includes(name));
  if (source?.row)
    notes.push(...Object.entries(source.row.notes ?? {}).filter(([name]) => ORIGIN.includes(name)));
  else if (source) notes.push(["replaces", `${source.start.toFixed(3)} to ${source.end.toFixed(3)}`]);
  if (source?.continues) notes.push(["continues", "yes"]);
  return { ...row, notes: Object.fromEntries(notes) };
}

/** @param {Item} item */
function rejection(item) {
  const row = rowOf({ ...item, row: undefined }, NONE, item, item.label);
  return item.row ? madeFrom(row, item) : row;
}

/**
 * What stays of a rejection when a mark is made in it. As with mien's events, a short end is only an edge.
 * @param {Item} rejected
 * @param {Times} mark
 */
function stillRejected(rejected, mark) {
  const shared = Math.min(rejected.end, mark.end) - Math.max(rejected.start, mark.start);
  return [
    { start: rejected.start, end: mark.start },
    { start: mark.end, end: rejected.end },
  ]
    .filter(({ start, end }) => 2 * (end - start) >= shared)
    .map((times) => rowOf(rejected, NONE, times, rejected.action));
}

/**
 * @param {Item} item A new one.
 * @param {Item[]} marks The recording's. A rejection of the same thing is taken back where the two meet.
 */
export function make(item, marks) {
  const undone = marks.filter((mark) => mark.label === NONE && meet(mark, item));
  const removed = undone.flatMap(
    (mark) =>
      /** @type {Change[]} */ ([[mark.row, null], ...stillRejected(mark, item).map((row) => [null, row])]),
  );
  return decided("Mark", item, [...removed, [null, rowOf(item, item.label, item)]]);
}

/**
 * Vouch for an item, with other times or another label if they are given.
 * @param {Item} item
 * @param {Times} times
 */
export function accept(item, times = item, label = topicOf(item)) {
  const isRelabelled = label !== topicOf(item);
  // Or mien would find again what the person has just said was something else, or somewhere else.
  const isRefuted = isRelabelled || (!item.row && !meet(item, { ...item, ...times }));
  /** @type {Change[]} */
  const changes = isRefuted && isAction(item.label) ? [[null, rejection(item)]] : [];
  // A rejected event that is accepted after all is as good as found again.
  const source = item.label === NONE && !item.row?.notes?.replaces ? { ...item, row: undefined } : item;
  changes.push([item.row ?? null, madeFrom(rowOf(item, label, times), isRefuted ? null : source)]);
  return decided(isRelabelled ? "Relabel" : "Accept", item, changes);
}

/**
 * @param {Item} item
 * @param {Times} times
 */
export function move(item, times) {
  if (!item.row) return accept(item, times);
  const row = rowOf(item, item.label, times, item.row.action);
  return decided("Move", item, [[item.row, item.label === NONE ? madeFrom(row, null) : row]]);
}

/** @param {Item} item */
export function reject(item) {
  return decided("Reject", item, [[item.row ?? null, rowOf(item, NONE, item, topicOf(item))]]);
}

/**
 * What mien found can only be rejected, since it would be found again.
 * @param {Item} item
 */
export function remove(item) {
  return item.row ? decided("Delete", item, [[item.row, null]]) : reject(item);
}
