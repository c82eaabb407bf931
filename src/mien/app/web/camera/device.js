// Turn the camera on and off, and say why it will not come on.

import { Emitter } from "../../../viewer/web/emitter.js";
import { messageOf } from "../data/server.js";

const PICTURE = { width: 640, height: 480, frameRate: 30 };
const BUSY = "The camera is busy. Close any other program or tab that is using it, and try again.";
const ABSENT = "No camera was found. Plug one in, and try again.";
/** @type {Record<string, string>} */
const CAUSES = {
  NotAllowedError:
    "The camera was refused. Allow it with the icon beside the browser's address, and try again. " +
    "Your system's privacy settings must also let this browser use cameras.",
  NotFoundError: ABSENT,
  OverconstrainedError: ABSENT,
  NotReadableError: BUSY,
  // Firefox's name for it.
  AbortError: BUSY,
};

export class Device extends Emitter {
  /** @type {MediaStream | null} */
  stream = null;
  /** @type {MediaDeviceInfo[]} */
  choices = [];
  problem = "";
  isAsking = false;
  #turn = 0;

  get id() {
    return this.stream?.getVideoTracks()[0].getSettings().deviceId ?? "";
  }

  /** @param {string} [id] With none, the browser's choice. */
  async turnOn(id) {
    this.turnOff();
    const turn = this.#turn;
    this.isAsking = true;
    this.emit("change", null);
    try {
      const video = { ...PICTURE, deviceId: id ? { exact: id } : undefined };
      const stream = await navigator.mediaDevices.getUserMedia({ video });
      // The user may have left while the browser was asking.
      if (turn !== this.#turn) return release(stream);
      [this.stream, this.isAsking] = [stream, false];
      stream.getVideoTracks()[0].onended = () =>
        this.turnOff("The camera has stopped. Check that it is still plugged in, and try again.");
      this.choices = (await navigator.mediaDevices.enumerateDevices()).filter(
        ({ kind }) => kind === "videoinput",
      );
      this.emit("change", null);
    } catch (error) {
      const cause = CAUSES[/** @type {Error} */ (error).name];
      if (turn === this.#turn) this.turnOff(cause ?? `The camera cannot be used: ${messageOf(error)}`);
    }
  }

  turnOff(problem = "") {
    this.#turn++;
    release(this.stream);
    [this.stream, this.problem, this.isAsking] = [null, problem, false];
    this.emit("change", null);
  }
}

/** @param {MediaStream | null} stream */
function release(stream) {
  for (const track of stream?.getTracks() ?? []) track.stop();
}
