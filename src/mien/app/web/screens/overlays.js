// What a scan adds to the desk: the faces' outlines, the chosen action's score, and the signals asked for.

import { get, getSeries, whenChanged } from "../data/server.js";
import { laneId, signalId } from "./lanes.js";

/** @import { Curve } from "../../../viewer/web/lanes.js" */
/** @import { Desk } from "./desk.js" */

export class Overlays {
  /** @type {string[]} */
  signals = [];
  /** @type {string[]} */
  available = [];
  /** @type {Map<string, Curve>} */
  #signalCurves = new Map();
  /** @type {Curve} */
  #score = { values: [] };
  #scoreOf = "";
  /** @type {{face: number, times: Float32Array, boxes: Float32Array}[]} */
  faces = [];
  #drawn = "";
  #isClosed = false;
  #desk;
  #loads;

  /** @param {Desk} desk */
  constructor(desk) {
    this.#desk = desk;
    const loading = (/** @type {(recording: string) => Promise<void>} */ load) =>
      whenChanged(async () => {
        await load(desk.recording.id);
        if (!this.#isClosed) desk.draw();
      });
    this.#loads = {
      boxes: loading((recording) => this.#loadBoxes(recording)),
      score: loading((recording) => this.#loadScore(recording)),
      signals: loading((recording) => this.#loadSignals(recording)),
    };
  }

  close() {
    this.#isClosed = true;
  }

  /** The chosen lane is always as tall, so that nothing moves when its score arrives. */
  curves() {
    const id = laneId(this.#desk.lane.face, this.#desk.lane.label);
    return new Map([...this.#signalCurves, [id, id === this.#scoreOf ? this.#score : { values: [] }]]);
  }

  /** @param {string} name */
  toggle(name) {
    this.signals = this.signals.includes(name)
      ? this.signals.filter((one) => one !== name)
      : [...this.signals, name];
    this.#desk.draw();
  }

  update() {
    const { recording, lane, player } = this.#desk;
    if (!recording.faces.length || this.#isClosed) return;
    this.#loads.boxes(recording.faces, recording.hasFrames);
    this.#loads.score(recording.scanned, lane);
    this.#loads.signals(recording.faces, this.signals);
    const nameOf = (/** @type {number} */ face) =>
      recording.people[face] ?? (recording.faces.length > 1 ? `Face ${face}` : "");
    const faces = this.faces.map((one) => ({
      ...one,
      name: nameOf(one.face),
      chosen: one.face === lane.face,
    }));
    const drawn = JSON.stringify(faces.map(({ name, chosen }) => [name, chosen]));
    if (drawn !== this.#drawn) player.setFaces(faces);
    this.#drawn = drawn;
  }

  /** @param {string} recording */
  async #loadBoxes(recording) {
    const loads = this.#desk.recording.faces.map(async (face) => {
      const { times, values } = await getSeries("boxes", { recording, face }, 4);
      return { face, times, boxes: values };
    });
    [this.faces, this.#drawn] = [await Promise.all(loads), ""];
  }

  /** @param {string} recording */
  async #loadScore(recording) {
    const { face, label } = this.#desk.lane;
    const series = await getSeries("scores", { recording, face, action: label });
    this.#score = series.times.length ? { ...series, low: 0, high: 1, threshold: 0.5 } : series;
    this.#scoreOf = laneId(face, label);
  }

  /** @param {string} recording */
  async #loadSignals(recording) {
    if (!this.available.length) this.available = await get("signals", { recording });
    for (const name of this.signals) {
      for (const face of this.#desk.recording.faces) {
        const id = signalId(face, name);
        if (!this.#signalCurves.has(id))
          this.#signalCurves.set(id, await getSeries("signal", { recording, face, name }));
      }
    }
  }
}
