// The folder as the server last described it, and the way to change it.

import { Emitter } from "../../../viewer/web/emitter.js";
import { Outbox } from "./outbox.js";
import { messageOf, pause, request, whenChanged } from "./server.js";

/** @import { Change, Row, Saved, State } from "./types.js" */

const [BUSY_POLL_SECONDS, IDLE_POLL_SECONDS] = [0.15, 0.7];

/** @typedef {{change: null, say: {text: string, isError: boolean}, stepped: Row}} StoreEvents */

/** @extends {Emitter<StoreEvents>} */
export class Store extends Emitter {
  outbox = new Outbox();
  /** @type {string | null} Why the server cannot be reached. */
  problem = null;
  /** What the user last worked on, which each screen starts from. */
  focus = { recording: "", action: "" };
  #tag = "";
  #asked = 0;
  #poll = whenChanged(() => this.#fetch());

  /** @param {State} state */
  constructor(state) {
    super();
    this.state = state;
    this.outbox.on("saved", () => this.refresh());
    this.outbox.on("change", () => this.emit("change", null));
  }

  /** Whether anything is still to be read, learned or scanned. */
  get isWorking() {
    return !this.state.isTaught || this.state.recordings.some((recording) => !recording.isCurrent);
  }

  /** Changes whenever a mark or any recording's events do. */
  get version() {
    return [this.state.revision, Math.max(0, ...this.state.recordings.map(({ scanned }) => scanned))];
  }

  /** The action that the user last worked on, or else one that has marks, their own first. */
  get action() {
    const { actions } = this.state;
    const marked = actions.filter(({ marks }) => marks);
    const last = actions.find(({ name }) => name === this.focus.action);
    return (last ?? marked.find(({ builtIn }) => !builtIn) ?? marked[0])?.name;
  }

  /** @param {string} action */
  colourOf(action) {
    return this.state.actions.find(({ name }) => name === action)?.colour ?? -1;
  }

  async follow() {
    for (const sent of this.outbox.recover(this.state.ids)) sent.catch((error) => this.complain(error));
    for (;;) {
      await this.refresh();
      const isAwaited = this.state.recordings.some(
        (one) => one.id === this.focus.recording && !one.isCurrent,
      );
      await pause(isAwaited || !this.state.isTaught ? BUSY_POLL_SECONDS : IDLE_POLL_SECONDS);
    }
  }

  refresh() {
    return this.#poll(this.#asked++);
  }

  /**
   * Resolves once the edit is on disk.
   * @param {string} kind One of those that `Api.post_edit` takes.
   * @param {object} given
   */
  edit(kind, given = {}) {
    return this.outbox.send({ study: this.state.ids, kind, given });
  }

  /**
   * As `edit`, for a caller that has no place of its own to show an error.
   * @param {string} kind
   * @param {object} [given]
   * @returns {Promise<Saved | void>}
   */
  attempt(kind, given) {
    return this.edit(kind, given).catch((error) => this.complain(error));
  }

  /**
   * @param {string} name Such as "Mark smile".
   * @param {Change[]} changes
   */
  changeMarks(name, changes) {
    return this.attempt("change_marks", { name, changes });
  }

  /** @param {"undo" | "redo"} kind */
  async step(kind) {
    const saved = await this.attempt(kind);
    if (saved) this.say(`${kind === "undo" ? "Undone" : "Redone"}: ${saved.name}`);
    if (saved?.row) this.emit("stepped", saved.row);
  }

  /** @param {string} text */
  say(text) {
    this.emit("say", { text, isError: false });
  }

  /** @param {unknown} error */
  complain(error) {
    this.emit("say", { text: messageOf(error), isError: true });
  }

  async #fetch() {
    const before = [this.#tag, this.problem].join();
    try {
      const response = await request("state", {}, { headers: { "If-None-Match": this.#tag } });
      /** @type {State} */
      const state = response.ok ? await response.json() : this.state;
      if (!state.ids.some((id) => this.state.ids.includes(id))) {
        throw new Error(`This address now serves ${state.folder}. Reload the page to work there.`);
      }
      [this.state, this.#tag, this.problem] = [state, response.headers.get("ETag") ?? "", null];
    } catch (error) {
      this.problem = messageOf(error);
    }
    if (before !== [this.#tag, this.problem].join()) this.emit("change", null);
  }
}
