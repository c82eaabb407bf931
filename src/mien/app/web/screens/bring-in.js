// The dialog that shows what a coding holds, and brings it in.

import { counted, element } from "../../../viewer/web/format.js";
import { box, field, menu, note, openDialog, setChoices } from "../controls.js";
import { messageOf, post } from "../data/server.js";

/** @import { Store } from "../data/store.js" */
/** @typedef {{name: string, marks: number, found: number}} Label */

const LABEL_FROM = [
  ["", "Let mien tell"],
  ["tier", "The tier or behaviour"],
  ["value", "The value or modifier"],
  ["both", "Both"],
];
const MADE_BY = [
  ["person", "A person: teach from them"],
  ["mien", "mien: review them first"],
];

/**
 * @param {Store} store
 * @param {{name: string, data?: string}} file One of the folder's, or else with its contents in base 64.
 */
export function bringIn(store, file) {
  const labelFrom = setChoices(menu(look), LABEL_FROM, "");
  const media = element("input", { onchange: look, placeholder: "Its number, or part of its name" });
  const madeBy = setChoices(
    menu(() => {}),
    MADE_BY,
    "person",
  );
  const contents = box("stack tight");
  const source = () => ({ ...file, label_from: labelFrom.value || null, media: media.value || null });
  async function look() {
    contents.replaceChildren(note("Reading…"));
    try {
      /** @type {{labels: Label[], recordings: string[], absent: string[], isOwn: boolean}} */
      const { labels, recordings, absent, isOwn } = await post("coding", source());
      madeBy.value = isOwn ? "mien" : "person";
      const lost = `Left out: ${counted(absent.length, "recording")} that cannot be found, such as ${absent[0]}.`;
      contents.replaceChildren(
        note(`For ${recordings.length === 1 ? recordings[0] : counted(recordings.length, "recording")}`),
        ...labels.map(choice),
        ...(absent.length ? [element("p", { className: "error" }, lost)] : []),
      );
    } catch (error) {
      contents.replaceChildren(element("p", { className: "error" }, inThisDialog(messageOf(error))));
    }
  }
  const submit = async () => {
    const labels = [...contents.querySelectorAll("input")]
      .filter((one) => one.checked)
      .map((one) => one.value);
    await store.edit("bring_in", { source: source(), labels, is_scan: madeBy.value === "mien" });
    store.say(`Brought in ${file.name}`);
  };
  const choices = [
    field("Actions are named by", labelFrom),
    field("Its events were made by", madeBy),
    field("Which video, if it links several", media),
  ];
  const isCoding = !/\.(csv|xlsx)$/i.test(file.name);
  openDialog(`Bring in ${file.name}`, [contents, ...(isCoding ? choices : [])], { verb: "Bring in", submit });
  look();
}

/** @param {Label} label */
function choice({ name, marks, found }) {
  const counts = [marks && counted(marks, "mark"), found && `${counted(found, "event")} to review`].filter(
    Boolean,
  );
  const tick = element("input", { type: "checkbox", checked: true, value: name });
  return element(
    "label",
    { className: "bar" },
    tick,
    name,
    element("span", { className: "quiet" }, counts.join(", ")),
  );
}

/**
 * The library's advice names options of the command line.
 * @param {string} message
 */
function inThisDialog(message) {
  return message
    .replace(/Pick tiers with --tier.*/, "Choose what names the actions, below.")
    .replace("Give --media", "Below, give");
}
