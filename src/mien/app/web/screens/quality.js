// How well each action is learned, and whether more answers are still helping.

import { counted, element, nameElement, swatch } from "../../../viewer/web/format.js";
import { box, fill, note } from "../controls.js";
import { get, pause, whenChanged } from "../data/server.js";
import { linePlot } from "./plots.js";

/** @import { Store } from "../data/store.js" */
/** @import { Action } from "../data/types.js" */

/**
 * @typedef {object} Figures
 * @property {number} truth
 * @property {number} hits
 * @property {number} false
 * @property {number} unmarked Events where no one has said what is there.
 * @property {boolean} isFew Whether the marks are too few to say much.
 * @property {string} scheme
 * @property {number[][]} course The count of answers and the F1, at each test so far.
 * @property {"rising" | "level" | "unknown"} trend
 */

const TRENDS = {
  rising: "The last ten answers raised it.",
  level: "The last ten answers did not raise it.",
  unknown: "Too few answers yet to say if more will help.",
};
const ASK_SECONDS = 0.5;

/** @param {Store} store */
export function qualityPanel(store) {
  /** @type {{isCurrent: boolean, actions: Record<string, Figures>}} */
  let quality = { isCurrent: false, actions: {} };
  const [list, status] = [box("stack"), element("span", { className: "quiet" })];
  const about = note(
    "Each mark is held out in turn, and mien, taught from the others, looks for it. ",
    "F1 scores that from 0 to 1, where 1 is no miss and no false event.",
  );
  const root = element("section", { className: "panel stack scroll", ariaLabel: "Quality" });
  root.append(
    box("bar", element("h2", { className: "grow" }, "How well it has learned"), status),
    about,
    list,
  );
  const draw = () => {
    const answered = store.state.actions.filter(({ marks, rejections }) => marks + rejections);
    const figuresOf = (/** @type {string} */ name) => new Map(Object.entries(quality.actions)).get(name);
    status.textContent = quality.isCurrent || !answered.length ? "" : "Testing…";
    fill(list, [answered, quality], () =>
      answered.length
        ? answered.map((action) => card(store, action, figuresOf(action.name), quality.isCurrent))
        : [element("p", {}, "Nothing to test yet. Mark or accept at least two of an action, well apart.")],
    );
  };
  const load = whenChanged(async () => {
    do {
      quality = await get("quality");
      draw();
      if (!quality.isCurrent) await pause(ASK_SECONDS);
    } while (!quality.isCurrent && root.isConnected);
  });
  const update = () => {
    draw();
    load(store.state.revision, store.state.isTaught);
  };
  return { element: root, update };
}

/**
 * @param {Store} store
 * @param {Action} action
 * @param {Figures | undefined} figures
 * @param {boolean} isCurrent
 */
function card(store, { name, marks, rejections }, figures, isCurrent) {
  const colour = store.colourOf(name);
  const title = element(
    "h3",
    { className: "bar grow" },
    swatch(colour),
    nameElement(
      name,
      store.state.actions.map((one) => one.name),
    ),
  );
  const counts = note(`${counted(marks, "mark")}, ${counted(rejections, "rejection")}`);
  const need =
    marks < 2
      ? "It needs at least two marks, well apart, to be tested."
      : "None of its marks could be held out. Add some well apart, or of another person.";
  const lack = isCurrent ? need : "Its figures are on their way.";
  if (!figures) return box("card stack tight", title, counts, note(lack));
  const { course } = figures;
  const score = element("strong", {}, `F1 ${course[course.length - 1][1].toFixed(2)}`);
  const words = {
    label: `F1 of ${name} by the number of answers`,
    x: (/** @type {number} */ count) => counted(count, "answer"),
    y: (/** @type {number} */ value) => value.toFixed(1),
  };
  return box(
    "card stack tight",
    box("bar", title, score),
    counts,
    element("p", {}, outcomeOf(figures)),
    note(
      `Held out ${figures.scheme}.`,
      figures.isFew ? ` ${counted(marks, "mark")} ${marks === 1 ? "says" : "say"} little.` : "",
      figures.scheme === "by person" ? "" : " Other people may differ.",
    ),
    ...(course.length > 1 ? [linePlot(course, colour, words, 1)] : []),
    isCurrent ? element("p", {}, TRENDS[figures.trend]) : note("These are from before your latest answers."),
  );
}

/** @param {Figures} figures */
function outcomeOf({ hits, truth, false: wrong, unmarked }) {
  // Beside events that no one has judged, "0 false" would claim too much.
  const found = `Found ${hits} of ${truth}${wrong || !unmarked ? `, with ${wrong} false` : ""}.`;
  const more = ` It also found ${unmarked} where nothing is marked, which may be right or false. F1 leaves those out.`;
  return unmarked ? found + more : found;
}
