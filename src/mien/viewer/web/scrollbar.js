import { drag } from "./drag.js";
import { element } from "./format.js";

/** @import { View } from "./lanes.js" */

/** Where a view lies in its recording. A browser's own cannot be as long as a day of frames. */
export class Scrollbar {
  #thumb = element("div");
  element = element("div", { className: "timeline-track" }, this.#thumb);
  #view;

  /**
   * @param {View} view
   * @param {(start: number, end: number) => void} setView
   */
  constructor(view, setView) {
    this.#view = view;
    this.element.addEventListener("pointerdown", (press) => {
      const thumb = this.#thumb.getBoundingClientRect();
      const perPixel = (view.duration - view.length) / (this.element.clientWidth - thumb.width || 1);
      const jump = press.target === this.#thumb ? 0 : press.clientX - (thumb.left + thumb.width / 2);
      const { start, end } = view;
      const move = (pixels = 0) =>
        setView(start + (jump + pixels) * perPixel, end + (jump + pixels) * perPixel);
      move();
      drag(press, { move });
    });
  }

  draw() {
    const { start, length, duration } = this.#view;
    const whole = Math.max(duration, length);
    this.element.style.setProperty("--shown", String(length / whole));
    this.element.style.setProperty("--passed", String(start / (whole - length || 1)));
  }
}
