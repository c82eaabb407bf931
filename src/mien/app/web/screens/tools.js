// The panel that chooses what is marked: the recording, the face and the action.

import { element, nameElement } from "../../../viewer/web/format.js";
import { box, button, field, fill, menu, setChoices } from "../controls.js";
import { CODED, REST } from "../data/decisions.js";
import { addAction, editActions, namePeople } from "./dialogs.js";
import { faceName } from "./lanes.js";

/** @import { Store } from "../data/store.js" */
/** @import { Desk } from "./desk.js" */

// A menu cuts off the end of a longer name, which may be where it differs from the others.
const MENU_LETTERS = 30;

/** @param {string | undefined} id */
export function goToRecording(id) {
  if (id) location.hash = `#mark?recording=${id}`;
}

/**
 * @param {Store} store
 * @param {Desk} desk
 */
export function newAction(store, desk) {
  addAction(store, (label) => desk.chooseLane({ ...desk.lane, label }));
}

/**
 * @param {Store} store
 * @param {Desk} desk
 */
export function toolPanel(store, desk) {
  const recordings = menu(goToRecording);
  const actions = menu((label) => desk.chooseLane({ ...desk.lane, label }));
  const faces = menu((face) => desk.chooseLane({ ...desk.lane, face: Number(face) }));
  const whose = field("Face", faces);
  const signals = menu((name) => desk.overlays.toggle(name));
  const mark = button("Start a mark", () => desk.mark(), { key: "M", className: "primary" });
  const people = button("People…", () => namePeople(store, desk.recording));
  const closeUp = button("Close-up", () => desk.closeUp.toggle(), { key: "Z" });
  const longName = box("quiet");
  const problem = element("p", { className: "error" });
  const more = box(
    "bar wrap",
    button("New action…", () => newAction(store, desk)),
    button("Actions…", () => editActions(store)),
    people,
  );
  const update = () => {
    const { state } = store;
    const { available, signals: shown } = desk.overlays;
    setChoices(
      recordings,
      state.recordings.map(({ id, name }) => [id, name]),
      desk.recording.id,
    );
    setChoices(
      actions,
      [
        ...state.actions.map(({ name }, index) => [name, index < 9 ? `${name} (key ${index + 1})` : name]),
        CODED,
        REST,
      ],
      desk.lane.label,
    );
    setChoices(
      signals,
      [
        ["", "Show a signal…"],
        ...available.map((name) => [name, shown.includes(name) ? `Hide ${name}` : name]),
      ],
      "",
    );
    setChoices(
      faces,
      desk.recording.faces.map((face) => [`${face}`, faceName(desk.recording, face)]),
      `${desk.lane.face}`,
    );
    whose.hidden = desk.recording.faces.length < 2;
    const { name } = desk.recording;
    recordings.title = name;
    longName.hidden = name.length <= MENU_LETTERS;
    fill(longName, [name, state.recordings.length], () => [
      nameElement(
        name,
        state.recordings.map((one) => one.name),
      ),
    ]);
    signals.disabled = !available.length;
    closeUp.ariaPressed = String(desk.closeUp.isOn);
    people.disabled = closeUp.disabled = !desk.recording.faces.length;
    mark.disabled = !desk.duration;
    mark.firstChild?.replaceWith(desk.begun ? "End the mark" : "Start a mark");
    problem.textContent = desk.duration ? (desk.recording.problem ?? desk.recording.warning) : "";
  };
  Object.assign(signals, { ariaLabel: "Signals", className: "grow" });
  return {
    element: box(
      "panel stack scroll",
      field("Recording", recordings),
      longName,
      problem,
      box("bar", field("Action", actions), whose),
      mark,
      box("bar", signals, closeUp),
      more,
    ),
    update,
  };
}
