// A press that strays less than this is a click.
const CLICK_PIXELS = 4;

/**
 * Follow a pressed pointer until it is let go, or Escape is pressed.
 * @param {PointerEvent} press
 * @param {object} handlers
 * @param {(pixels: number) => void} handlers.move With how far right of the press it is.
 * @param {() => void} [handlers.click] It was let go without moving.
 * @param {() => void} [handlers.drop]
 * @param {() => void} [handlers.cancel]
 */
export function drag(press, { move, click, drop, cancel }) {
  const target = /** @type {HTMLElement} */ (press.currentTarget);
  const listening = new AbortController();
  const options = { signal: listening.signal, capture: true };
  let hasMoved = false;
  const finish = (/** @type {(() => void) | undefined} */ handler) => {
    listening.abort();
    handler?.();
  };
  const follow = (/** @type {PointerEvent} */ event) => {
    hasMoved ||= Math.abs(event.clientX - press.clientX) >= CLICK_PIXELS;
    if (hasMoved) move(event.clientX - press.clientX);
  };
  const cancelByKey = (/** @type {KeyboardEvent} */ event) => {
    if (event.key !== "Escape") return;
    event.stopPropagation();
    finish(cancel);
  };
  target.setPointerCapture(press.pointerId);
  target.addEventListener("pointermove", follow, options);
  target.addEventListener("pointerup", () => finish(hasMoved ? drop : click), options);
  target.addEventListener("pointercancel", () => finish(cancel), options);
  window.addEventListener("keydown", cancelByKey, options);
}
