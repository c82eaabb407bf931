// Show one recording and one event at a time.

import { clock, counted, element, swatch } from "../../viewer/web/format.js";
import { ROUNDING } from "../../viewer/web/numbers.js";
import { Player } from "../../viewer/web/player.js";
import { legend, Timeline } from "../../viewer/web/timeline.js";
import { transport } from "../../viewer/web/transport.js";
import { gallery, playPreview } from "./gallery.js";
import { colourFor, entries, faceName, lanesOf, scan } from "./scan.js";

/** @import { Entry, Figure, Recording } from "./scan.js" */

/** @type {[Figure, number][]} With its decimals. */
const FIGURES = [
  ["count", 0],
  ["rate_per_minute", 1],
  ["mean_duration", 2],
  ["total_duration", 1],
  ["visible_duration", 1],
];

const part = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const menu = /** @type {HTMLSelectElement} */ (part("recording"));
const previewCount = Object.keys(scan.previews).length;
const player = new Player(part("screen"));
const timeline = new Timeline(part("timeline"));
/** @type {Recording | undefined} */
let shown;
/** @type {Entry | undefined} */
let chosen;

function overview() {
  const seconds = scan.recordings.reduce((sum, { duration }) => sum + (duration ?? 0), 0);
  const failures = scan.recordings.filter(({ status }) => status !== "ok").length;
  const all = `${counted(entries.length, "event")} in ${counted(scan.recordings.length, "recording")}`;
  return `${all}, ${clock(seconds, 0)} in all${failures ? `, ${failures} not read in full` : ""}`;
}

/** @param {Recording} recording */
function statusOf({ duration, status }) {
  if (duration === null) return `This file was not read (${status}).`;
  return clock(duration, 0) + (status === "ok" ? "" : `, not read in full (${status})`);
}

/** @param {Recording} recording */
function showRecording(recording) {
  if (recording === shown) return;
  shown = recording;
  menu.selectedIndex = scan.recordings.indexOf(recording);
  part("status").textContent = statusOf(recording);
  part("timeline").hidden = part("figures").hidden = recording.duration === null;
  timeline.setData({ duration: recording.duration ?? 0, lanes: lanesOf(recording) });
  timeline.setView(0, Infinity);
  const rows = recording.summary.map((row) =>
    element(
      "tr",
      {},
      element("td", {}, swatch(colourFor(row.label)), row.label),
      element("td", {}, faceName(recording, row.face)),
      ...FIGURES.map(([figure, digits]) => element("td", {}, row[figure]?.toFixed(digits) ?? "–")),
    ),
  );
  part("summary").replaceChildren(...rows);
}

/** @param {Recording} recording */
function open(recording) {
  showRecording(recording);
  const own = entries.filter((entry) => entry.recording === recording);
  choose(own.find(({ event }) => scan.previews[event.id]) ?? own[0]);
}

/** @param {Entry | undefined} entry */
function choose(entry) {
  chosen = entry;
  if (entry) showRecording(entry.recording);
  const preview = entry && scan.previews[entry.event.id];
  const id = entry ? String(entry.event.id) : null;
  timeline.select(id);
  timeline.setTime(entry?.event.start ?? 0);
  for (const tile of part("gallery").querySelectorAll("button")) tile.ariaCurrent = String(tile.value === id);
  part("event").replaceChildren(...(entry ? describe(entry) : []));
  part("transport").inert = !preview;
  player.setFaces(preview ? [preview.face] : []);
  if (preview) playPreview(player, preview);
  else player.show(null, entry ? whyNoPreview() : "No events were found in this recording.");
}

function whyNoPreview() {
  if (entries.length <= scan.maxPreviews)
    return "This event has no preview, as its recording could not be read.";
  return `This page has previews of ${previewCount} events, and not of this one. mien app plays them all.`;
}

/** @param {Entry} entry */
function describe({ recording, event }) {
  const facts = [`${(event.end - event.start).toFixed(2)} s`];
  const previewed = (scan.previews[event.id]?.piece.end ?? event.end) - event.start;
  if (event.start + previewed < event.end - ROUNDING) facts[0] += ` (first ${previewed.toFixed(1)} shown)`;
  if (event.confidence !== undefined) facts.push(`confidence ${event.confidence.toFixed(2)}`);
  return [
    element("h2", { className: "bar" }, swatch(colourFor(event.label)), event.label),
    element("p", { className: "clock" }, `${clock(event.start)} to ${clock(event.end)}`),
    element("p", { className: "quiet" }, facts.join(", ")),
    element("p", { className: "quiet" }, `${faceName(recording, event.face)} in ${recording.name}`),
  ];
}

/** @param {number} direction */
function move(direction) {
  const next = entries[chosen ? entries.indexOf(chosen) + direction : 0];
  if (next) choose(next);
}

document.title = part("title").textContent = `${scan.name} · mien report`;
part("overview").textContent = overview();
part("heading").append(legend(["found", "score", "missing"]));
part("transport").append(transport(player));
part("gallery").append(...gallery(choose));
part("gallery").hidden = part("more").hidden = !previewCount;
part("more").textContent = `See ${counted(previewCount, "preview")} side by side`;
for (const { name } of scan.recordings) menu.append(element("option", {}, name));

menu.onchange = () => open(scan.recordings[menu.selectedIndex]);
part("previous").onclick = () => move(-1);
part("next").onclick = () => move(1);
player.on("time", (time) => timeline.setTime(time));
timeline.on("select", (placed) => {
  if (placed) choose(entries.find(({ event }) => String(event.id) === placed.span.id));
});
// Only events can be played, so any other time means the nearest.
timeline.on("seek", (time) => {
  const distance = (/** @type {Entry} */ { event }) => Math.max(event.start - time, time - event.end, 0);
  choose(entries.filter(({ recording }) => recording === shown).sort((a, b) => distance(a) - distance(b))[0]);
});
document.addEventListener("keydown", (event) => {
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!direction || event.altKey || event.metaKey || event.target instanceof HTMLSelectElement) return;
  event.preventDefault();
  move(direction);
});
if (scan.recordings.length) open(scan.recordings[0]);
