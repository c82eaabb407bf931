// Send the camera's newest picture to the server, one at a time, so that a slow machine drops frames and not time.

import { messageOf, pause, post } from "../data/server.js";

/** @import { Box } from "../../../viewer/web/pieces.js" */
/** @typedef {{box: Box, levels: [string, number | null][], started: string[]}} SeenFace */

const [QUALITY, RETRY_SECONDS] = [0.9, 1];

/**
 * The pictures are as the camera gives them, however the page shows them.
 * @param {HTMLVideoElement} video
 * @param {(faces: SeenFace[], problem: string) => void} tell The largest face is first.
 * @param {AbortSignal} signal
 */
export async function watch(video, tell, signal) {
  const [page, canvas] = [crypto.randomUUID(), document.createElement("canvas")];
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  let [time, sent, wake] = [0, 0, () => {}];
  const follow = () =>
    video.requestVideoFrameCallback((_, { presentationTime }) => {
      time = presentationTime / 1000;
      wake();
      if (!signal.aborted) follow();
    });
  follow();
  signal.addEventListener("abort", () => wake());
  while (!signal.aborted) {
    if (time <= sent) {
      await new Promise((resolve) => {
        wake = () => resolve(null);
      });
      continue;
    }
    sent = time;
    Object.assign(canvas, { width: video.videoWidth, height: video.videoHeight });
    pen.drawImage(video, 0, 0);
    try {
      const data = canvas.toDataURL("image/jpeg", QUALITY).split(",")[1];
      const { faces } = await post("picture", { page, time, data });
      if (!signal.aborted) tell(faces, "");
    } catch (error) {
      if (!signal.aborted) tell([], messageOf(error));
      await pause(RETRY_SECONDS);
    }
  }
  // A server that has stopped has forgotten already.
  await post("unwatch", { page }).catch(() => {});
}
