// The scan that the page holds, and its parts as the timeline and the player take them.

import { Footage } from "../../viewer/web/footage.js";
import { MISSING } from "../../viewer/web/lanes.js";
import { bytesOf } from "../../viewer/web/pieces.js";

/** @import { Face } from "../../viewer/web/faces.js" */
/** @import { Curve, Lane, Span } from "../../viewer/web/lanes.js" */
/** @import { Piece } from "../../viewer/web/pieces.js" */

/**
 * @typedef {object} Found An event, or time in which the face, or just one `action` of it, is missing.
 * @property {number} id
 * @property {number} face
 * @property {string} label
 * @property {number} start
 * @property {number} end
 * @property {number} [confidence]
 * @property {string} [action]
 */

/** @typedef {"count" | "rate_per_minute" | "mean_duration" | "total_duration" | "visible_duration"} Figure */

/**
 * @typedef {object} Recording
 * @property {string} name
 * @property {number | null} duration Null if it could not be read.
 * @property {string} status
 * @property {{number: number, person: string | null, curves: {step: number, scores: string[]} | null}[]} faces
 * @property {Found[]} events
 * @property {({face: number, label: string} & Partial<Record<Figure, number>>)[]} summary
 */

/** @typedef {{piece: Piece, face: Face}} Preview */
/** @typedef {{recording: Recording, event: Found}} Entry */

/**
 * @type {{name: string, actions: string[], colours: number[], recordings: Recording[], maxPreviews: number,
 *   previews: Record<number, Preview | undefined>}}
 */
export const scan = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** @type {Entry[]} Every event, by recording and then by time. */
export const entries = scan.recordings.flatMap((recording) =>
  recording.events
    .filter((event) => scan.actions.includes(event.label))
    .sort((a, b) => a.start - b.start)
    .map((event) => ({ recording, event })),
);

/**
 * @param {Recording} recording
 * @param {number} number
 */
export function faceName(recording, number) {
  return recording.faces.find((face) => face.number === number)?.person ?? `Face ${number}`;
}

/** @param {string} action */
export function colourFor(action) {
  return scan.colours[scan.actions.indexOf(action)] ?? -1;
}

/** @param {Preview} preview */
export function footageOf({ piece }) {
  return new Footage(async () => piece, piece.end, { start: piece.start });
}

/**
 * @param {Recording} recording
 * @returns {Lane[]}
 */
export function lanesOf(recording) {
  return recording.faces.flatMap(({ number, person, curves }) =>
    scan.actions.map((label, index) => ({
      id: `${number} ${index}`,
      label,
      colour: colourFor(label),
      group: person || recording.faces.length > 1 ? faceName(recording, number) : undefined,
      curve: curves ? unpacked(curves.scores[index], curves.step) : undefined,
      spans: recording.events
        .filter((event) => event.face === number)
        .filter((event) => (event.label === MISSING ? (event.action ?? label) : event.label) === label)
        .map((event) => /** @type {Span} */ ({ ...event, id: String(event.id), kind: "found" })),
    })),
  );
}

/**
 * @param {string} scores
 * @param {number} step
 * @returns {Curve}
 */
function unpacked(scores, step) {
  const values = new Float32Array(bytesOf(scores)).map((level) => level || Number.NaN);
  return { values, step, low: 1, high: 255 };
}
