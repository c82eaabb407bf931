// Small controls that every screen uses.

import { element } from "../../viewer/web/format.js";
import { messageOf } from "./data/server.js";

/** @typedef {Node | string} Child */

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {{key?: string} & Record<string, unknown>} properties `key` is shown beside the label.
 */
export function button(label, onclick, { key, ...properties } = {}) {
  const hint = key ? [" ", element("kbd", { "aria-hidden": true }, key)] : [];
  return element("button", { type: "button", onclick, ...properties }, label, ...hint);
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  control.ariaLabel ??= label;
  return element("label", { className: "field" }, element("span", { className: "quiet" }, label), control);
}

/**
 * @param {string} className
 * @param {Child[]} children
 */
export function box(className, ...children) {
  return element("div", { className }, ...children);
}

/** @param {Child[]} children */
export function note(...children) {
  return element("p", { className: "quiet" }, ...children);
}

/**
 * What a screen shows when it has nothing yet: why, and what to do next.
 * @param {string} title
 * @param {Child[]} children
 */
export function emptyState(title, ...children) {
  return box("empty", element("h2", {}, title), ...children);
}

/** @param {(value: string) => unknown} onchange */
export function menu(onchange) {
  const select = element("select", { onchange: () => onchange(select.value) });
  return select;
}

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * Fill an element anew only if what it shows has changed, so that focus and open menus stay.
 * @param {Element} parent
 * @param {unknown} key
 * @param {() => Child[]} make
 */
export function fill(parent, key, make) {
  const text = JSON.stringify(key);
  if (shown.get(parent) === text) return;
  shown.set(parent, text);
  parent.replaceChildren(...make());
}

/**
 * @param {HTMLSelectElement} select
 * @param {(string | string[])[]} choices Each a value and its label, or one text for both.
 * @param {string} chosen
 */
export function setChoices(select, choices, chosen) {
  const pairs = choices.map((choice) => [choice].flat());
  fill(select, pairs, () => pairs.map(([value, label = value]) => element("option", { value }, label)));
  if (select.value !== chosen) select.value = chosen;
  return select;
}

/**
 * @param {string[]} heads
 * @param {HTMLElement} body
 */
export function table(heads, body) {
  const cells = heads.map((head) => element("th", { scope: "col" }, head));
  return element("table", {}, element("thead", {}, element("tr", {}, ...cells)), body);
}

/** @param {Child[]} cells */
export function tableRow(cells) {
  return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
}

/**
 * Open a dialog. If `submit` fails, its message is shown and the dialog stays.
 * @param {string} title
 * @param {Child[]} children
 * @param {{verb?: string, submit?: () => unknown, className?: string}} options
 */
export function openDialog(title, children, { verb, submit, className = "" } = {}) {
  const error = element("p", { className: "error", role: "alert" });
  const close = button(verb ? "Cancel" : "Close", () => dialog.close());
  const confirm = verb ? [element("button", { className: "primary" }, verb)] : [];
  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    try {
      await submit?.();
      dialog.close();
    } catch (cause) {
      error.textContent = messageOf(cause);
    }
  };
  const parts = [
    element("h2", {}, title),
    box("stack scroll", ...children),
    error,
    box("bar end", close, ...confirm),
  ];
  const form = element("form", { className: "stack", onsubmit }, ...parts);
  const dialog = element("dialog", { className: `panel ${className}`, "aria-label": title }, form);
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
