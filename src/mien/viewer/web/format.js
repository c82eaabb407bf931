// Text, colours and elements. Users' text enters a page only as text nodes.

const SERIES = 12;

/**
 * Such as 1:02.040 or 1:00:02.040.
 * @param {number} seconds
 */
export function clock(seconds, digits = 3) {
  const rounded = Number(Math.max(seconds, 0).toFixed(digits));
  const minutes = Math.floor(rounded / 60);
  const rest = (rounded % 60).toFixed(digits).padStart(digits ? digits + 3 : 2, "0");
  if (minutes < 60) return `${minutes}:${rest}`;
  return `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}:${rest}`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} index As `viewer/colours.py` gives it, or -1 for none. */
export function colourOf(index) {
  return index < 0 ? "var(--quiet)" : `var(--series-${index % SERIES})`;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, unknown>} [properties] Those with a hyphen, and `role`, become attributes.
 * @param {(Node | string)[]} children
 */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name === "role" || name.includes("-")) made.setAttribute(name, String(value));
    else Object.assign(made, { [name]: value });
  }
  made.append(...children);
  return made;
}

/** @param {number} index As for `colourOf`. */
export function swatch(index) {
  const dot = element("span", { className: "swatch" });
  dot.style.setProperty("--colour", colourOf(index));
  return dot;
}

/**
 * A name that, where there is no room for it, first loses the beginning that it shares with another.
 * @param {string} text
 * @param {Iterable<string>} among
 */
export function nameElement(text, among = []) {
  let shared = 0;
  for (const other of among) {
    if (other === text) continue;
    while (shared < text.length && other.startsWith(text.slice(0, shared + 1))) shared++;
  }
  // Keep the whole of the word or number that differs, if it is short.
  const head = text.slice(0, shared).replace(/[\p{L}\p{M}\p{N}\p{Cs}]{0,6}$/u, "");
  const parts = head.length > 3 ? [head, text.slice(head.length)] : [text];
  return element(
    "span",
    { className: "name", title: text },
    ...parts.map((part) => element("span", {}, part)),
  );
}

/**
 * A button that shows a picture, and says its `label` to a screen reader and on hovering.
 * @param {string} icon One of those in viewer.css.
 * @param {string} label
 * @param {() => void} onclick
 */
export function iconButton(icon, label, onclick) {
  const named = { title: label, "aria-label": label };
  return element("button", { type: "button", className: "icon", "data-icon": icon, onclick, ...named });
}
