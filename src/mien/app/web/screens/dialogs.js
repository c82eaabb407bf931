// The dialogs for actions, for people and for "why".

import { clock, counted, element, nameElement, swatch } from "../../../viewer/web/format.js";
import { Player } from "../../../viewer/web/player.js";
import { box, button, field, fill, note, openDialog } from "../controls.js";
import { topicOf } from "../data/decisions.js";
import { footageOf, get, messageOf, request } from "../data/server.js";

/** @import { Store } from "../data/store.js" */
/** @import { Action, Item, Recording } from "../data/types.js" */

export function nameInput(value = "") {
  return element("input", { value, required: true, maxLength: 200, autocomplete: "off", spellcheck: false });
}

/**
 * @param {Store} store
 * @param {(name: string) => void} [onAdded]
 */
export function addAction(store, onAdded) {
  const name = nameInput();
  const hint = note("Anything that a face or a head does, such as lip-bite. One mark is enough to begin.");
  const submit = async () => {
    const saved = await store.edit("add_action", { name: name.value });
    onAdded?.(saved.name.replace(/^Add /, ""));
  };
  openDialog("New action", [field("Name", name), hint], { verb: "Add", submit });
}

/**
 * @param {Store} store
 * @param {Action} action
 */
function renameAction(store, { name, builtIn }) {
  const to = nameInput(name);
  const own = builtIn ? "It becomes an action of your own, learned from your marks alone. " : "";
  const submit = () => store.edit("rename_action", { name, to: to.value });
  const hint = note(`${own}Give another action's name to join the two.`);
  openDialog(`Rename ${name}`, [field("New name", to), hint], { verb: "Rename", submit });
  to.select();
}

/**
 * @param {Store} store
 * @param {Action} action
 */
function removeAction(store, { name, marks, rejections }) {
  if (!marks && !rejections) return store.attempt("remove_action", { name });
  const lost = `Its ${counted(marks, "mark")} and ${counted(rejections, "rejection")} go too. Undo brings them back.`;
  return openDialog(`Remove ${name}?`, [note(lost)], {
    verb: "Remove",
    submit: () => store.edit("remove_action", { name }),
  });
}

/** @param {Store} store */
export function editActions(store) {
  const list = box("stack tight");
  const line = (/** @type {Action} */ action) =>
    box(
      "bar",
      swatch(action.colour),
      nameElement(
        action.name,
        store.state.actions.map(({ name }) => name),
      ),
      element(
        "span",
        { className: "quiet grow" },
        `${action.builtIn ? "built in, " : ""}${counted(action.marks, "mark")}`,
      ),
      button("Rename", () => renameAction(store, action), { ariaLabel: `Rename ${action.name}` }),
      button("Remove", () => removeAction(store, action), { ariaLabel: `Remove ${action.name}` }),
    );
  const unused = (/** @type {string} */ name) =>
    box(
      "bar",
      swatch(-1),
      element("span", { className: "quiet grow" }, `${name}: built in, not used`),
      button("Use", () => store.attempt("add_action", { name }), { ariaLabel: `Use ${name}` }),
    );
  const update = () => {
    const { state } = store;
    fill(list, [state.actions, state.unused], () => [
      ...state.actions.map(line),
      ...state.unused.map(unused),
    ]);
  };
  update();
  const dialog = openDialog("Actions", [
    box(
      "bar",
      button("New action…", () => addAction(store)),
    ),
    list,
  ]);
  dialog.addEventListener("close", store.on("change", update));
}

/**
 * @param {Store} store
 * @param {Recording} recording
 */
export function namePeople(store, { id, name: path, faces, people, duration }) {
  const known = new Set(store.state.recordings.flatMap((one) => Object.values(one.people)));
  const choices = element(
    "datalist",
    { id: "people" },
    ...[...known].map((value) => element("option", { value })),
  );
  const cards = faces.map((face) => {
    const [picture, input] = [box("portrait"), nameInput(people[face])];
    const player = new Player(picture);
    input.required = false;
    input.setAttribute("list", choices.id);
    get("face", { recording: id, face }).then(
      (seen) => {
        player.show(picture.isConnected ? footageOf(id, duration ?? 0).closeUp(seen.box) : null);
        player.seek(seen.time);
      },
      (error) => player.show(null, messageOf(error)),
    );
    return { face, input, player, element: box("bar", picture, field(`Face ${face}`, input)) };
  });
  const submit = () => {
    const changed = cards.filter(({ face, input }) => input.value !== (people[face] ?? ""));
    return Promise.all(
      changed.map(({ face, input }) => store.edit("name_person", { path, face, name: input.value })),
    );
  };
  const hint = note(
    "Give a person the same name in every recording. mien then knows their resting face, and adds up their results.",
  );
  const dialog = openDialog(`People in ${path}`, [...cards.map((card) => card.element), hint, choices], {
    verb: "Save",
    submit,
  });
  dialog.addEventListener("close", () => {
    for (const { player } of cards) player.destroy();
  });
}

/**
 * @param {string} recording Its id.
 * @param {Item} item
 */
export async function showWhy(recording, item) {
  const [action, at] = [topicOf(item), (item.start + item.end) / 2];
  const place = box("why", note("Drawing…"));
  const dialog = openDialog(`Why ${action}, or why not, at ${clock(at, 1)}`, [place], { className: "wide" });
  try {
    const response = await request("why", { recording, face: item.face, action, at });
    const src = URL.createObjectURL(await response.blob());
    place.replaceChildren(
      element("img", { src, alt: decodeURIComponent(response.headers.get("Mien-Why") ?? "") }),
    );
    dialog.addEventListener("close", () => URL.revokeObjectURL(src));
  } catch (error) {
    place.replaceChildren(element("p", { className: "error" }, messageOf(error)));
  }
}
