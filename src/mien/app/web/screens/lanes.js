// Lay a recording's marks and events out as the timeline's lanes.

import { CODED, MISSING, meet, NONE, REST, topicOf } from "../data/decisions.js";

/** @import { Lane, Span } from "../../../viewer/web/lanes.js" */
/** @import { Action, Item, Recording } from "../data/types.js" */
/** @import { Desk } from "./desk.js" */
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

/** @type {WeakMap<Item[], Map<string, ItemSpan[]>>} */
const groups = new WeakMap();

/** @param {Item[]} items */
function byLane(items) {
  const group =
    groups.get(items) ?? Map.groupBy(items.map(spanOf), ({ item }) => laneId(item.face, topicOf(item)));
  groups.set(items, group);
  return group;
}

/**
 * A selected event stays as it is, whatever mien learns meanwhile.
 * @param {Desk} desk
 * @param {string} id The lane's.
 */
function spansIn({ sheet, selected }, id) {
  const [found, marks] = [sheet.found, sheet.marks].map((items) => byLane(items).get(id) ?? []);
  if (!selected || selected.row || laneId(selected.face, selected.label) !== id) return [...found, ...marks];
  const others = found.filter(({ item }) => item.label === MISSING || !meet(item, selected));
  return [...others, spanOf(selected), ...marks];
}

/**
 * For each face: its signals, then a lane for each action, and those for coded time and rest.
 * @param {Desk} desk
 * @param {Action[]} actions
 * @returns {FaceLane[]}
 */
export function lanesOf(desk, actions) {
  const { recording, sheet, overlays } = desk;
  const [signals, curves] = [overlays.signals, overlays.curves()];
  const used = [sheet.found, sheet.marks].flatMap((items) => [...byLane(items).values()]);
  const faces = [...new Set([...recording.faces, ...used.map(([{ item }]) => item.face)])].sort(
    (a, b) => a - b,
  );
  const names = actions.map(({ name }) => name);
  return (faces.length ? faces : [1]).flatMap((face) => {
    const group = faces.length > 1 ? faceName(recording, face) : undefined;
    const own = (/** @type {string} */ label) => spansIn(desk, laneId(face, label));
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
