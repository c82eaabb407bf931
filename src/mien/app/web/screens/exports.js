// The panel that writes the study's files.

import { counted, element } from "../../../viewer/web/format.js";
import { box, button, field, note } from "../controls.js";
import { address, messageOf, pause, post } from "../data/server.js";

/** @import { Store } from "../data/store.js" */

const EXPORTS = [
  { name: "Events", about: "A table, with a row for each", given: { kind: "events" } },
  { name: "Summary", about: "By recording", given: { kind: "summary" } },
  { name: "Summary by person", about: "Over all their recordings", given: { kind: "summary", by: "person" } },
  { name: "ELAN", about: "A file for each recording", given: { kind: "elan" } },
  { name: "BORIS", about: "One project", given: { kind: "boris" } },
  { name: "Model", about: "For scan and live. It holds faces.", given: { kind: "model" } },
];
const [RETRY_SECONDS, MOST_LINKS] = [0.3, 3];

/** @param {Store} store */
export function exportPanel(store) {
  const bin = element("input", { type: "number", min: 0, step: "any", placeholder: "No bins" });
  const root = element("section", { className: "panel stack scroll", ariaLabel: "Export" });
  const lines = EXPORTS.map(({ name, about, given }) => {
    const outcome = element("div", { className: "quiet outcome", role: "status" }, about);
    const run = async () => {
      control.disabled = true;
      outcome.classList.remove("error");
      outcome.replaceChildren(store.isWorking ? "Waiting for mien to finish…" : "Writing…");
      try {
        outcome.replaceChildren(...written(await whenReady(store, root, { ...given, bin: bin.value })));
      } catch (error) {
        outcome.classList.add("error");
        outcome.replaceChildren(messageOf(error));
      }
      control.disabled = false;
    };
    const control = button("Export", run, { ariaLabel: `Export ${name}` });
    return box("bar card", box("grow", element("h3", {}, name), outcome), control);
  });
  const about = note(
    "Files go to the folder exports, beside your recordings. Each says which events you confirmed.",
  );
  root.append(
    element("h2", {}, "Export"),
    about,
    ...lines,
    field("Split summaries into bins of so many seconds", bin),
  );
  const update = () => {
    root.inert = !store.state.recordings.length;
  };
  return { element: root, update };
}

/**
 * An export holds every edit made before it, and what mien has learned from them.
 * @param {Store} store
 * @param {HTMLElement} root
 * @param {object} given
 * @returns {Promise<{id: string, name: string}[]>}
 */
async function whenReady(store, root, given) {
  for (; root.isConnected; await pause(RETRY_SECONDS)) {
    const files = store.outbox.pending.length ? null : await post("export", given);
    if (files) return files;
  }
  store.say("Nothing was exported, as you left before mien had finished");
  return [];
}

/** @param {{id: string, name: string}[]} files */
function written(files) {
  const link = (/** @type {{id: string, name: string}} */ { id, name }) =>
    element("a", { href: address("exported", { id }), download: "", title: "Download a copy" }, name);
  if (!files.length) return ["No recording could be read, so there is no file."];
  return files.length > MOST_LINKS
    ? [`Wrote ${counted(files.length, "file")} to exports`]
    : files.map((file) => element("div", {}, "Wrote ", link(file)));
}
