// Marking one recording: what is selected, which lane the keys act on, and the mark that is being made.

import { Emitter } from "../../../viewer/web/emitter.js";
import { Player } from "../../../viewer/web/player.js";
import { Timeline } from "../../../viewer/web/timeline.js";
import { CODED, make, meet, move, topicOf } from "../data/decisions.js";
import { Sheet } from "../data/sheet.js";
import { CloseUp } from "./close-up.js";
import { laneId, lanesOf, spanOf } from "./lanes.js";
import { Overlays } from "./overlays.js";
import { inTurn, showEdge } from "./playing.js";

/** @import { Span } from "../../../viewer/web/lanes.js" */
/** @import { Decision, Times } from "../data/decisions.js" */
/** @import { Store } from "../data/store.js" */
/** @import { Action, Item, Recording } from "../data/types.js" */
/** @import { FaceLane, ItemSpan } from "./lanes.js" */
/** @import { Adjustment } from "./playing.js" */

export class Desk extends Emitter {
  /** @type {Item | null} */
  selected = null;
  /** @type {Times | null} The frame at which a mark was begun by key. */
  begun = null;
  /** @type {FaceLane[]} */
  lanes = [];
  isLooping = false;
  duration = 0;
  /** @type {Action[]} */
  #actions = [];
  #isDrawDue = false;
  /** How often the playhead has been put somewhere since the selection was made. */
  #seeks = 0;
  #store;
  #inTurn;

  /**
   * @param {Store} store
   * @param {Recording} recording
   * @param {number} face
   * @param {{player: HTMLElement, timeline: HTMLElement}} places
   */
  constructor(store, recording, face, places) {
    super();
    this.#store = store;
    this.#inTurn = inTurn((error) => store.complain(error));
    this.recording = recording;
    this.lane = { face, label: this.#usualLabel };
    this.player = new Player(places.player);
    this.timeline = new Timeline(places.timeline, { editable: true });
    this.sheet = new Sheet(store, recording);
    this.overlays = new Overlays(this);
    this.closeUp = new CloseUp(this);
    this.sheet.on("change", () => this.draw());
    this.player.on("seek", (time) => {
      this.#seeks++;
      this.#movePlayhead(time);
    });
    this.player.on("time", (time) => {
      this.#movePlayhead(time);
      if (this.closeUp.isOn) this.closeUp.follow();
    });
    this.timeline.on("seek", (time) => this.player.seek(time));
    this.timeline.on("lane", (lane) => this.chooseLane(/** @type {FaceLane} */ (lane)));
    this.timeline.on("select", (placed) => this.goTo(itemIn(placed?.span)));
    this.timeline.on("changing", (change) => showEdge(this.player, change, change.edge === "end"));
    this.timeline.on("changed", ({ lane, span, start, end }) => {
      const item = itemIn(span);
      if (item) this.decide(move(item, { start, end }));
      else this.#make(/** @type {FaceLane} */ (lane), { start, end });
    });
  }

  get #usualLabel() {
    return this.#store.action ?? this.#store.state.actions[0]?.name ?? CODED;
  }

