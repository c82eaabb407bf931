// The panel that guides an enrolment, from the gesture's name to how well it was learned.

import { counted, element } from "../../../viewer/web/format.js";
import { Enrolment } from "../camera/enrolment.js";
import { record, SCRIPT, scriptSeconds } from "../camera/take.js";
import { box, button, field, fill, note } from "../controls.js";
import { messageOf, post } from "../data/server.js";
import { nameInput } from "./dialogs.js";

/** @import { Device } from "../camera/device.js" */
/** @import { Check } from "../camera/enrolment.js" */
/** @import { Cue } from "../camera/take.js" */
/** @import { Store } from "../data/store.js" */

const STEPS = {
  saving: "Saving the recording…",
  marking: "Finding your gestures in it…",
  testing: "Testing on gestures held out in turn…",
};
const FAILURES = {
  saving: "The recording is not saved yet",
  marking: "It could not be marked",
  testing: "It is marked, but could not be tested",
};

/** @type {Enrolment | null} The last one, which outlives the screen. */
let latest = null;
addEventListener("beforeunload", (event) => latest?.isAtRisk && event.preventDefault());

/**
 * @param {Store} store
 * @param {Device} device
 * @param {(cue: Cue | null, gesture: string) => void} showCue
 */
export function enrolPanel(store, device, showCue) {
  /** @type {AbortController | null} */
  let taking = null;
  const root = element("section", { className: "panel stack scroll", ariaLabel: "Teach a gesture" });
  const name = Object.assign(nameInput(latest?.gesture), { placeholder: "Such as left-wink or pout" });
  const error = element("p", { className: "error", role: "alert" });
  const start = element("button", { className: "primary" });
  const stop = (why = "Stopped. ") => taking?.abort(why);
  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    const { stream } = device;
    if (taking || !stream) return;
    taking = new AbortController();
    const { signal } = taking;
    try {
      /** @type {string} */
      const gesture = await post("gesture", { name: name.value });
      update();
      const take = signal.aborted ? null : await record(stream, (cue) => showCue(cue, gesture), signal);
      error.textContent = take
        ? ""
        : `${signal.aborted ? signal.reason : "The camera stopped. "}Nothing was kept.`;
      if (take) begin(new Enrolment(store, gesture, take));
    } catch (cause) {
      error.textContent = messageOf(cause);
    }
    taking = null;
    showCue(null, "");
    update();
  };
  const begin = (/** @type {Enrolment} */ enrolment) => {
    latest = enrolment;
    enrolment.on("change", () => {
      if (enrolment.problem && !document.querySelector(".camera"))
        store.complain(`${FAILURES[/** @type {keyof typeof FAILURES} */ (enrolment.step)]}. See Camera.`);
      store.emit("change", null);
    });
    enrolment.run();
  };
  const again = () => {
    latest = null;
    update();
    name.select();
  };
  const form = element(
    "form",
    { className: "stack", onsubmit },
    field("Its name", name),
    note(
      `Make it ${SCRIPT.count} times, when prompted. Then talk and move as usual for ${SCRIPT.talk} s, without it. `,
      "The video is saved in this folder, with no sound.",
    ),
    start,
    error,
  );
  function update() {
    start.disabled = !device.stream;
    start.textContent = device.stream
      ? `Record for ${Math.round(scriptSeconds())} s`
      : "Turn the camera on to record";
    fill(root, [!!taking, latest?.step, latest?.problem], () => {
      if (latest) return outcome(store, latest, again);
      if (!taking) return [element("h2", {}, "Teach a gesture"), form];
      return [
        element("h2", {}, "Recording"),
        note("Follow the prompts on the picture, and keep facing the camera."),
        button("Stop, and keep nothing", () => stop(), { key: "Esc" }),
      ];
    });
  }
  return { element: root, update, stop, isRecording: () => !!taking };
}

/**
 * @param {Store} store
 * @param {Enrolment} enrolment
 * @param {() => void} again
 */
function outcome(store, enrolment, again) {
  const { gesture, step, problem, recording, check } = enrolment;
  const open = (/** @type {string} */ text) =>
    element("a", { href: `#mark?recording=${recording?.id}` }, text);
  if (step === "done") {
    return [
      element("h2", {}, `mien has learned ${gesture}`),
      ...(check ? figures(check, enrolment.take.prompts.length) : []),
      note(
        "Try it now, and watch its level. You can ",
        open("correct the marks"),
        ", or export the model in Results.",
      ),
      button("Record another", again),
    ];
  }
  if (!problem)
    return [element("h2", {}, `Learning ${gesture}`), element("p", { className: "work" }, STEPS[step])];
  const retry = enrolment.canRetry
    ? [button("Try again", () => enrolment.run(), { className: "primary" })]
    : [];
  const cause = problem.replace(`${store.state.folder}/`, "").replace(`${recording?.name}: `, "");
  const failure = [
    element("h2", {}, FAILURES[step]),
    element("p", { className: "error", role: "alert" }, cause.replace(/^no /, "No ")),
  ];
  if (recording) {
    const kept = note(
      `The video is kept as ${recording.name}. You can `,
      open("mark it yourself"),
      ", or delete that file.",
    );
    return [...failure, kept, box("bar", ...retry, button("Record again", again))];
  }
  const download = () => {
    const href = URL.createObjectURL(enrolment.take.video);
    element("a", { href, download: `${gesture}.webm` }).click();
    URL.revokeObjectURL(href);
  };
  return [
    ...failure,
    note("This tab holds it, so keep the tab open."),
    box("bar wrap", ...retry, button("Download it", download), button("Discard it", again)),
  ];
}

/**
 * @param {Check} check
 * @param {number} prompts
 */
function figures({ gestures, hits, false_triggers, talk_seconds, false_per_minute, delay }, prompts) {
  const figure = (/** @type {string} */ value, /** @type {string} */ meaning) =>
    box("figure", element("strong", {}, value), element("span", { className: "quiet" }, meaning));
  const details = [
    gestures < prompts && `Only ${gestures} of the ${prompts} prompts were seen to be answered.`,
    `It triggered ${counted(false_triggers, "time")} in ${Math.round(talk_seconds)} s of held-out talk.`,
    delay !== null && `A hit came ${Math.max(delay, 0).toFixed(2)} s after the gesture began.`,
    (hits < gestures || false_triggers > 0) && "To do better, record it again, or choose a larger gesture.",
  ];
  return [
    box(
      "bar halves",
      figure(`${hits} of ${gestures}`, "held-out hits"),
      figure(false_per_minute.toFixed(0), "false triggers a minute"),
    ),
    note("For this one recording, and this gesture alone."),
    note(details.filter(Boolean).join(" ")),
  ];
}
