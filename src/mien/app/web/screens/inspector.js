// The panel beside the picture: what is selected and what can be done with it, or else how to begin.

import { clock, counted, element, swatch } from "../../../viewer/web/format.js";
import { box, button, field, fill, menu, note, setChoices } from "../controls.js";
import { accept, CODED, isAction, move, NONE, REST, reject, remove, topicOf } from "../data/decisions.js";
import { showWhy } from "./dialogs.js";

/** @import { Store } from "../data/store.js" */
/** @import { Item } from "../data/types.js" */
/** @import { Desk } from "./desk.js" */

/** @type {Record<string, string>} */
const MEANINGS = {
  [CODED]:
    "Time in which you have marked every occurrence of the actions that you mark. mien adds none there.",
  [REST]: "Time in which the face is at rest. It helps where an action fills most of a recording.",
  [NONE]: "Time that shows none of the actions.",
};
const ENOUGH_TO_REVIEW = 3;

/**
 * What can be said of a selected item, by key or by button.
 * @param {Store} store
 * @param {Desk} desk
 */
export function verdicts(store, desk) {
  return {
    accept: () => desk.answer((item) => (canAccept(item) ? accept(item) : null)),
    reject: () => desk.answer((item) => (isAction(item.label) ? reject(item) : null)),
    remove: () => desk.answer(remove),
    relabel: (/** @type {string | undefined} */ label) =>
      desk.answer((item) => (label ? accept(item, item, label) : null)),
    loop: () => desk.loop(!desk.isLooping),
    why: () => {
      const { time } = desk.player;
      const item = desk.selected ?? { path: desk.recording.name, ...desk.lane, start: time, end: time };
      if (isAction(topicOf(item))) showWhy(desk.recording.id, item);
      else store.say("Choose an action's lane first");
    },
  };
}

/** @param {Item} item */
function canAccept(item) {
  return !item.row || (item.label === NONE && !!item.action);
}

/**
 * @param {Store} store
 * @param {Desk} desk
 */
export function inspector(store, desk) {
  const act = verdicts(store, desk);
  const [title, length, label] = [element("h2", { className: "bar" }), note(), menu(act.relabel)];
  const edges = /** @type {const} */ (["start", "end"]).map((edge) => {
    const onchange = () =>
      desk.answer((item) => {
        const times = { start: item.start, end: item.end, [edge]: secondsIn(input.value) };
        if (times.start >= 0 && times.start < times.end && times.end <= desk.duration)
          return move(item, times);
        input.value = clock(item[edge]);
        store.complain("Give a time such as 1:02.5, within the recording and with the start before the end.");
        return null;
      });
    const input = element("input", { className: "clock", onchange });
    return { edge, input };
  });
  const buttons = {
    accept: button("Accept", act.accept, { key: "A", className: "primary" }),
    reject: button("Reject", act.reject, { key: "R" }),
    remove: button("Delete", act.remove, { key: "Del" }),
    loop: button("Loop", act.loop, { key: "L" }),
    why: button("Why?", act.why, { key: "Y" }),
  };
  const times = box("bar", field("Start", edges[0].input), field("End", edges[1].input));
  const details = box(
    "stack",
    title,
    length,
    field("Label", label),
    times,
    box("bar wrap", ...Object.values(buttons)),
  );
  const advice = box("stack");
  const update = () => {
    const item = desk.selected;
    [details.hidden, advice.hidden] = [!item, !!item];
    if (!item) return adviceInto(advice, store, desk);
    const whose = item.label === NONE ? "Rejected by you" : item.row ? "Marked by you" : "Found by mien";
    const sure = item.confidence ? `, confidence ${item.confidence.toFixed(2)}` : "";
    title.replaceChildren(swatch(store.colourOf(topicOf(item))), whose);
    length.textContent = `${(item.end - item.start).toFixed(2)} s${sure}`;
    setChoices(
      label,
      [...new Set([...store.state.actions.map(({ name }) => name), CODED, REST, topicOf(item)])],
      topicOf(item),
    );
    for (const { edge, input } of edges)
      if (input !== document.activeElement) input.value = clock(item[edge]);
    buttons.accept.hidden = !canAccept(item);
    buttons.reject.hidden = !isAction(item.label);
    buttons.remove.hidden = !item.row;
    buttons.why.hidden = !isAction(topicOf(item));
    buttons.loop.ariaPressed = String(desk.isLooping);
  };
  return {
    element: element("section", { className: "panel scroll", ariaLabel: "Selection" }, details, advice),
    update,
  };
}

/** @param {string} text Such as 62.5 or 1:02.5. */
function secondsIn(text) {
  const parts = text.replace(",", ".").split(":");
  return parts.reduce((seconds, part) => 60 * seconds + (part.trim() ? Number(part) : Number.NaN), 0);
}

/**
 * @param {HTMLElement} place
 * @param {Store} store
 * @param {Desk} desk
 */
function adviceInto(place, store, { lane: { label }, begun, recording, duration }) {
  const action = store.state.actions.find(({ name }) => name === label);
  const isUnread = !duration && !!recording.problem;
  const key = (/** @type {string} */ name) => element("kbd", {}, name);
  const isUnmarked = store.state.actions.every(({ builtIn, marks }) => builtIn && !marks);
  fill(place, [label, begun, action, recording.isRead, isUnread, isUnmarked], () => {
    if (isUnread) return [element("h2", {}, "This cannot be marked"), note("Choose another recording.")];
    if (begun) {
      return [
        element("h2", {}, `Marking ${label} from ${clock(begun.start)}`),
        note("Play or step to its last frame, and press ", key("M"), " again. ", key("Esc"), " gives up."),
      ];
    }
    const review = element("a", { href: "#review" }, "Review its suggestions");
    const marks = action?.marks ?? 0;
    return [
      element("h2", {}, marks ? `${counted(marks, "mark")} of ${label}` : `Mark ${label}`),
      note(
        MEANINGS[label] ??
          "Pale events are mien's. Click one, then accept, reject or adjust it. Where it missed one, Y says why.",
      ),
      note(
        "To add a mark, drag along its lane, or press ",
        key("M"),
        " at its first frame and again at its last.",
      ),
      ...(isUnmarked && recording.isRead
        ? [note("For an action that has no lane yet, choose New action.")]
        : []),
      ...(recording.isRead ? [] : [note("You can mark while mien is still reading this recording.")]),
      ...(marks >= ENOUGH_TO_REVIEW ? [element("p", {}, review, " to improve it fastest.")] : []),
    ];
  });
}
