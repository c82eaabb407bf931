// Every request to the server.

import { Footage } from "../../../viewer/web/footage.js";

/** @typedef {Record<string, string | number>} Query */

export const [UNREACHABLE, FORBIDDEN] = [0, 403];

export class ServerError extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} noun
 * @param {Query} query
 */
export function address(noun, query = {}) {
  return `/api/${noun}?${new URLSearchParams(Object.entries(query).map(([name, value]) => [name, `${value}`]))}`;
}

/**
 * @param {string} noun
 * @param {Query} [query]
 * @param {RequestInit} [options]
 */
export async function request(noun, query, options) {
  const response = await fetch(address(noun, query), options).catch(() => {
    throw new ServerError(
      "mien has stopped. Run mien app again, and open the address that it prints.",
      UNREACHABLE,
    );
  });
  if (response.status === FORBIDDEN) {
    throw new ServerError("mien has been started again. Open the address that it printed.", FORBIDDEN);
  }
  if (response.status >= 400) throw new ServerError(await response.text(), response.status);
  return response;
}

/**
 * @param {string} noun
 * @param {Query} [query]
 */
export async function get(noun, query) {
  return (await request(noun, query)).json();
}

/**
 * @param {string} noun
 * @param {object} body
 */
export async function post(noun, body) {
  const headers = { "Content-Type": "application/json" };
  return (await request(noun, {}, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

/**
 * @param {Blob} file
 * @returns {Promise<string>}
 */
export function base64Of(file) {
  return new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), {
      onload: () => resolve(String(reader.result).split(",").at(-1) ?? ""),
      onerror: () => reject(reader.error),
    });
    reader.readAsDataURL(file);
  });
}

/**
 * Times, and `width` values for each.
 * @param {string} noun
 * @param {Query} query
 */
export async function getSeries(noun, query, width = 1) {
  const numbers = new Float32Array(await (await request(noun, query)).arrayBuffer());
  const count = numbers.length / (width + 1);
  return { times: numbers.subarray(0, count), values: numbers.subarray(count) };
}

/**
 * @param {string} recording Its id.
 * @param {number} duration
 */
export function footageOf(recording, duration) {
  return new Footage(
    (second, box) => get("piece", { recording, second, box: box?.join(",") ?? "" }),
    duration,
  );
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {number} seconds */
export function pause(seconds) {
  return new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
}

/**
 * A function that runs `work` if its key has changed: never twice at once, and with a rest between.
 * What fails is tried again at the next call. A lost server is reported once, by the store.
 * @param {() => Promise<unknown>} work
 * @param {number} restShare Of the time that the work took. It leaves the server time to learn.
 */
export function whenChanged(work, restShare = 0) {
  let [wanted, done, isRunning] = ["", "", false];
  return async (/** @type {unknown[]} */ ...key) => {
    wanted = JSON.stringify(key);
    if (isRunning) return;
    isRunning = true;
    try {
      while (done !== wanted) {
        const doing = wanted;
        const began = performance.now();
        await work();
        done = doing;
        await pause((restShare * (performance.now() - began)) / 1000);
      }
    } catch (error) {
      if (!(error instanceof ServerError)) throw error;
    } finally {
      isRunning = false;
    }
  };
}
