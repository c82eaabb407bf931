// One span of the review: a looping close-up, and a strip of timeline on which to adjust it.

import { ROUNDING } from "../../../viewer/web/numbers.js";
import { Player } from "../../../viewer/web/player.js";
import { Timeline } from "../../../viewer/web/timeline.js";
import { transport } from "../../../viewer/web/transport.js";
import { box } from "../controls.js";
import { footageOf } from "../data/server.js";
import { showEdge } from "./playing.js";

/** @import { Times } from "../data/decisions.js" */
/** @import { Question } from "../data/queue.js" */
/** @import { Recording } from "../data/types.js" */
/** @import { Adjustment } from "./playing.js" */

// The loop shows this much of the face before and after, and the strip this much more.
const [LEAD_SECONDS, MARGIN_SECONDS] = [0.5, 1.5];

export class QuestionView {
  /** The span's times, as they have been adjusted. */
  times = { start: 0, end: 0 };
  /** @type {Question | null} */
  question = null;
  #lane = { id: "question", label: "", colour: 0, locked: true };
  #duration = 0;

  /** @param {() => void} onAdjusted */
  constructor(onAdjusted) {
    const [picture, strip] = [box("picture"), box("strip")];
    this.onAdjusted = onAdjusted;
    this.player = new Player(picture);
    this.timeline = new Timeline(strip, { editable: true });
    this.parts = [picture, transport(this.player), strip];
    this.player.on("time", (time) => {
      this.timeline.setTime(time);
      picture.classList.toggle(
        "inside",
        time + ROUNDING >= this.times.start && time + ROUNDING < this.times.end,
      );
    });
    this.player.on("playing", (isPlaying) => isPlaying && queueMicrotask(() => this.#loop()));
    this.timeline.on("seek", (time) => {
      this.player.pause();
      this.player.seek(time);
    });
    this.timeline.on("changing", (change) => showEdge(this.player, change, change.edge === "end"));
    this.timeline.on("changed", (change) => {
      this.#set(change);
      this.player.play();
    });
  }

  /**
   * @param {Question | null} question
   * @param {Recording | undefined} recording
   * @param {number} colour
   */
  show(question, recording, colour) {
    this.question = question;
    if (!question || !recording) return this.player.show(null);
    this.#duration = recording.duration ?? question.end + MARGIN_SECONDS;
    this.#lane = { ...this.#lane, label: question.label, colour };
    this.timeline.footage = footageOf(recording.id, this.#duration).closeUp(question.box);
    this.player.show(this.timeline.footage);
    this.#set(question);
    const margin = MARGIN_SECONDS + (question.end - question.start) / 2;
    this.timeline.setView(question.start - margin, question.end + margin);
    this.player.play();
  }

  /** @param {Adjustment} how */
  async adjust(how) {
    const [{ footage }, before] = [this.timeline, this.times];
    if (!footage || !this.question) return;
    const times = await how(footage, before);
    if (times.end <= times.start || before !== this.times) return;
    this.#set(times);
    showEdge(this.player, times, times.start === before.start);
  }

  close() {
    this.player.destroy();
    this.timeline.destroy();
  }

  /** @param {Times} times */
  #set({ start, end }) {
    this.times = { start, end };
    const span = {
      id: "question",
      start,
      end,
      label: this.#lane.label,
      kind: /** @type {const} */ ("found"),
    };
    this.timeline.setData({ duration: this.#duration, lanes: [{ ...this.#lane, spans: [span] }] });
    this.timeline.select(span.id);
    this.onAdjusted();
  }

  #loop() {
    const { start, end } = this.times;
    if (this.player.playing)
      this.player.loop({ start: Math.max(start - LEAD_SECONDS, 0), end: end + LEAD_SECONDS });
  }
}
