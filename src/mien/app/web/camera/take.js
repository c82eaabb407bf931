// Record someone while prompting them: a gesture several times, and then talk.

/** In seconds, but for `count`. The server allows for the time that people take to react. */
export const SCRIPT = { ready: 3, count: 5, every: 4, shown: 1.5, talk: 20 };
const BITS_A_SECOND = 3e6;
const TICK_MS = 30;

/** @typedef {{step: "ready" | "now" | "relax" | "talk", count: number, left: number, share: number}} Cue */
/** @typedef {{video: Blob, prompts: number[], talk: number[]}} Take Its times are those at which cues were shown. */

export function scriptSeconds() {
  return SCRIPT.ready + SCRIPT.count * SCRIPT.every + SCRIPT.talk;
}

/**
 * @param {number} time
 * @returns {Cue} With the `count` of prompts so far, the seconds `left` of its step, and the `share` of the whole.
 */
function cueAt(time) {
  const { ready, count, every, shown } = SCRIPT;
  const [since, share] = [time - ready, time / scriptSeconds()];
  if (since < 0) return { step: "ready", count: 0, left: -since, share };
  if (since >= count * every) return { step: "talk", count, left: scriptSeconds() - time, share };
  const into = since % every;
  return {
    step: into < shown ? "now" : "relax",
    count: Math.floor(since / every) + 1,
    left: every - into,
    share,
  };
}

/**
 * @param {MediaStream} stream
 * @param {(cue: Cue) => void} show
 * @param {AbortSignal} signal Throws away what has been recorded.
 * @returns {Promise<Take | null>}
 */
export function record(stream, show, signal) {
  const recorder = new MediaRecorder(stream, {
    mimeType: "video/webm;codecs=vp8",
    videoBitsPerSecond: BITS_A_SECOND,
  });
  /** @type {Take} */
  const take = { video: new Blob(), prompts: [], talk: [] };
  recorder.start();
  const began = performance.now();
  const timer = setInterval(() => {
    const time = (performance.now() - began) / 1000;
    const cue = cueAt(time);
    if (cue.step === "now" && cue.count > take.prompts.length) take.prompts.push(time);
    if (cue.step === "talk") take.talk = [take.talk[0] ?? time, time];
    if (cue.share < 1) show(cue);
    else recorder.stop();
  }, TICK_MS);
  signal.addEventListener("abort", () => recorder.stop());
  return new Promise((resolve) => {
    recorder.ondataavailable = ({ data }) => Object.assign(take, { video: data });
    recorder.onstop = () => {
      clearInterval(timer);
      resolve(signal.aborted || (take.talk[1] ?? 0) < scriptSeconds() ? null : take);
    };
  });
}
