// What surrounds every screen: the way to the others, what is saved, what mien is doing, and what is wrong.

import { counted, element } from "../../viewer/web/format.js";
import { box, button, fill } from "./controls.js";

/** @import { Store } from "./data/store.js" */

const [TOAST_SECONDS, ERROR_SECONDS] = [3, 8];

/**
 * @param {Store} store
 * @param {string[]} screens
 * @param {() => void} showKeys
 */
export function frame(store, screens, showKeys) {
  const folder = store.state.folder.split(/[\\/]/).at(-1) ?? "";
  const links = screens.map((name) => element("a", { href: `#${name.toLowerCase()}` }, name));
  const work = element("span", { className: "quiet work" });
  const saving = element("span", { className: "saving", role: "status" });
  const [undo, redo] = [button("Undo", () => store.step("undo")), button("Redo", () => store.step("redo"))];
  const header = element(
    "header",
    { className: "bar" },
    element("img", { src: "/app/web/icon.svg", alt: "mien", width: 24, height: 24 }),
    element("h1", { title: store.state.folder }, folder),
    element("nav", { "aria-label": "Screens" }, ...links),
    ...[work, saving, undo, redo, button("Keys", showKeys, { key: "?" })],
  );
  const banners = element("div", { role: "alert" });
  const update = () => {
    const { state, outbox } = store;
    work.textContent = workOf(store);
    const status = outbox.problem ? "Not saved" : outbox.pending.length ? "Saving…" : "Saved";
    if (saving.textContent !== status) saving.textContent = saving.dataset.status = status;
    Object.assign(undo, { disabled: !state.undo, title: state.undo ? `Undo: ${state.undo}` : "" });
    Object.assign(redo, { disabled: !state.redo, title: state.redo ? `Redo: ${state.redo}` : "" });
    const [errors, warnings] = problemsOf(store);
    fill(banners, [errors, warnings, state.scan], () => [
      ...errors.map((text) => box("banner bad", text)),
      ...warnings.map((text) => box("banner", text)),
      ...(state.scan ? [scanBanner(store)] : []),
    ]);
  };
  store.on("change", update);
  update();
  const show = (/** @type {string} */ name) => {
    document.title = `${name} · ${folder} · mien`;
    for (const link of links) link.ariaCurrent = link.textContent === name ? "page" : null;
  };
  return { header, banners, toast: toast(store), show };
}

/** @param {Store} store */
function workOf({ state: { recordings, isTaught } }) {
  const count = (/** @type {"isRead" | "isCurrent"} */ done) => recordings.filter((one) => one[done]).length;
  const share = Math.max(0, ...recordings.map(({ progress }) => progress ?? 0));
  const of = (/** @type {number} */ done) => `${done} of ${recordings.length} done`;
  if (count("isRead") < recordings.length) {
    return `Reading, ${recordings.length > 1 ? of(count("isRead")) : `${Math.round(100 * share)}%`}`;
  }
  if (!isTaught) return "Learning from your marks…";
  if (count("isCurrent") === recordings.length) return "";
  return recordings.length > 1 ? `Finding events, ${of(count("isCurrent"))}` : "Finding events…";
}

/** @param {Store} store */
function problemsOf({ state, outbox, problem }) {
  const cause = problem ?? state.fileProblem ?? outbox.problem;
  const kept = outbox.problem
    ? ` This browser keeps ${counted(outbox.pending.length, "unsaved change")}, and keeps trying.`
    : "";
  const more = state.problems.length > 1 ? ` (and ${state.problems.length - 1} more)` : "";
  return [cause ? [cause + kept] : [], state.problems.slice(0, 1).map((text) => text + more)];
}

/** @param {Store} store */
function scanBanner(store) {
  const close = button("Show what mien finds now", () => store.attempt("close_scan"));
  return box(
    "banner bar",
    `The events shown and exported are those of ${store.state.scan}, with your corrections.`,
    close,
  );
}

/** @param {Store} store */
function toast(store) {
  const shown = element("div", { className: "toast", role: "status" });
  let timer = 0;
  store.on("say", ({ text, isError }) => {
    shown.textContent = text;
    shown.classList.toggle("bad", isError);
    clearTimeout(timer);
    timer = setTimeout(() => shown.replaceChildren(), 1000 * (isError ? ERROR_SECONDS : TOAST_SECONDS));
  });
  return shown;
}
