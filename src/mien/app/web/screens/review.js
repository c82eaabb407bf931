// The review screen: one span at a time, answered with one key.

import { clock, element, nameElement, swatch } from "../../../viewer/web/format.js";
import { box, button, emptyState, field, fill, menu, note, setChoices } from "../controls.js";
import { accept, reject } from "../data/decisions.js";
import { Queue } from "../data/queue.js";
import { showWhy } from "./dialogs.js";
import { faceName } from "./lanes.js";
import { edgeKeys, inTurn, playingKeys } from "./playing.js";
import { qualityPanel } from "./quality.js";
import { QuestionView } from "./question.js";
import { noRecordings } from "./recordings.js";

/** @import { Decision } from "../data/decisions.js" */
/** @import { Question } from "../data/queue.js" */
/** @import { Store } from "../data/store.js" */
/** @import { Screen } from "../main.js" */

const ORDERS = [
  ["", "Those that teach most"],
  ["every", "Every event, in order"],
];

/**
 * @param {Store} store
 * @param {URLSearchParams} query The `action`, which is empty for all, and the `order`.
 * @returns {Screen}
 */
export function reviewScreen(store, query) {
  const action = query.get("action") ?? store.action ?? "";
  const order = query.get("order") ?? (store.state.scan ? "every" : "");
  const queue = new Queue(store, action, order === "every");
  const view = new QuestionView(() => describe());
  const later = inTurn((error) => store.complain(error));
  const recordingOf = (/** @type {Question | null} */ one) =>
    store.state.recordings.find(({ name }) => name === one?.path);
  const answer = (/** @type {(question: Question) => Decision} */ decide) =>
    later(() => {
      if (!queue.current) return;
      const { name, changes } = decide(queue.current);
      store.changeMarks(name, changes);
      queue.pass("answered");
    });
  const withCurrent = (/** @type {(question: Question, recording: string) => unknown} */ use) => () =>
    queue.current && use(queue.current, recordingOf(queue.current)?.id ?? "");
  const act = {
    accept: () => answer((question) => accept(question, view.times)),
    reject: () => answer(reject),
    relabel: (/** @type {string | undefined} */ label) =>
      label && answer((question) => accept(question, view.times, label)),
    skip: () => later(() => queue.pass("skipped")),
    why: withCurrent((question, recording) => showWhy(recording, question)),
    open: withCurrent(({ start, face, label }, recording) => {
      store.focus.action = label;
      location.hash = `#mark?recording=${recording}&at=${start}&face=${face}`;
    }),
  };

  const go = () => {
    store.focus.action = actions.value || store.focus.action;
    location.hash = `#review?${new URLSearchParams({ action: actions.value, order: orders.value })}`;
  };
  const [actions, orders, tally] = [menu(go), setChoices(menu(go), ORDERS, order), note()];
  const [title, where, others] = [
    element("h2", { className: "bar ask" }),
    box("stack tight quiet"),
    box("stack tight"),
  ];
  const answers = box(
    "stack scroll",
    ...[title, where],
    box(
      "bar halves",
      button("Accept", act.accept, { key: "A", className: "primary" }),
      button("Reject", act.reject, { key: "R" }),
    ),
    box(
      "bar wrap",
      button("Skip", act.skip, { key: "N" }),
      button("Why?", act.why, { key: "Y" }),
      button("In the timeline", act.open, { key: "T" }),
    ),
    others,
    note("The picture has a blue border while it lasts. If its edges are off, drag them before you accept."),
  );
  const [asking, nothing] = [box("asking", box("stage", ...view.parts), answers), box("grow")];
  const top = box("bar choices", field("Action", actions), field("Show", orders), tally);
  const quality = qualityPanel(store);

  function describe() {
    const [question, { start, end }] = [view.question, view.times];
    const recording = recordingOf(question);
    if (!question || !recording) return;
    const names = store.state.actions.map(({ name }) => name);
    const sure = question.confidence ? `, confidence ${question.confidence.toFixed(2)}` : "";
    title.replaceChildren(swatch(store.colourOf(question.label)), `Is this ${question.label}?`);
    where.replaceChildren(
      nameElement(
        recording.name,
        store.state.recordings.map(({ name }) => name),
      ),
      element("span", {}, faceName(recording, question.face)),
      element("span", { className: "clock" }, `${clock(start, 2)} to ${clock(end, 2)}${sure}`),
    );
    const other = (/** @type {string} */ name, /** @type {number} */ index) =>
      name === question.label
        ? []
        : [button(name, () => act.relabel(name), { key: index < 9 ? `${index + 1}` : "" })];
    fill(others, [names, question.label], () =>
      names.length > 1 ? [note("No, it is:"), box("bar wrap small", ...names.flatMap(other))] : [],
    );
  }

  const draw = () => {
    const { current, answered, skipped } = queue;
    [asking.hidden, nothing.hidden] = [!current, !!current];
    if (current !== view.question)
      view.show(current, recordingOf(current), store.colourOf(current?.label ?? ""));
    const counts = {
      answered: answered.length,
      skipped: skipped.length,
      left: queue.isEvery ? queue.left : 0,
    };
    tally.textContent = Object.entries(counts)
      .flatMap(([word, count]) => (count ? [`${count.toLocaleString("en")} ${word}`] : []))
      .join(", ");
    fill(nothing, [queue.isLoaded, store.isWorking, skipped.length], () => [nothingToAsk(store, queue)]);
  };
  const update = () => {
    setChoices(actions, [["", "All actions"], ...store.state.actions.map(({ name }) => name)], action);
    queue.update();
    quality.update();
    draw();
  };
  const stops = [
    queue.on("change", draw),
    store.on("stepped", (row) => queue.stepped(row)),
    () => view.close(),
  ];
  return {
    element: box("screen with-side", box("panel stack", top, asking, nothing), quality.element),
    update,
    close: () => stops.map((stop) => stop()),
    keys: {
      Answering: [
        { keys: ["A"], does: "Accept", run: act.accept },
        { keys: ["R"], does: "Reject", run: act.reject },
        {
          keys: ["1…9"],
          does: "Relabel as that action",
          run: (index) => act.relabel(store.state.actions[index]?.name),
        },
        {
          keys: ["N", "B"],
          does: "Skip, or go back to the last skipped",
          run: (isBack) => (isBack ? queue.unskip() : act.skip()),
        },
        { keys: ["Y"], does: "Why was it suggested?", run: act.why },
        { keys: ["T"], does: "See it in the timeline", run: act.open },
      ],
      "Before you accept": edgeKeys(view.player, (how) => later(() => view.adjust(how))),
      Playing: playingKeys(view.player),
    },
  };
}

/**
 * @param {Store} store
 * @param {Queue} queue
 */
function nothingToAsk(store, queue) {
  const link = (/** @type {string} */ href, /** @type {string} */ text) => element("a", { href }, text);
  const action = store.state.actions.find(({ name }) => name === queue.action);
  if (!store.state.recordings.length) return noRecordings(store);
  if (!queue.isLoaded || store.isWorking)
    return emptyState(
      "Looking for something to ask…",
      note("It will appear here when mien has read and learned enough."),
    );
  if (action && !action.builtIn && !action.marks && !queue.answered.length) {
    return emptyState(
      `mien has not been shown ${action.name}`,
      note(link("#mark", "Mark one"), ", and it will look for more."),
    );
  }
  const again = queue.skipped.length
    ? [button("Go back to the last skipped", () => queue.unskip(), { key: "B" })]
    : [];
  const next = note(
    link("#mark", "Mark any that it missed"),
    ", or go on to the ",
    link("#results", "results"),
    ".",
  );
  return emptyState("Nothing left to ask", next, ...again);
}
