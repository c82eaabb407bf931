// The keys that marking and reviewing share: playing, and moving the edges of a span.

import { ROUNDING } from "../../../viewer/web/numbers.js";
import { SPEEDS } from "../../../viewer/web/transport.js";

/** @import { Footage } from "../../../viewer/web/footage.js" */
/** @import { Player } from "../../../viewer/web/player.js" */
/** @import { Times } from "../data/decisions.js" */
/** @import { Binding } from "../keys.js" */
/** @typedef {(footage: Footage, times: Times) => Promise<Times>} Adjustment */

const FRAMES = [-1, 1, -5, 5];

/**
 * @param {Player} player
 * @returns {Binding[]}
 */
export function playingKeys(player) {
  const changeSpeed = (/** @type {number} */ index) => {
    player.speed = SPEEDS[SPEEDS.indexOf(player.speed) + 2 * index - 1] ?? player.speed;
  };
  return [
    { keys: ["Space"], does: "Play or pause", run: () => player.toggle() },
    {
      keys: ["←", "→"],
      does: "A frame back or on",
      run: (index) => player.step(2 * index - 1),
      repeats: true,
    },
    {
      keys: ["Shift+←", "Shift+→"],
      does: "A second back or on",
      run: (index) => player.seek(player.time + 2 * index - 1),
      repeats: true,
    },
    { keys: [",", "."], does: "Slower or faster", run: changeSpeed },
  ];
}

/**
 * @param {Player} player
 * @param {(how: Adjustment) => unknown} adjust
 * @returns {Binding[]}
 */
export function edgeKeys(player, adjust) {
  const nudging = (
    /** @type {string[]} */ keys,
    /** @type {string} */ what,
    /** @type {("start" | "end")[]} */ edges,
  ) => ({
    keys: [...keys, ...keys.map((key) => `Shift+${key}`)],
    does: `Move ${what} a frame, or 5 with Shift`,
    repeats: true,
    run: (/** @type {number} */ index) =>
      adjust(async (footage, { start, end }) => {
        const times = { start, end };
        for (const edge of edges) times[edge] = await footage.stepped(times[edge], FRAMES[index]);
        return times;
      }),
  });
  const toPlayhead = (/** @type {number} */ isEnd) => {
    // The playhead may have moved again by the time that this key's turn comes.
    const { destination } = player;
    adjust(async (footage, { start, end }) => {
      const frame = await footage.frameAt(await destination);
      return isEnd ? { start, end: frame.end } : { start: frame.time, end };
    });
  };
  return [
    { keys: ["S", "E"], does: "Start or end it at this frame", run: toPlayhead },
    nudging(["Q", "W"], "its start", ["start"]),
    nudging(["O", "P"], "its end", ["end"]),
    nudging(["G", "H"], "all of it", ["start", "end"]),
  ];
}

/**
 * Pause on the first or the last frame of a span.
 * @param {Player} player
 * @param {Times} times
 * @param {boolean} isEnd
 */
export function showEdge(player, { start, end }, isEnd) {
  player.pause();
  player.seek(isEnd ? end - 2 * ROUNDING : start);
}

/**
 * Runs steps in the order of their keys, though some must wait for frames to load.
 * @param {(error: unknown) => void} complain
 */
export function inTurn(complain) {
  let last = Promise.resolve();
  return (/** @type {() => unknown} */ step) => {
    last = last.then(step).then(() => {}, complain);
  };
}
