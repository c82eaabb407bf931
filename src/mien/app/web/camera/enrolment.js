// Take a finished recording through saving, marking and testing. It goes on when the user leaves the screen.

import { Emitter } from "../../../viewer/web/emitter.js";
import { base64Of, messageOf, post, ServerError } from "../data/server.js";

/** @import { Store } from "../data/store.js" */
/** @import { Take } from "./take.js" */

/**
 * @typedef {object} Check
 * @property {number} gestures
 * @property {number} hits
 * @property {number} false_triggers
 * @property {number} talk_seconds
 * @property {number} false_per_minute
 * @property {number | null} delay
 */

const [REFUSED, GONE] = [400, 404];

export class Enrolment extends Emitter {
  /** @type {"saving" | "marking" | "testing" | "done"} */
  step = "saving";
  /** Why that step failed. */
  problem = "";
  /** Whether the step may work if it is tried again. */
  canRetry = false;
  /** @type {{name: string, id: string} | null} */
  recording = null;
  /** @type {Check | null} */
  check = null;
  #store;

  /**
   * @param {Store} store
   * @param {string} gesture
   * @param {Take} take
   */
  constructor(store, gesture, take) {
    super();
    this.#store = store;
    this.gesture = gesture;
    this.take = take;
  }

  /** Whether closing the page would lose the recording, or the times of its prompts. */
  get isAtRisk() {
    return this.step === "saving" || (this.step === "marking" && (!this.problem || this.canRetry));
  }

  /** Go on from the step that failed. The server does each only once, however often it is asked. */
  async run() {
    const { gesture, take } = this;
    this.#reach(this.step);
    try {
      const study = this.#store.state.ids;
      this.recording ??= await post("recording", { study, gesture, data: await base64Of(take.video) });
      const name = this.recording?.name;
      this.#reach("marking");
      await post("enrolment", { name, gesture, prompts: take.prompts, talk: take.talk });
      this.#store.focus.action = gesture;
      this.#reach("testing");
      this.check = await post("check", { name });
      this.#reach("done");
    } catch (error) {
      const isFinal = error instanceof ServerError && [REFUSED, GONE].includes(error.status);
      [this.problem, this.canRetry] = [messageOf(error), !isFinal || !this.recording];
      this.emit("change", null);
    }
  }

  /** @param {Enrolment["step"]} step */
  #reach(step) {
    [this.step, this.problem] = [step, ""];
    this.#store.refresh();
    this.emit("change", null);
  }
}
