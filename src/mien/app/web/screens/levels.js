// A meter for each action, with the count of times that it has started.

import { colourOf, element, nameElement, swatch } from "../../../viewer/web/format.js";
import { box, fill, note } from "../controls.js";

/** @import { SeenFace } from "../camera/watch.js" */
/** @import { Store } from "../data/store.js" */

const FLASH = [{ background: "color-mix(in srgb, var(--colour) 45%, transparent)" }, {}];
const FLASH_MS = 900;

/** @param {Store} store */
export function levelPanel(store) {
  const [list, status] = [box("levels"), note()];
  /** @type {Map<string, ReturnType<typeof line>>} */
  let lines = new Map();
  const update = () => {
    // An action with no marks cannot be looked for.
    const names = store.state.actions.filter((one) => one.builtIn || one.marks).map(({ name }) => name);
    fill(list, names, () => {
      lines = new Map(names.map((name) => [name, line(name, names, store.colourOf(name))]));
      return [...lines.values()].map(({ row }) => row);
    });
  };
  /**
   * @param {SeenFace | undefined} face
   * @param {string} words
   */
  const show = (face, words) => {
    const levels = new Map(face?.levels);
    for (const [name, { row, meter, count }] of lines) {
      const level = levels.get(name) ?? 0;
      meter.style.setProperty("--level", `${level}`);
      meter.ariaValueNow = level.toFixed(2);
      meter.classList.toggle("over", level >= 0.5);
      if (!face?.started.includes(name)) continue;
      count.textContent = `${Number(count.textContent) + 1}`;
      row.animate(FLASH, FLASH_MS);
    }
    if (status.textContent !== words) status.textContent = words;
  };
  const title = element("h2", {}, "Levels");
  const headings = box(
    "level-headings quiet",
    element("span", {}, "Level now"),
    element("span", {}, "Times seen"),
  );
  const root = element(
    "section",
    { className: "panel stack scroll", ariaLabel: "Levels" },
    title,
    status,
    headings,
    list,
  );
  return { element: root, update, show };
}

/**
 * @param {string} name
 * @param {string[]} names
 * @param {number} colour
 */
function line(name, names, colour) {
  const meter = element("div", { className: "level", role: "meter", ariaLabel: name, ariaValueMax: "1" });
  const count = element("span", { className: "clock", title: `Times that ${name} has started` }, "0");
  const row = box("level-row", swatch(colour), nameElement(name, names), meter, count);
  row.style.setProperty("--colour", colourOf(colour));
  return { row, meter, count };
}
