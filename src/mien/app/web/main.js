// Start the app, and show the screen that the address names.

import { element } from "../../viewer/web/format.js";
import { emptyState, note } from "./controls.js";
import { get, messageOf } from "./data/server.js";
import { Store } from "./data/store.js";
import { frame } from "./frame.js";
import { listenForKeys, showKeys } from "./keys.js";
import { cameraScreen } from "./screens/camera.js";
import { markScreen } from "./screens/mark.js";
import { recordingsScreen } from "./screens/recordings.js";
import { resultsScreen } from "./screens/results.js";
import { reviewScreen } from "./screens/review.js";

/** @import { Bindings } from "./keys.js" */

/**
 * @typedef {object} Screen
 * @property {HTMLElement} element
 * @property {() => void} update Called at once, and whenever the store changes.
 * @property {Bindings} [keys]
 * @property {() => void} [close]
 */

/**
 * To add a screen, name it here. It is given what follows the ? in its address.
 * @type {Record<string, (store: Store, query: URLSearchParams) => Screen>}
 */
const SCREENS = {
  Recordings: recordingsScreen,
  Mark: markScreen,
  Review: reviewScreen,
  Results: resultsScreen,
  Camera: cameraScreen,
};

/** @param {Store} store */
function run(store) {
  /** @type {Screen | undefined} */
  let screen;
  /** @returns {Bindings} */
  const keys = () => ({
    ...screen?.keys,
    Anywhere: [
      { keys: ["Ctrl+Z", "U"], does: "Undo", run: () => store.step("undo") },
      { keys: ["Ctrl+Shift+Z", "Ctrl+Y"], does: "Redo", run: () => store.step("redo") },
      { keys: ["?"], does: "List the keys", run: () => showKeys(keys()) },
    ],
  });
  const main = element("main");
  const parts = frame(store, Object.keys(SCREENS), () => showKeys(keys()));
  const route = () => {
    const [wanted, query] = location.hash.slice(1).split("?");
    const first = store.state.recordings.length === 1 ? "Mark" : "Recordings";
    const name = Object.keys(SCREENS).find((one) => one.toLowerCase() === wanted) ?? first;
    screen?.close?.();
    screen = SCREENS[name](store, new URLSearchParams(query));
    main.replaceChildren(screen.element);
    parts.show(name);
    screen.update();
  };
  document.body.replaceChildren(parts.header, parts.banners, main, parts.toast);
  store.on("change", () => screen?.update());
  addEventListener("hashchange", route);
  addEventListener("beforeunload", (event) => store.outbox.pending.length && event.preventDefault());
  listenForKeys(keys);
  route();
  store.follow();
}

// The token is a cookie by now, and should not stay in the history or be copied with the address.
history.replaceState(null, "", `/${location.hash}`);
get("state").then(
  (state) => run(new Store(state)),
  (error) => document.body.append(emptyState("The folder cannot be opened", note(messageOf(error)))),
);
