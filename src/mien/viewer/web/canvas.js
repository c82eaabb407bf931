/** @typedef {CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D} Pen */

/**
 * Clear a canvas, with a pixel for each of the screen's, and give a pen that draws in CSS pixels.
 * @param {HTMLCanvasElement} canvas
 */
export function freshPen(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
    Math.round(side * devicePixelRatio),
  );
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  return cleared(/** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d")));
}

/**
 * @template {Pen} Kind
 * @param {Kind} pen
 */
export function cleared(pen) {
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  pen.textBaseline = "middle";
  return pen;
}

/**
 * Call `redraw` when the size of `target`, the screen's density or the theme changes, until `signal` aborts.
 * @param {HTMLElement} target
 * @param {() => void} redraw
 * @param {AbortSignal} signal
 */
export function watchLooks(target, redraw, signal) {
  const [sizes, themes] = [new ResizeObserver(redraw), new MutationObserver(redraw)];
  sizes.observe(target);
  themes.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  for (const query of ["(prefers-color-scheme: dark)", `(resolution: ${devicePixelRatio}dppx)`]) {
    matchMedia(query).addEventListener("change", redraw, { signal });
  }
  signal.addEventListener("abort", () => {
    sizes.disconnect();
    themes.disconnect();
  });
}
