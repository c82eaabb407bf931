// Counts, rates and durations, with plots, and the exports.

import { clock, element, nameElement } from "../../../viewer/web/format.js";
import { box, emptyState, field, fill, menu, note, setChoices, table, tableRow } from "../controls.js";
import { get, whenChanged } from "../data/server.js";
import { exportPanel } from "./exports.js";
import { barPlot, linePlot } from "./plots.js";
import { noRecordings } from "./recordings.js";

/** @import { Store } from "../data/store.js" */

/**
 * A row of `mien.summarise`.
 * @typedef {{path?: string, face?: number, person?: string, label: string} & Record<Figure, number | null>} Summary
 * @typedef {"count" | "confirmed" | "rate_per_minute" | "total_duration" | "mean_duration" | "visible_duration"} Figure
 */

/** @typedef {{label: string, bin_start: number, bin_end: number, rate: number | null}} Bin */

/** @type {[Figure, string, number][]} Each with its heading and its decimals. */
const FIGURES = [
  ["count", "Count", 0],
  ["confirmed", "Confirmed", 0],
  ["rate_per_minute", "Per minute", 2],
  ["total_duration", "Total (s)", 1],
  ["mean_duration", "Mean (s)", 2],
  ["visible_duration", "Seen (s)", 0],
];
const BY = [
  ["recording", "Recording"],
  ["person", "Person"],
];
const REST_SHARE = 2;
const UNCOUNTED = "Videos from the Camera screen teach mien, but are not counted.";

/** @param {Store} store */
export function resultsScreen(store) {
  /** @type {{rows: Summary[], course: Bin[]} | null} */
  let results = null;
  let action = store.action ?? store.state.actions[0]?.name ?? "";
  const actions = menu((name) => {
    action = store.focus.action = name;
    update();
  });
  const by = setChoices(menu(update), BY, "recording");
  const plotted = setChoices(
    menu(update),
    FIGURES.map(([name, heading]) => [name, heading]),
    "rate_per_minute",
  );
  const [status, body] = [note(), box("stack grow scroll")];
  const load = whenChanged(async () => {
    if (store.state.recordings.some(({ scanned, isCounted }) => scanned && isCounted))
      results = await get("summary", { by: by.value });
    draw();
  }, REST_SHARE);
  const exports = exportPanel(store);

  function draw() {
    const { recordings } = store.state;
    const behind = recordings.filter(({ isCurrent }) => !isCurrent).length;
    status.textContent =
      results && store.isWorking
        ? `These figures will change: mien is still working${behind ? ` on ${behind} of ${recordings.length}` : ""}.`
        : "";
    fill(body, [results, action, plotted.value, recordings.length], () => {
      if (!recordings.length) return [noRecordings(store)];
      if (!recordings.some(({ isCounted }) => isCounted))
        return [emptyState("Nothing to count", note(`${UNCOUNTED} Add a recording, or export the model.`))];
      if (!results)
        return [emptyState("No results yet", note("They will appear here as the recordings are read."))];
      return figures(store, results, action, plotted.value);
    });
  }
  function update() {
    setChoices(
      actions,
      store.state.actions.map(({ name }) => name),
      action,
    );
    load(store.version, by.value);
    exports.update();
    draw();
  }
  const top = box("bar choices", field("Action", actions), field("By", by), field("Plot", plotted), status);
  return { element: box("screen with-side", box("panel stack", top, body), exports.element), update };
}

/**
 * @param {Store} store
 * @param {{rows: Summary[], course: Bin[]}} results
 * @param {string} action
 * @param {string} plotted
 */
function figures(store, { rows, course }, action, plotted) {
  const own = rows.filter(({ label }) => label === action);
  if (!own.length)
    return [
      emptyState(
        `mien has not been shown ${action || "any action"}`,
        note(element("a", { href: "#mark" }, "Mark one"), ", and it will look for more."),
      ),
    ];
  const [figure, heading, digits] = FIGURES.find(([name]) => name === plotted) ?? FIGURES[0];
  const colour = store.colourOf(action);
  const crowded = new Set(own.filter(({ face }) => face !== 1).map(({ path }) => path));
  const whose = (/** @type {Summary} */ { path, face, person }) =>
    [path, person ?? (crowded.has(path) && `face ${face}`)].filter(Boolean).join(" · ");
  // One face has no other to be compared with, so its actions are.
  const listed = own.length > 1 ? own : rows;
  const names = listed.map((row) => (own.length > 1 ? whose(row) : row.label));
  const bars = listed.map((row, index) => ({
    name: names[index],
    value: row[figure],
    colour: store.colourOf(row.label),
  }));
  const bins = course.filter(({ label, rate }) => label === action && rate !== null);
  const steps = bins.flatMap((bin) => [bin.bin_start, bin.bin_end].map((time) => [time, bin.rate ?? 0]));
  const words = {
    label: `${action} per minute over time`,
    x: (/** @type {number} */ time) => clock(time, 0),
    y: (/** @type {number} */ rate) => rate.toFixed(0),
  };
  const { recordings } = store.state;
  const read = recordings.filter(({ isCounted, duration }) => isCounted && duration);
  const where = read.length === 1 ? read[0].name : `all ${read.length} recordings together`;
  const plot = (/** @type {string} */ title, /** @type {Node} */ picture) =>
    element("figure", { className: "stack tight" }, element("h3", {}, title), picture);
  const lines = listed.map((row, index) =>
    tableRow([
      nameElement(names[index], names.slice(Math.max(index - 1, 0), index + 2)),
      ...FIGURES.map(([name, , own]) => shown(row[name], own)),
    ]),
  );
  return [
    box(
      "plots",
      plot(
        `${own.length > 1 ? action : whose(own[0])}: ${heading.toLowerCase()}`,
        box(
          "scroll",
          barPlot(bars, (value) => shown(value, digits)),
        ),
      ),
      plot(
        `${action} per minute over time, in ${where}`,
        steps.length
          ? linePlot(steps, colour, words, Math.ceil(Math.max(1, ...steps.map(([, rate]) => rate))))
          : note("No face was seen."),
      ),
    ),
    box(
      "summary",
      table(
        [own.length > 1 ? "Whose" : "Action", ...FIGURES.map(([, title]) => title)],
        element("tbody", {}, ...lines),
      ),
    ),
    note(
      "Counts are your marks, and what mien found that you have not answered. A mark inside one of its events counts once. Confirmed are yours. Rates leave out time in which the face was not seen. ",
      recordings.every(({ isCounted }) => isCounted) ? "" : UNCOUNTED,
    ),
  ];
}

/**
 * @param {number | null} value
 * @param {number} digits
 */
function shown(value, digits) {
  return value?.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }) ?? "–";
}
