// The keyboard: one list binds the keys and explains them.

import { element } from "../../viewer/web/format.js";
import { box, openDialog } from "./controls.js";

/**
 * @typedef {object} Binding
 * @property {string[]} keys Such as "A", "Shift+←" or "Ctrl+Z". "1…9" is any of those digits.
 * @property {string} does
 * @property {(index: number) => unknown} run Given the place of the key in `keys`, or of the digit.
 * @property {boolean} [repeats] Whether holding the key does it again.
 */

/** @typedef {Record<string, Binding[]>} Bindings By heading. */

/** @type {Record<string, string>} */
const NAMES = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  " ": "Space",
  Escape: "Esc",
  "=": "+",
};

/** @param {KeyboardEvent} event */
function nameOf(event) {
  const held = event.ctrlKey || event.metaKey ? "Ctrl+" : "";
  const shift = event.shiftKey ? "Shift+" : "";
  // A sign such as ? needs Shift on one keyboard and not on another.
  if (/^[?+=,.-]$/.test(event.key)) return held + (NAMES[event.key] ?? event.key);
  if (/^Digit[1-9]$/.test(event.code)) return `${held}${shift}1…9`;
  // A keyboard of another script has the same keys in the same places.
  const key = /^Key/.test(event.code) && !/^[a-z]$/i.test(event.key) ? event.code.slice(3) : event.key;
  return held + shift + (NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key));
}

/**
 * Whether a key belongs to a dialog, to what is being typed in, or to the browser.
 * @param {KeyboardEvent} event
 */
function isForControl({ target, key, altKey }) {
  const controls = [" ", "Enter"].includes(key) ? "input, select, button, a" : "input, select";
  return (
    altKey || /** @type {Element} */ (target).matches(controls) || !!document.querySelector("dialog[open]")
  );
}

/** @param {() => Bindings} bindingsNow */
export function listenForKeys(bindingsNow) {
  let isPointing = false;
  addEventListener("keydown", (event) => {
    isPointing = false;
    if (isForControl(event)) {
      if (event.key === "Escape") release("input, select");
      if (event.key === "Enter") release("input");
      return;
    }
    const name = nameOf(event);
    const binding = Object.values(bindingsNow())
      .flat()
      .find(({ keys }) => keys.includes(name));
    if (!binding) return;
    event.preventDefault();
    if (event.repeat && !binding.repeats) return;
    binding.run(name.endsWith("1…9") ? Number(event.code.at(-1)) - 1 : binding.keys.indexOf(name));
  });
  // A control that was used with the pointer gives the keys back, so that Space plays and does not press it again.
  addEventListener(
    "pointerdown",
    ({ target }) => {
      isPointing = true;
      if (target instanceof HTMLCanvasElement) release("input, select, button, a");
    },
    true,
  );
  addEventListener("click", () => isPointing && release("button, a"), true);
  addEventListener("change", () => isPointing && release("select, [type=checkbox]"));
}

/** @param {string} selector */
function release(selector) {
  const active = document.activeElement;
  if (active instanceof HTMLElement && active.matches(selector) && !active.closest("dialog")) active.blur();
}

/** @param {Bindings} bindings */
export function showKeys(bindings) {
  const entry = (/** @type {Binding} */ { keys, does }) => [
    element("dt", {}, ...keys.slice(0, 2).map((key) => element("kbd", {}, key))),
    element("dd", {}, does),
  ];
  const groups = Object.entries(bindings).map(([heading, own]) =>
    element("section", {}, element("h3", {}, heading), element("dl", {}, ...own.flatMap(entry))),
  );
  openDialog("Keys", [box("keys", ...groups)], { className: "wide" });
}