  /** Take up what has changed in the store. */
  follow() {
    const { actions, recordings } = this.#store.state;
    const recording = recordings.find(({ id }) => id === this.recording.id) ?? this.recording;
    if (JSON.stringify([actions, recording]) === JSON.stringify([this.#actions, this.recording])) return;
    const has = (/** @type {Action[]} */ all) => all.some(({ name }) => name === this.lane.label);
    if (has(this.#actions) && !has(actions)) this.lane = { ...this.lane, label: this.#usualLabel };
    const looks = () =>
      JSON.stringify([this.#actions.map(({ name }) => name), this.recording.faces, this.recording.people]);
    const before = looks();
    [this.#actions, this.recording] = [actions, recording];
    if (looks() === before) this.#tell();
    else this.draw();
  }

  close() {
    for (const part of [this.sheet, this.overlays]) part.close();
    for (const part of [this.player, this.timeline]) part.destroy();
  }

  /** Once, however many things change together. */
  draw() {
    if (this.#isDrawDue) return;
    this.#isDrawDue = true;
    queueMicrotask(() => {
      this.#isDrawDue = false;
      this.#checkSelection();
      this.lanes = lanesOf(this, this.#actions);
      this.timeline.setData({ duration: this.duration, lanes: this.lanes });
      this.timeline.select(this.selected && spanOf(this.selected).id);
      this.timeline.setLane(laneId(this.lane.face, this.lane.label));
      this.#tell();
    });
  }

  #tell() {
    this.overlays.update();
    this.closeUp.follow();
    this.emit("change", null);
  }

  /** @param {{face: number, label: string, locked?: boolean}} lane */
  chooseLane({ face, label, locked }) {
    if (locked) return;
    this.lane = { face, label };
    this.#store.focus.action = label;
    if (this.selected && (this.selected.face !== face || topicOf(this.selected) !== label))
      this.selected = null;
    if (this.begun) this.#drawDraft();
    this.draw();
  }

  /** @param {number} direction */
  nextLane(direction) {
    const open = this.lanes.filter(({ locked }) => !locked);
    const lane = open[open.findIndex(({ id }) => id === laneId(this.lane.face, this.lane.label)) + direction];
    if (lane) this.chooseLane(lane);
  }

  nextFace() {
    const { faces } = this.recording;
    this.chooseLane({ ...this.lane, face: faces[faces.indexOf(this.lane.face) + 1] ?? faces[0] ?? 1 });
  }

  /** @param {Item | null} item */
  select(item) {
    this.selected = item;
    if (this.isLooping) this.loop(!!item);
    this.#seeks = 0;
    this.chooseLane(item ? { face: item.face, label: topicOf(item) } : this.lane);
  }

  /** @param {Item | null} item */
  goTo(item) {
    if (item) this.player.seek(item.start);
    this.select(item);
  }

  /** @param {number} direction */
  next(direction) {
    const placed = this.timeline.neighbour(
      direction,
      laneId(this.lane.face, this.lane.label),
      this.#seeks > 0,
    );
    if (placed) this.goTo(itemIn(placed.span));
    else this.#store.say(`No ${direction > 0 ? "later" : "earlier"} ${this.lane.label}`);
  }

  /** @param {boolean} isLooping */
  loop(isLooping) {
    this.isLooping = isLooping && !!this.selected;
    this.player.loop(this.isLooping ? this.selected : null);
    if (!this.isLooping) this.player.pause();
    this.emit("change", null);
  }

  /** Begin a mark at this frame, or end the one that was begun. */
  mark() {
    const { footage } = this.timeline;
    const { destination } = this.player;
    this.#inTurn(async () => {
      if (!footage) return;
      const frame = await footage.frameAt(await destination);
      const [begun, here] = [this.begun, { start: frame.time, end: frame.end }];
      this.begun = begun ? null : here;
      this.#drawDraft();
      if (begun) this.#make(this.lane, spanning(begun, here));
      else this.select(null);
    });
  }

  cancel() {
    this.#inTurn(() => {
      this.begun = null;
      this.#drawDraft();
      this.select(null);
    });
  }

  /** @param {(item: Item) => Decision | null} decision */
  answer(decision) {
    this.#inTurn(() => {
      if (this.selected) this.decide(decision(this.selected));
      else this.#store.say("Select an event first: click it, or press N");
    });
  }

  /** @param {Adjustment} how */
  adjust(how) {
    this.#inTurn(async () => {
      const [item, { footage }] = [this.selected, this.timeline];
      if (!item || !footage) return;
      const seeks = this.#seeks;
      const times = await how(footage, item);
      if (times.end <= times.start || item.start !== this.selected?.start) return;
      const hasMovedOn = seeks !== this.#seeks;
      this.decide(move(item, times));
      if (!this.isLooping && !hasMovedOn) showEdge(this.player, times, times.start === item.start);
    });
  }

  /** @param {Decision | null} decision */
  decide(decision) {
    if (!decision) return;
    this.#store.changeMarks(decision.name, decision.changes);
    this.select(decision.item);
  }

  /**
   * @param {{face: number, label: string}} lane
   * @param {Times} times
   */
  #make({ face, label }, times) {
    this.decide(make({ path: this.recording.name, face, label, ...times }, this.sheet.marks));
  }

  /** A selected mark may have been undone, and a selected event answered in another tab. */
  #checkSelection() {
    const [{ marks }, held] = [this.sheet, this.selected];
    if (held?.row) this.selected = marks.find((mark) => spanOf(mark).id === spanOf(held).id) ?? null;
    else if (held && marks.some((mark) => meet(mark, held))) this.selected = null;
  }

  /** @param {number} time */
  #movePlayhead(time) {
    this.timeline.setTime(time);
    if (this.begun) this.#drawDraft();
  }

  #drawDraft() {
    const { time, frame } = this.player;
    const times =
      this.begun && spanning(this.begun, { start: time, end: frame?.time === time ? frame.end : time });
    this.timeline.setDraft(times && { lane: laneId(this.lane.face, this.lane.label), ...times });
  }
}

/** @param {Span | null | undefined} span */
function itemIn(span) {
  return span ? /** @type {ItemSpan} */ (span).item : null;
}

/**
 * @param {Times} one
 * @param {Times} other
 */
function spanning(one, other) {
  return { start: Math.min(one.start, other.start), end: Math.max(one.end, other.end) };
}
