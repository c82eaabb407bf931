import { clock, element, iconButton } from "./format.js";

/** @import { Player } from "./player.js" */

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2];

/**
 * A player's buttons, clock and speed.
 * @param {Player} player
 */
export function transport(player) {
  const toggle = iconButton("play", "Play", () => player.toggle());
  const time = element("span", { className: "clock" }, clock(player.time));
  const speed = element(
    "select",
    {
      "aria-label": "Speed",
      title: "Speed",
      onchange: () => Object.assign(player, { speed: Number(speed.value) }),
    },
    ...SPEEDS.map((value) => element("option", { value, selected: value === player.speed }, `${value}×`)),
  );
  player.on("time", (seconds) => time.replaceChildren(clock(seconds)));
  player.on("speed", (value) => Object.assign(speed, { value }));
  player.on("playing", (isPlaying) => {
    toggle.title = toggle.ariaLabel = isPlaying ? "Pause" : "Play";
    toggle.dataset.icon = isPlaying ? "pause" : "play";
  });
  const back = iconButton("back", "Previous frame", () => player.step(-1));
  const on = iconButton("on", "Next frame", () => player.step(1));
  return element("div", { className: "bar transport" }, back, toggle, on, time, speed);
}
