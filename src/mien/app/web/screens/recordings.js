// The folder's recordings, who is in them, and what can be brought in.

import { clock, counted, element, nameElement } from "../../../viewer/web/format.js";
import { box, button, emptyState, field, fill, note, table } from "../controls.js";
import { base64Of } from "../data/server.js";
import { bringIn } from "./bring-in.js";
import { editActions, namePeople } from "./dialogs.js";

/** @import { Store } from "../data/store.js" */
/** @import { Recording } from "../data/types.js" */

/** @param {Store} store */
export function noRecordings(store) {
  return emptyState(
    "No recordings yet",
    note(
      "Copy videos, folders of frames or OpenFace tables into ",
      element("code", {}, store.state.folder),
      ".",
    ),
    note("They will appear here by themselves. mien never changes them, and nothing leaves this computer."),
    note("Or ", element("a", { href: "#camera" }, "teach a gesture with your camera"), "."),
  );
}

/** @param {Store} store */
export function recordingsScreen(store) {
  const search = element("input", {
    type: "search",
    placeholder: "Find a recording or person",
    ariaLabel: "Find",
    oninput: update,
  });
  const [title, body, list] = [element("h2", { className: "grow" }), element("tbody"), box("scroll grow")];
  const grid = table(["Recording", "Length", "People", "Marks", "Status"], body);
  /** @type {Map<string, HTMLElement>} */
  const rows = new Map();
  const side = sidePanels(store);

  function update() {
    const { recordings } = store.state;
    const names = recordings.map(({ name }) => name).sort();
    const words = search.value.trim().toLowerCase();
    const shown = recordings.filter(({ name, people }) =>
      [name, ...Object.values(people)].join("\n").toLowerCase().includes(words),
    );
    const lines = shown.map((recording) => {
      const row = rows.get(recording.id) ?? element("tr");
      const { name, duration, faces, people, marks } = recording;
      rows.set(recording.id, row);
      fill(row, [duration, faces, people, marks, statusOf(recording)], () => {
        const place = names.indexOf(name);
        return cells(store, recording, names.slice(Math.max(place - 1, 0), place + 2));
      });
      return row;
    });
    title.textContent = counted(recordings.length, "recording");
    fill(
      body,
      shown.map(({ id }) => id),
      () => lines,
    );
    const nothing = () => (recordings.length ? emptyState("Nothing has that name") : noRecordings(store));
    fill(list, [!shown.length, !recordings.length], () => [shown.length ? grid : nothing()]);
    side.update();
  }

  const panel = box("panel stack recordings", box("bar", title, search), list);
  return { element: box("screen with-side", panel, side.element), update };
}

/** @param {Recording} recording */
function statusOf({ problem, warning, progress, isRead, scanned }) {
  if (progress !== null) return progress;
  return problem ?? (isRead && scanned ? `Ready${warning && `: ${warning}`}` : "Waiting");
}

/**
 * @param {Store} store
 * @param {Recording} recording
 * @param {string[]} neighbours The names most like its own.
 */
function cells(store, recording, neighbours) {
  const { id, name, duration, faces, people, marks, problem } = recording;
  const status = statusOf(recording);
  const named = Object.keys(people).length
    ? faces.map((face) => people[face] ?? `face ${face}`).join(", ")
    : `Name ${counted(faces.length, "face")}…`;
  const rename = button(named, () => namePeople(store, recording), {
    className: "link",
    title: "Name the people",
  });
  return [
    element("a", { href: `#mark?recording=${id}` }, nameElement(name, neighbours)),
    duration === null ? "" : clock(duration, 0),
    faces.length ? rename : "",
    marks ? marks.toLocaleString("en") : "",
    typeof status === "number"
      ? element("progress", { value: status, ariaLabel: `Reading ${name}` })
      : element("span", { className: problem ? "error" : "quiet" }, status),
  ].map((cell) => element("td", {}, cell));
}

/** @param {Store} store */
function sidePanels(store) {
  const picker = element("input", {
    type: "file",
    hidden: true,
    accept: ".eaf,.boris,.gz,.csv,.tsv,.txt,.xlsx",
  });
  picker.addEventListener("change", async () => {
    for (const file of picker.files ?? []) bringIn(store, { name: file.name, data: await base64Of(file) });
    picker.value = "";
  });
  const onchange = () =>
    store.attempt("set_reading", { mirror: mirror.checked, fps: fps.valueAsNumber || null });
  const mirror = element("input", { type: "checkbox", onchange });
  const fps = element("input", {
    type: "number",
    min: 0,
    step: "any",
    placeholder: "Not given",
    onchange,
  });
  const codings = box("stack tight codings scroll");
  const steps = [
    ["Mark", " a few examples. mien learns from each."],
    ["Review", " what it is least sure of."],
    ["Results", " has counts, rates and exports."],
  ].map(([name, rest]) => element("li", {}, element("a", { href: `#${name.toLowerCase()}` }, name), rest));
  const panel = (/** @type {string} */ title, /** @type {Node[]} */ ...children) =>
    box("panel stack", element("h2", {}, title), ...children);
  const side = box(
    "stack scroll",
    panel(
      "How it goes",
      element("ol", {}, ...steps),
      button("Choose the actions…", () => editActions(store)),
    ),
    panel(
      "Bring in marks",
      note("From ELAN, BORIS, a spreadsheet or an earlier scan."),
      codings,
      button("Choose a file…", () => picker.click()),
      picker,
    ),
    panel(
      "How recordings are read",
      element("label", { className: "bar" }, mirror, "Swap left and right, for selfie video"),
      field("Frames a second, of files that do not say", fps),
      note("Set these before you mark: marks keep their seconds."),
    ),
  );
  let reading = "";
  const update = () => {
    const { state } = store;
    const offer = (/** @type {string} */ name) =>
      button(name, () => bringIn(store, { name }), { className: "link" });
    fill(codings, state.codings, () => state.codings.map(offer));
    if (reading === JSON.stringify(state.reading)) return;
    reading = JSON.stringify(state.reading);
    [mirror.checked, fps.value] = [state.reading.mirror, String(state.reading.fps ?? "")];
  };
  return { element: side, update };
}
