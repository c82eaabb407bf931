// What each of a person's decisions does to the manifest.

import { clock } from "../../../viewer/web/format.js";

/** @import { Change, Item, Row } from "./types.js" */
/** @typedef {{start: number, end: number}} Times */
/** @typedef {{name: string, changes: Change[], item: Item | null}} Decision `item` is the mark it leaves. */

export const [NONE, CODED, REST, MISSING] = ["(none)", "(coded)", "(rest)", "(missing)"];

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

/** @param {Item} item */
function rejection(item) {
  return rowOf({ ...item, row: undefined }, NONE, item, item.label);
}

/**
 * @param {Item} item A new one.
 * @param {Item[]} marks The recording's. A rejection of the same thing is taken back.
 */
export function make(item, marks) {
  const undone = marks.filter((mark) => mark.label === NONE && meet(mark, item));
  const removed = undone.map((mark) => /** @type {Change} */ ([mark.row, null]));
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
  changes.push([item.row ?? null, rowOf(item, label, times)]);
  return decided(isRelabelled ? "Relabel" : "Accept", item, changes);
}

/**
 * @param {Item} item
 * @param {Times} times
 */
export function move(item, times) {
  if (!item.row) return accept(item, times);
  return decided("Move", item, [[item.row, rowOf(item, item.label, times, item.row.action)]]);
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
