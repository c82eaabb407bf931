// Every preview, by action. Only those in sight are decoded and played.

import { clock, counted, element, nameElement, swatch } from "../../viewer/web/format.js";
import { Player } from "../../viewer/web/player.js";
import { colourFor, entries, faceName, footageOf, scan } from "./scan.js";

/** @import { Entry, Preview } from "./scan.js" */

/**
 * Loop a preview, or for someone who has asked for less motion, wait at its start.
 * @param {Player} player
 * @param {Preview} preview
 */
export function playPreview(player, preview) {
  player.show(footageOf(preview));
  player.loop(preview.piece);
  if (matchMedia("(prefers-reduced-motion)").matches) player.pause();
}

/** @param {(entry: Entry) => void} choose */
export function gallery(choose) {
  return scan.actions.flatMap((action) => {
    const own = entries.filter(({ event }) => event.label === action);
    const tiles = own.flatMap((entry) => {
      const preview = scan.previews[entry.event.id];
      return preview ? [tile(entry, preview, choose)] : [];
    });
    if (!tiles.length) return [];
    const count = `${tiles.length < own.length ? `${tiles.length} of ` : ""}${counted(own.length, "event")}`;
    const name = element(
      "h2",
      { className: "bar" },
      swatch(colourFor(action)),
      nameElement(action, scan.actions),
    );
    name.append(element("span", { className: "quiet" }, count));
    return [element("div", {}, name, element("div", { className: "tiles" }, ...tiles))];
  });
}

/**
 * @param {Entry} entry
 * @param {Preview} preview
 * @param {(entry: Entry) => void} choose
 */
function tile(entry, preview, choose) {
  const { recording, event } = entry;
  const screen = element("div");
  /** @type {Player | null} */
  let player = null;
  new IntersectionObserver((changes) => {
    player?.destroy();
    player = changes.at(-1)?.isIntersecting ? new Player(screen) : null;
    if (player) playPreview(player, preview);
  }).observe(screen);
  const confidence = element("span", { className: "quiet" }, event.confidence?.toFixed(2) ?? "");
  const title = [event.label, recording.name, faceName(recording, event.face), clock(event.start)].join(", ");
  return element(
    "button",
    { className: "tile", value: event.id, title, "aria-label": title, onclick: () => choose(entry) },
    screen,
    element("div", { className: "bar clock" }, clock(event.start, 1), confidence),
    element("div", { className: "source quiet", hidden: scan.recordings.length < 2 }, recording.name),
  );
}
