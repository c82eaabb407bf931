// Show only the face that is being marked. The cut holds still, so that the head is seen to move.

import { boxAt } from "../../../viewer/web/faces.js";

/** @import { Box } from "../../../viewer/web/pieces.js" */
/** @import { Desk } from "./desk.js" */

// The picture is cut anew once a side of the face has moved by this share of its size.
const DRIFT = 0.3;

export class CloseUp {
  isOn = false;
  /** @type {Box | null} */
  #box = null;
  #desk;

  /** @param {Desk} desk */
  constructor(desk) {
    this.#desk = desk;
  }

  toggle() {
    this.isOn = !this.isOn;
    this.#desk.draw();
  }

  /** While the face is unseen, the cut stays where it was. */
  follow() {
    const { overlays, lane, player, timeline } = this.#desk;
    const face = overlays.faces.find((one) => one.face === lane.face);
    const box = this.isOn ? ((face && boxAt(face, player.time)) ?? this.#box) : null;
    if (!timeline.footage || isNear(box, this.#box)) return;
    this.#box = box;
    timeline.footage = timeline.footage.closeUp(box);
    player.recut(timeline.footage);
  }
}

/**
 * @param {Box | null} one
 * @param {Box | null} other
 */
function isNear(one, other) {
  if (!one || !other) return one === other;
  const size = Math.max(other[2] - other[0], other[3] - other[1]);
  return one.every((edge, index) => Math.abs(edge - other[index]) < DRIFT * size);
}
