import { watchLooks } from "./canvas.js";
import { Emitter } from "./emitter.js";
import { element } from "./format.js";
import { clamp, ROUNDING } from "./numbers.js";
import { drawFrame } from "./screen.js";

/** @import { Face } from "./faces.js" */
/** @import { Footage } from "./footage.js" */
/** @import { Frame } from "./pieces.js" */

/**
 * @typedef {object} PlayerEvents
 * @property {number} seek At once, though the frame may have to load.
 * @property {number} time When a frame is put on screen.
 * @property {boolean} playing
 * @property {number} speed
 */

// A busy computer slows the clock down, since a skipped frame could be a whole blink.
const LONGEST_TICK = 1 / 31;

/**
 * Shows footage by exact frame, on a clock of its own.
 * @extends {Emitter<PlayerEvents>}
 */
export class Player extends Emitter {
  #canvas = element("canvas", { role: "img", "aria-label": "The recording" });
  #notice = element("p", { className: "player-notice", role: "status" });
  #root = element("div", { className: "player" }, this.#canvas, this.#notice);
  #life = new AbortController();
  /** @type {Footage | null} */
  #footage = null;
  /** @type {Face[]} */
  #faces = [];
  /** @type {Frame | null} */
  #frame = null;
  /** @type {{start: number, end: number} | null} */
  #loop = null;
  /** @type {Promise<unknown> | null} */
  #waiting = null;
  /** @type {{end: Promise<number>} | null} The steps since the last seek, which may be waiting for frames. */
  #steps = null;
  #isStale = false;
  #clock = 0;
  #speed = 1;
  #animation = 0;

