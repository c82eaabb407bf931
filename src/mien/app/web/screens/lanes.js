// Lay a recording's marks and events out as the timeline's lanes.

import { CODED, MISSING, NONE, REST, topicOf } from "../data/decisions.js";

/** @import { Curve, Lane, Span } from "../../../viewer/web/lanes.js" */
/** @import { Action, Item, Recording } from "../data/types.js" */
/** @typedef {Span & {item: Item}} ItemSpan */
/** @typedef {Lane & {face: number, spans?: ItemSpan[]}} FaceLane */

/**
 * @param {number} face
 * @param {string} label
 */
export function laneId(face, label) {
  return `${face} ${label}`;
}

/** @type {WeakMap<Item, ItemSpan>} */
const spans = new WeakMap();

/** @param {Item} item */
export function spanOf(item) {
  const { face, label, action, start, end, row } = item;
  const kind = row ? "marked" : "found";
  const span = spans.get(item) ?? {
    id: [kind, face, start, end, label, action].join(" "),
    start,
    end,
    label,
    kind,
    item,
  };
  spans.set(item, span);
  return span;
}

/**
 * @param {Recording} recording
 * @param {number} face
 */
export function faceName({ people }, face) {
  return people[face] ? `${people[face]} (face ${face})` : `Face ${face}`;
}

/**
 * For each face: its signals, then a lane for each action, and those for coded time and rest.
 * @param {Recording} recording
 * @param {Action[]} actions
 * @param {Item[]} items
 * @param {string[]} signals
 * @param {Map<string, Curve>} curves By the id of a lane.
 * @returns {FaceLane[]}
 */
export function lanesOf(recording, actions, items, signals, curves) {
  const faces = [...new Set([...recording.faces, ...items.map(({ face }) => face)])].sort((a, b) => a - b);
  const grouped = Map.groupBy(items.map(spanOf), ({ item }) => laneId(item.face, topicOf(item)));
  const names = actions.map(({ name }) => name);
  return (faces.length ? faces : [1]).flatMap((face) => {
    const group = faces.length > 1 ? faceName(recording, face) : undefined;
    const own = (/** @type {string} */ label) => grouped.get(laneId(face, label)) ?? [];
    const labels = [...names, CODED, REST, ...(own(NONE).length ? [NONE] : [])];
    return [
      ...signals.map((name) => {
        const id = signalId(face, name);
        return { id, face, group, label: name, locked: true, curve: curves.get(id) ?? { values: [] } };
      }),
      ...labels.map((label) => {
        const [id, colour] = [laneId(face, label), actions[names.indexOf(label)]?.colour ?? -1];
        return {
          id,
          face,
          group,
          label,
          colour,
          spans: [...own(MISSING), ...own(label)],
          curve: curves.get(id),
        };
      }),
    ];
  });
}

/**
 * @param {number} face
 * @param {string} name
 */
export function signalId(face, name) {
  return `signal ${face} ${name}`;
}
