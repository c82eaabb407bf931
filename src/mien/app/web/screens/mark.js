// The marking screen: the picture, the timeline, and the keys that work them.

import { legend } from "../../../viewer/web/timeline.js";
import { transport } from "../../../viewer/web/transport.js";
import { box } from "../controls.js";
import { itemOf, topicOf } from "../data/decisions.js";
import { footageOf, messageOf, post, whenChanged } from "../data/server.js";
import { Desk } from "./desk.js";
import { inspector, verdicts } from "./inspector.js";
import { edgeKeys, playingKeys } from "./playing.js";
import { noRecordings } from "./recordings.js";
import { goToRecording, newAction, toolPanel } from "./tools.js";

/** @import { Store } from "../data/store.js" */
/** @import { Bindings } from "../keys.js" */
/** @import { Screen } from "../main.js" */
/** @typedef {{at: number, face: number, action?: string, start?: number, end?: number}} Place */

// An action of a second is then wide enough to drag.
const FIRST_VIEW_SECONDS = 60;

/**
 * @param {Store} store
 * @param {URLSearchParams} query The `recording`, and perhaps the `face` and the second to be `at`.
 * @returns {Screen}
 */
export function markScreen(store, query) {
  const { recordings } = store.state;
  const wanted = query.get("recording") ?? store.focus.recording;
  const recording =
    recordings.find(({ id }) => id === wanted) ?? recordings.find(({ problem }) => !problem) ?? recordings[0];
  if (!recording) {
    const update = () => store.state.recordings.length && dispatchEvent(new Event("hashchange"));
    return { element: noRecordings(store), update };
  }
  const { id, name } = recording;
  /** @type {Place} */
  const place = query.has("at")
    ? { at: Number(query.get("at")), face: Number(query.get("face")) }
    : JSON.parse(sessionStorage.getItem(id) ?? '{"at": 0, "face": 1}');
  store.focus = { recording: id, action: store.focus.action || (place.action ?? "") };
  history.replaceState(null, "", `#mark?recording=${id}`);
  const places = { player: box("picture"), timeline: box("lanes") };
  const desk = new Desk(store, recording, place.face, places);
  const [tools, details] = [toolPanel(store, desk), inspector(store, desk)];
  const life = new AbortController();
  const remember = () => {
    const { lane, player, timeline } = desk;
    const now = { at: player.time, face: lane.face, action: lane.label, ...timeline.view };
    if (timeline.footage) sessionStorage.setItem(id, JSON.stringify(now));
  };
  // The server forgets what is open when other tabs open more, or when it is started again.
  const remind = whenChanged(() => post("open", { recording: id }));
  const stopFollowing = store.on("stepped", (row) => {
    if (row.path !== name) return;
    desk.chooseLane({ face: itemOf(row).face, label: topicOf(row) });
    if (!desk.player.playing) desk.player.seek(row.start ?? 0);
  });
  desk.on("change", () => [tools.update(), details.update()]);
  addEventListener("pagehide", remember, { signal: life.signal });
  addEventListener("focus", () => remind(Date.now()), { signal: life.signal });
  open(desk, place, life.signal);
  const stage = box("stage", places.player, box("bar", transport(desk.player), legend()));
  return {
    element: box("screen mark", tools.element, stage, details.element, places.timeline),
    keys: keysOf(store, desk),
    update() {
      desk.follow();
      tools.update();
      if (!desk.recording.hasFrames && document.hasFocus()) remind(desk.recording.scanned);
    },
    close() {
      remember();
      life.abort();
      stopFollowing();
      desk.close();
    },
  };
}

/**
 * @param {Desk} desk
 * @param {Place} place
 * @param {AbortSignal} signal
 */
async function open(
  desk,
  { at, start = at - FIRST_VIEW_SECONDS / 2, end = start + FIRST_VIEW_SECONDS },
  signal,
) {
  const { player, timeline, recording } = desk;
  try {
    const { duration } = await post("open", { recording: recording.id });
    if (signal.aborted) return;
    desk.duration = duration;
    timeline.footage = footageOf(recording.id, duration);
    player.show(timeline.footage);
    timeline.setData({ duration, lanes: desk.lanes });
    desk.draw();
    timeline.setView(start, end);
    player.seek(at);
  } catch (error) {
    player.show(null, desk.recording.problem ?? messageOf(error));
  }
}

/**
 * @param {Store} store
 * @param {Desk} desk
 * @returns {Bindings}
 */
function keysOf(store, desk) {
  const { player, timeline } = desk;
  const act = verdicts(store, desk);
  const actionAt = (/** @type {number} */ index) => store.state.actions[index]?.name;
  const turn = (/** @type {number} */ index) => {
    const ids = store.state.recordings.map(({ id }) => id);
    goToRecording(ids[ids.indexOf(desk.recording.id) + 2 * index - 1]);
  };
  return {
    Playing: [
      ...playingKeys(player),
      {
        keys: ["Home", "End"],
        does: "To the start or the end",
        run: (index) => player.seek(index * desk.duration),
      },
      {
        keys: ["-", "+"],
        does: "Zoom out or in",
        run: (index) => timeline.zoom(index ? 2 : 1 / 2),
        repeats: true,
      },
      { keys: ["0"], does: "Show the whole recording", run: () => timeline.setView(0, desk.duration) },
      { keys: ["Z"], does: "A close-up of the face, or the whole picture", run: () => desk.closeUp.toggle() },
      { keys: ["PageUp", "PageDown"], does: "Previous or next recording", run: turn },
    ],
    Marking: [
      { keys: ["M"], does: "Start a mark, or end it", run: () => desk.mark() },
      {
        keys: ["↑", "↓"],
        does: "The lane above or below",
        run: (index) => desk.nextLane(2 * index - 1),
        repeats: true,
      },
      {
        keys: ["1…9"],
        does: "That action's lane",
        run: (index) => desk.chooseLane({ ...desk.lane, label: actionAt(index) ?? desk.lane.label }),
      },
      {
        keys: ["B", "N"],
        does: "Select the previous or next in the lane",
        run: (index) => desk.next(2 * index - 1),
        repeats: true,
      },
      { keys: ["F"], does: "The next face", run: () => desk.nextFace() },
      { keys: ["Esc"], does: "Give up the mark, or the selection", run: () => desk.cancel() },
      { keys: ["C"], does: "Create an action", run: () => newAction(store, desk) },
    ],
    "What is selected": [
      { keys: ["A"], does: "Accept", run: act.accept },
      { keys: ["R"], does: "Reject", run: act.reject },
      { keys: ["Delete", "Backspace"], does: "Delete", run: act.remove },
      { keys: ["Shift+1…9"], does: "Relabel as that action", run: (index) => act.relabel(actionAt(index)) },
      ...edgeKeys(player, (how) => desk.adjust(how)),
      { keys: ["L"], does: "Loop it", run: act.loop },
      { keys: ["Y"], does: "Why was it found? With none, why not at the playhead?", run: act.why },
    ],
  };
}
