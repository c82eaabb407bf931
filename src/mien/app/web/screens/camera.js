// The camera screen: the live picture, each action's level, and the enrolment of a gesture.

import { element } from "../../../viewer/web/format.js";
import { drawFrame } from "../../../viewer/web/screen.js";
import { Device } from "../camera/device.js";
import { SCRIPT } from "../camera/take.js";
import { watch } from "../camera/watch.js";
import { box, button, emptyState, fill, menu, note, setChoices } from "../controls.js";
import { enrolPanel } from "./enrol.js";
import { levelPanel } from "./levels.js";

/** @import { Cue } from "../camera/take.js" */
/** @import { SeenFace } from "../camera/watch.js" */
/** @import { Store } from "../data/store.js" */
/** @import { Screen } from "../main.js" */

/**
 * @param {Store} store
 * @returns {Screen}
 */
export function cameraScreen(store) {
  const [device, life] = [new Device(), new AbortController()];
  const video = element("video", { autoplay: true, muted: true, ariaLabel: "The camera's picture" });
  const [outlines, off, cue] = [element("canvas"), box("grow"), cueView()];
  const view = box("player mirrored", video, outlines);
  const picture = box("picture", view, cue.element);
  const [levels, enrol] = [levelPanel(store), enrolPanel(store, device, cue.show)];
  const cameras = Object.assign(
    menu((id) => device.turnOn(id)),
    { ariaLabel: "Camera" },
  );
  const mirror = element("input", {
    type: "checkbox",
    checked: true,
    onchange: () => view.classList.toggle("mirrored", mirror.checked),
  });
  const stored = element("span", { className: "quiet grow" });
  const controls = box(
    "bar",
    button("Turn off", () => device.turnOff()),
    cameras,
    element("label", { className: "bar" }, mirror, "Show as a mirror"),
    stored,
  );
  /** @type {(faces: SeenFace[], problem: string) => void} */
  const show = (faces, problem) => {
    const shown = faces.map(({ box }, index) => ({ times: [0], boxes: box, chosen: !index }));
    drawFrame(outlines, { time: 0, end: 0, region: [0, 0, video.videoWidth, video.videoHeight] }, shown);
    levels.show(faces[0], problem || wordsFor(faces));
    stored.textContent = enrol.isRecording() ? "" : "Not recording. No picture is stored.";
  };
  let watching = new AbortController();
  const follow = () => {
    if (video.srcObject === device.stream) return;
    enrol.stop("The camera was turned off. ");
    watching.abort();
    watching = new AbortController();
    video.srcObject = device.stream;
    show([], device.stream ? "Starting…" : "");
    if (device.stream) watch(video, show, watching.signal);
  };
  const update = () => {
    const isOn = !!device.stream;
    [picture.hidden, controls.hidden, off.hidden, cameras.hidden] = [
      !isOn,
      !isOn,
      isOn,
      device.choices.length < 2,
    ];
    setChoices(
      cameras,
      device.choices.map(({ deviceId, label }) => [deviceId, label]),
      device.id,
    );
    fill(off, [device.problem, device.isAsking], () => [whileOff(device)]);
    levels.update();
    enrol.update();
    if (!isOn) levels.show(undefined, "They move once the camera is on.");
  };
  device.on("change", () => [follow(), update()]);
  // Prompts that no one sees would mark the wrong moments.
  document.addEventListener("visibilitychange", () => enrol.stop("The page was hidden. "), {
    signal: life.signal,
  });
  addEventListener("pagehide", () => device.turnOff(), { signal: life.signal });
  const side = box("stack side", enrol.element, levels.element);
  return {
    element: box("screen with-side camera", box("panel stage", off, picture, controls), side),
    update,
    keys: { Recording: [{ keys: ["Esc"], does: "Stop, and keep nothing", run: () => enrol.stop() }] },
    close() {
      if (enrol.isRecording()) store.say("The recording was stopped, and nothing was kept");
      life.abort();
      device.turnOff();
    },
  };
}

/** @param {SeenFace[]} faces */
function wordsFor(faces) {
  if (!faces.length) return "No face is in view. Face the camera, in good light.";
  return faces.length > 1
    ? "Of the largest face, which is outlined in yellow."
    : "An action starts past the middle line.";
}

/** @param {Device} device */
function whileOff(device) {
  if (device.isAsking) return emptyState("Waiting for the camera…", note("If your browser asks, allow it."));
  const turnOn = (/** @type {string} */ label) =>
    button(label, () => device.turnOn(), { className: "primary" });
  if (device.problem)
    return emptyState(
      "There is no picture",
      element("p", { role: "alert" }, device.problem),
      turnOn("Try again"),
    );
  return emptyState(
    "See your actions live, and teach a gesture",
    note("The picture stays on this computer."),
    note("Nothing is recorded until you press Record."),
    turnOn("Turn the camera on"),
  );
}

/** The prompt lies at the top of the picture, where reading it keeps the eyes near the camera. */
function cueView() {
  const words = element("strong", { role: "status" });
  const [more, progress] = [element("span"), element("progress", { ariaLabel: "Recorded so far" })];
  const root = Object.assign(box("cue", words, more, progress), { hidden: true });
  /** @type {(cue: Cue | null, gesture: string) => void} */
  const show = (cue, gesture) => {
    root.hidden = !cue;
    if (!cue) return;
    const left = Math.ceil(cue.left);
    const [main, rest] = {
      ready: ["Relax your face", `The first ${gesture} is in ${left} s`],
      now: [`Now: ${gesture}`, `${cue.count} of ${SCRIPT.count}`],
      relax: ["Relax", cue.count < SCRIPT.count ? `The next is in ${left} s` : `Talk in ${left} s`],
      talk: ["Talk and move as usual", `Say what you did today, with no ${gesture}. ${left} s left`],
    }[cue.step];
    if (words.textContent !== main) words.textContent = main;
    [more.textContent, progress.value, root.dataset.step] = [`Recording · ${rest}`, cue.share, cue.step];
  };
  return { element: root, show };
}