  /** @param {HTMLElement} parent */
  constructor(parent) {
    super();
    parent.append(this.#root);
    watchLooks(this.#root, () => this.#draw(), this.#life.signal);
  }

  /** The frame on screen. */
  get frame() {
    return this.#frame;
  }

  /** The time of the frame on screen, or the time that was sought while its frame loads. */
  get time() {
    return this.#footage?.peek(this.#clock)?.time ?? Math.max(this.#clock - ROUNDING, 0);
  }

  /** `time`, after the steps that have been asked for so far. No later seek changes it. */
  get destination() {
    return this.#steps?.end ?? Promise.resolve(this.time);
  }

  get playing() {
    return this.#animation !== 0;
  }

  get speed() {
    return this.#speed;
  }

  set speed(speed) {
    this.#speed = speed;
    this.emit("speed", speed);
  }

  /**
   * Show other footage, paused at its start unless the caller seeks at once; or a message in its place.
   * @param {Footage | null} footage
   */
  show(footage, message = "") {
    this.pause();
    if (footage !== this.#footage) this.#footage?.close();
    this.#footage = footage;
    this.#waiting = this.#loop = this.#steps = null;
    this.#clock = footage?.start ?? 0;
    this.#put(null, message);
    queueMicrotask(() => this.#catchUp());
  }

  /**
   * Go on with another cut of the same recording.
   * @param {Footage} footage
   */
  recut(footage) {
    this.#footage?.close();
    [this.#footage, this.#waiting, this.#isStale] = [footage, null, true];
    queueMicrotask(() => this.#catchUp());
  }

  /** @param {Face[]} faces */
  setFaces(faces) {
    this.#faces = faces;
    this.#draw();
  }

  /** @param {number} time */
  seek(time) {
    this.#steps = null;
    return this.#go(time);
  }

  /** @param {number} time */
  async #go(time) {
    if (!this.#footage) return;
    this.#clock = clamp(time, this.#footage.start, this.#footage.duration) + ROUNDING;
    this.emit("seek", this.time);
    await this.#catchUp();
  }

  /**
   * Pause, and go some frames on or back. Steps that come faster than frames load all count.
   * @param {number} count
   */
  step(count) {
    this.pause();
    this.#steps ??= { end: this.destination };
    const steps = this.#steps;
    steps.end = steps.end.then(async (from) => {
      const footage = this.#footage;
      const time = footage ? await footage.stepped((await footage.frameAt(from)).time, count) : from;
      if (steps === this.#steps) await this.#go(time);
      return time;
    });
    return steps.end.catch((error) => steps === this.#steps && this.#fail(error));
  }

  /**
   * Play a span over and over, or with null stop doing so.
   * @param {{start: number, end: number} | null} span
   */
  loop(span) {
    this.#loop = span && { start: span.start, end: span.end };
    if (!span) return;
    this.seek(span.start);
    this.play();
  }

  play() {
    if (this.playing || !this.#footage) return;
    this.#steps = null;
    if (this.#frame && this.#frame.end >= this.#footage.duration) this.seek(this.#loop?.start ?? 0);
    let before = performance.now();
    const tick = (/** @type {number} */ now) => {
      this.#animation = requestAnimationFrame(tick);
      this.#advance(clamp((now - before) / 1000, 0, LONGEST_TICK / Math.max(this.#speed, 1)) * this.#speed);
      before = now;
    };
    this.#animation = requestAnimationFrame(tick);
    this.emit("playing", true);
  }

  pause() {
    if (!this.playing) return;
    cancelAnimationFrame(this.#animation);
    this.#animation = 0;
    this.emit("playing", false);
  }

  toggle() {
    if (this.playing) this.pause();
    else this.play();
  }

  destroy() {
    this.show(null);
    this.#life.abort();
    this.#root.remove();
  }

  /** @param {number} seconds */
  #advance(seconds) {
    const [footage, loop] = [this.#footage, this.#loop];
    if (!footage || !this.#present()) return;
    this.#clock += seconds;
    if (this.#clock >= Math.min(loop?.end ?? Infinity, footage.duration) - ROUNDING) {
      if (loop) this.#clock = loop.start + ROUNDING;
      else this.pause();
    }
    this.#catchUp();
  }

  /** Load until the clock's frame is on screen. Of the times sought meanwhile, only the last is loaded. */
  async #catchUp() {
    while (this.#footage && !this.#present()) {
      const footage = this.#footage;
      this.#root.ariaBusy = "true";
      this.#waiting ??= footage.fetch(this.#clock).finally(() => {
        if (footage === this.#footage) this.#waiting = null;
      });
      try {
        await this.#waiting;
      } catch (error) {
        if (footage === this.#footage) return this.#fail(error);
      }
    }
    this.#footage?.prepare(this.#timesToCome());
  }

  #timesToCome() {
    if (!this.playing) return [this.#clock + 1, this.#clock - 1];
    const { start, end } = this.#loop ?? { start: 0, end: Infinity };
    const ahead = [1, 2].map((seconds) => Math.min(this.#clock + seconds, end - ROUNDING));
    return this.#clock + 2 > end ? [...ahead, start + ROUNDING] : ahead;
  }

  /** Put the clock's frame on screen, and say whether it was at hand. */
  #present() {
    const frame = this.#footage?.peek(this.#clock);
    if (!frame) return false;
    this.#root.ariaBusy = null;
    if (frame.time !== this.#frame?.time || this.#isStale) {
      this.#isStale = false;
      const isEmpty = !frame.picture && !frame.points?.length;
      const lack = frame.points
        ? "The table has no landmarks at this time."
        : "There is no picture at this time.";
      this.#put(frame, isEmpty ? lack : "");
      this.emit("time", frame.time);
    }
    return true;
  }

  /** @param {unknown} error */
  #fail(error) {
    this.#steps = null;
    this.pause();
    this.#put(null, error instanceof Error ? error.message : String(error));
  }

  /**
   * @param {Frame | null} frame
   * @param {string} message
   */
  #put(frame, message) {
    this.#frame?.picture?.close();
    // A picture of its own, which stays good when the footage frees the piece.
    this.#frame = frame && { ...frame, picture: frame.picture?.clone() };
    if (this.#notice.textContent !== message) this.#notice.textContent = message;
    this.#root.ariaBusy = null;
    this.#draw();
  }

  #draw() {
    drawFrame(this.#canvas, this.#frame, this.#faces);
  }
}
