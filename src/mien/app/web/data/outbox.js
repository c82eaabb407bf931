// Edits on their way to disk. They are sent in order, and the browser keeps them until they are saved.

import { Emitter } from "../../../viewer/web/emitter.js";
import { messageOf, pause, post, ServerError } from "./server.js";

/** @import { Change, Saved } from "./types.js" */

/**
 * @typedef {object} Edit
 * @property {string} id Sorts by time. The server makes each edit once, however often it is sent.
 * @property {string[]} study
 * @property {string} kind
 * @property {{changes?: Change[]}} given
 */

const PREFIX = "mien-unsaved ";
const [REFUSED, GONE] = [400, 404];
const RETRY_SECONDS = 1;

/** @typedef {{change: null, saved: Saved & Edit}} OutboxEvents */

/** @extends {Emitter<OutboxEvents>} */
export class Outbox extends Emitter {
  /** @type {Edit[]} */
  pending = [];
  /** @type {string | null} Why the first of them cannot be saved just now. */
  problem = null;
  /** @type {Promise<unknown>} */
  #sending = Promise.resolve();
  #count = 0;

  /**
   * Send what an earlier page left unsaved.
   * @param {string[]} study
   */
  recover(study) {
    const keys = stored(() => Object.keys(localStorage)) ?? [];
    return keys
      .filter((key) => key.startsWith(PREFIX))
      .sort()
      .map((key) => /** @type {Edit} */ (JSON.parse(localStorage[key])))
      .filter((edit) => edit.study.some((id) => study.includes(id)))
      .map((edit) => this.#queue(edit));
  }

  /**
   * Resolves once the edit is on disk. Rejects only if it is wrong in itself.
   * @param {Omit<Edit, "id">} asked
   */
  send(asked) {
    const id = `${Date.now()}-${String(this.#count++).padStart(6, "0")}-${crypto.randomUUID().slice(0, 8)}`;
    stored(() => localStorage.setItem(PREFIX + id, JSON.stringify({ id, ...asked })));
    return this.#queue({ id, ...asked });
  }

  /** @param {Edit} edit */
  #queue(edit) {
    this.pending.push(edit);
    const sent = this.#sending.then(() => this.#deliver(edit));
    this.#sending = sent.catch(() => {});
    this.emit("change", null);
    return sent;
  }

  /** @param {Edit} edit */
  async #deliver(edit) {
    try {
      const saved = await this.#insist(edit);
      this.emit("saved", { ...edit, ...saved });
      return saved;
    } finally {
      stored(() => localStorage.removeItem(PREFIX + edit.id));
      this.pending.shift();
      this.problem = null;
      this.emit("change", null);
    }
  }

  /**
   * @param {Edit} edit
   * @returns {Promise<Saved>}
   */
  async #insist(edit) {
    for (;;) {
      try {
        return await post("edit", edit);
      } catch (error) {
        if (error instanceof ServerError && [REFUSED, GONE].includes(error.status)) throw error;
        this.problem = messageOf(error);
        this.emit("change", null);
        await pause(RETRY_SECONDS);
      }
    }
  }
}

/**
 * The browser's storage may be full or switched off. Leaving with unsaved edits still asks first.
 * @template Result
 * @param {() => Result} use
 */
function stored(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}
