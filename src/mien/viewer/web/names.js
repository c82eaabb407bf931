import { element, nameElement, swatch } from "./format.js";

/** @import { Lane, Row } from "./lanes.js" */

/**
 * The column beside a timeline's lanes: a button for each, whose value is its id, under their headings.
 * @param {Row[]} rows
 * @param {(lane: Lane) => void} choose
 */
export function laneNames(rows, choose) {
  const labels = new Set(rows.map(({ lane }) => lane.label));
  const headings = new Set(rows.map(({ heading }) => heading));
  return rows.flatMap(({ lane, heading, height }) => {
    const name = element(
      "button",
      {
        type: "button",
        className: "timeline-name",
        value: lane.id,
        tabIndex: -1,
        onclick: () => choose(lane),
      },
      swatch(lane.colour ?? -1),
      nameElement(lane.label, labels),
    );
    name.style.height = `${height}px`;
    return heading
      ? [element("div", { className: "timeline-heading" }, nameElement(heading, headings)), name]
      : [name];
  });
}
