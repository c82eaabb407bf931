// The shapes of what the server sends. `views.py` makes them.

/**
 * @typedef {object} Recording
 * @property {string} id
 * @property {string} name
 * @property {number} marks
 * @property {Record<number, string>} people
 * @property {number[]} faces Empty until it has been read.
 * @property {number | null} duration
 * @property {string | null} problem
 * @property {string} warning What was assumed in reading it.
 * @property {number | null} progress From 0 to 1, while it is being read.
 * @property {boolean} isCounted False of the camera screen's videos, which only teach.
 * @property {boolean} isRead
 * @property {boolean} isCurrent Whether its events are the latest model's.
 * @property {number} scanned Changes with each scan.
 * @property {boolean} hasFrames Whether the server holds its boxes and scores in full.
 */

/** @typedef {{name: string, marks: number, rejections: number, colour: number, builtIn: boolean}} Action */

/**
 * @typedef {object} State
 * @property {string[]} ids Any of these means this folder, even after a move.
 * @property {string} folder
 * @property {number} revision Rises with each change of the marks or the settings.
 * @property {Recording[]} recordings
 * @property {Action[]} actions
 * @property {string[]} unused Built-in actions that are switched off.
 * @property {string[]} codings
 * @property {string | null} scan The name of the scan whose events are shown in place of the model's.
 * @property {{mirror: boolean, fps: number | null}} reading
 * @property {string | null} undo
 * @property {string | null} redo
 * @property {boolean} isTaught
 * @property {string | null} fileProblem
 * @property {string[]} problems
 */

/**
 * A row of the manifest. It may have more cells, which an edit passes on.
 * @typedef {object} Row
 * @property {string} path
 * @property {string} label
 * @property {number | null} start
 * @property {number | null} end
 * @property {number | string | null} face
 * @property {string | null} action What a (none) rejects, or a (missing) hides.
 * @property {Record<string, string>} [notes] The other cells.
 */

/** @typedef {[Row | null, Row | null]} Change Before and after. */

/**
 * A mark, which has a `row`, or else something that mien found.
 * @typedef {object} Item
 * @property {string} path
 * @property {number} face
 * @property {string} label
 * @property {number} start
 * @property {number} end
 * @property {string | null} [action]
 * @property {number | null} [confidence]
 * @property {boolean} [continues] Whether it is what is left of an event beside a mark or a rejection.
 * @property {Row} [row]
 */

/** @typedef {{name: string, revision: number, row: Row | null}} Saved */

export {};
