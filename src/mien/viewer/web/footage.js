import { clamp, ROUNDING } from "./numbers.js";
import { decode } from "./pieces.js";

/** @import { Box, Frame, Piece } from "./pieces.js" */
/** @typedef {{start: number, end: number, frames: Frame[]}} Decoded */

// About 150 MB, but never fewer pieces than playing needs at once.
const KEPT_PIXELS = 1e8;
const KEPT_PIECES = 4;
const INSTANT = 1e-6;

/** A recording's frames by time. It loads them a second at a time, and keeps those used last. */
export class Footage {
  #load;
  #box;
  /** @type {Set<Decoded>} The last was used last. */
  #pieces = new Set();
  /** @type {Map<number, Promise<Decoded>>} */
  #loading = new Map();

  /**
   * @param {(second: number, box: Box | null) => Promise<Piece>} load
   * @param {number} duration
   * @param {{start?: number, box?: Box | null}} [part] Where it is only a part of the recording.
   */
  constructor(load, duration, { start = 0, box = null } = {}) {
    this.#load = load;
    this.#box = box;
    this.start = start;
    this.duration = duration;
  }

  /**
   * The same times, cut to a box that holds still so that the head is seen to move.
   * @param {Box | null} face With none, the whole picture.
   */
  closeUp(face) {
    return new Footage(this.#load, this.duration, { start: this.start, box: face && squareAround(face) });
  }

  /**
   * The frame on screen at exactly this time, if it is loaded.
   * @param {number} time
   */
  peek(time) {
    const piece = this.#holding(time);
    if (!piece) return undefined;
    this.#pieces.delete(piece);
    this.#pieces.add(piece);
    return frameIn(piece, this.#inside(time));
  }

  /**
   * The frame on screen at exactly this time.
   * @param {number} time
   */
  async fetch(time) {
    return this.peek(time) ?? frameIn(await this.#piece(time), this.#inside(time));
  }

  /**
   * The frame that a mark's time means.
   * @param {number} time
   */
  frameAt(time) {
    return this.fetch(time + ROUNDING);
  }

  /**
   * Start to load the first of these times that is not at hand. One load at a time saves the server a seek.
   * @param {number[]} times
   */
  prepare(times) {
    const missing = times.find((time) => !this.#holding(time));
    // A failure is reported if that time is ever shown.
    if (missing !== undefined && !this.#loading.size) this.#piece(missing).catch(() => {});
  }

  /**
   * The nearest border between frames. Where none are loaded, a guess from the last that were.
   * @param {number} time
   */
  nearest(time) {
    const frame = this.peek(time);
    if (frame) return nearerEdge(frame, time);
    const known = [...this.#pieces].at(-1)?.frames[0];
    const period = known ? known.end - known.time : 0;
    return known && period ? known.time + Math.round((time - known.time) / period) * period : time;
  }

  /**
   * The nearest border between frames.
   * @param {number} time
   */
  async snap(time) {
    return nearerEdge(await this.fetch(time), time);
  }

  /**
   * The border that lies some frames after, or before, the frame at `time`.
   * @param {number} time
   * @param {number} count
   */
  async stepped(time, count) {
    const frame = await this.frameAt(time);
    let border = time + ROUNDING >= frame.end ? frame.end : frame.time;
    for (let left = Math.abs(count); left > 0; left--) {
      border = count > 0 ? (await this.fetch(border)).end : (await this.fetch(border - INSTANT)).time;
    }
    return border;
  }

  /** Free the pictures. They are loaded again if they are asked for. */
  close() {
    for (const piece of this.#pieces) this.#drop(piece);
    this.#loading.clear();
  }

  /** @param {number} time */
  #inside(time) {
    return clamp(time, this.start, this.duration - INSTANT);
  }

  /** @param {number} time */
  #holding(time) {
    const inside = this.#inside(time);
    return [...this.#pieces].find((piece) => piece.start <= inside && inside < piece.end);
  }

  /** @param {number} time */
  #piece(time) {
    const second = Math.floor(this.#inside(time));
    /** @type {Promise<Decoded>} */
    const loading =
      this.#loading.get(second) ??
      this.#load(second, this.#box)
        .then(async (stored) => {
          const piece = { start: stored.start, end: stored.end, frames: await decode(stored, this.duration) };
          if (this.#loading.get(second) === loading) this.#keep(piece);
          else this.#drop(piece);
          return piece;
        })
        .finally(() => this.#loading.get(second) === loading && this.#loading.delete(second));
    this.#loading.set(second, loading);
    return loading;
  }

  /** @param {Decoded} piece */
  #keep(piece) {
    this.#pieces.add(piece);
    let pixels = 0;
    for (const [age, kept] of [...this.#pieces].reverse().entries()) {
      for (const { picture } of kept.frames)
        pixels += picture ? picture.codedWidth * picture.codedHeight : 1e4;
      if (age >= KEPT_PIECES && pixels > KEPT_PIXELS) this.#drop(kept);
    }
  }

  /** @param {Decoded} piece */
  #drop(piece) {
    this.#pieces.delete(piece);
    for (const frame of piece.frames) frame.picture?.close();
  }
}

/**
 * @param {Decoded} piece
 * @param {number} time
 */
function frameIn({ frames }, time) {
  return frames.findLast((frame) => frame.time <= time) ?? frames[0];
}

/**
 * @param {Frame} frame
 * @param {number} time
 */
function nearerEdge(frame, time) {
  return time - frame.time <= frame.end - time ? frame.time : frame.end;
}

/**
 * @param {Box} face
 * @returns {Box}
 */
function squareAround([left, top, right, bottom]) {
  const half = Math.ceil(0.7 * Math.max(right - left, bottom - top, 1));
  const [x, y] = [Math.round((left + right) / 2), Math.round((top + bottom) / 2)];
  return [x - half, y - half, x + half, y + half];
}
