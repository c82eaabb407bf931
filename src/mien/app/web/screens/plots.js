// Two plain plots, which stretch to the room that they are given.

import { colourOf, element, nameElement } from "../../../viewer/web/format.js";
import { box } from "../controls.js";

/**
 * @param {{name: string, value: number | null, colour: number}[]} bars
 * @param {(value: number | null) => string} format
 */
export function barPlot(bars, format) {
  const most = Math.max(0, ...bars.map(({ value }) => value ?? 0)) || 1;
  const cells = bars.flatMap(({ name, value, colour }, index) => {
    const bar = box("plot-bar");
    bar.style.width = `${(100 * (value ?? 0)) / most}%`;
    bar.style.background = colourOf(colour);
    const neighbours = bars.slice(Math.max(index - 1, 0), index + 2).map((one) => one.name);
    return [nameElement(name, neighbours), bar, element("span", { className: "clock" }, format(value))];
  });
  return box("bar-plot", ...cells);
}

/**
 * @param {number[][]} points In order of x.
 * @param {number} colour
 * @param {{label: string, x: (value: number) => string, y: (value: number) => string}} words
 * @param {number} [top] By default, the highest y.
 */
export function linePlot(points, colour, words, top = Math.max(...points.map(([, y]) => y)) || 1) {
  const [first, last] = [points[0][0], points[points.length - 1][0]];
  const corners = points.map(([x, y]) => `${(x - first) / (last - first || 1)},${1 - y / top}`).join(" ");
  const picture = svg("svg", {
    viewBox: "0 0 1 1",
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": words.label,
  });
  picture.append(svg("polygon", { points: `0,1 ${corners} 1,1` }), svg("polyline", { points: corners }));
  picture.style.color = colourOf(colour);
  const ticks = (/** @type {string[]} */ ...texts) =>
    box("ticks quiet", ...texts.map((text) => element("span", {}, text)));
  return box("line-plot", ticks(words.y(top), words.y(0)), picture, ticks(words.x(first), words.x(last)));
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
function svg(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  return made;
}
