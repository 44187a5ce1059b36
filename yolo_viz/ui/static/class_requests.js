// A class's requests, and what the browser remembers of its classes.

import { attempt } from "./storage.js";

const ROOT = new URL("../../", import.meta.url);
const STORAGE = "yolo-viz:1:class";
const LOST_AFTER_MS = 15_000;
const RETRY_MS = 500;

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// The server has read the request and says no. `gone`: the class no longer exists.
export class Refused extends Error {
  constructor(message, gone) {
    super(message);
    this.gone = gone;
  }
}

export async function send(path, fields) {
  const options = { method: "POST", body: JSON.stringify(fields), signal: AbortSignal.timeout(LOST_AFTER_MS) };
  const response = await fetch(new URL(path, ROOT), options).catch(() => null);
  if (response?.ok) return response;
  const ours = response?.headers.get("content-type")?.startsWith("text/plain");
  const message = ours ? await response.text() : "The server does not answer.";
  throw response && response.status <= 500 ? new Refused(message, response.status === 410) : new Error(message);
}

// Repeats a request until it is answered or refused. `trouble` hears of each failure, and null at the end.
export async function insist(path, fields, signal, trouble) {
  for (;;) {
    signal.throwIfAborted();
    try {
      const reply = await (await send(path, fields)).json();
      signal.throwIfAborted();
      trouble(null);
      return reply;
    } catch (error) {
      if (error instanceof Refused || signal.aborted) throw error;
      trouble(error.message);
      await pause(RETRY_MS);
    }
  }
}

// Without storage, the class lasts as long as the page, or until its link is opened again.
export const recalled = (name) => attempt(() => JSON.parse(localStorage.getItem(`${STORAGE}:${name}`)));

export const keep = (name, value) =>
  attempt(() =>
    value
      ? localStorage.setItem(`${STORAGE}:${name}`, JSON.stringify(value))
      : localStorage.removeItem(`${STORAGE}:${name}`),
  );

// False if this tab has already seen these, as servers with different lessons must not reload it for ever.
export function isFirstSight(editions) {
  const key = `${STORAGE}:seen:${editions}`;
  return attempt(() => !sessionStorage.getItem(key) && (sessionStorage.setItem(key, "1"), true));
}

// A tab's own role comes first, so that a lecturer can try the students' link in a second tab.
export const recalledRole = () => attempt(() => JSON.parse(sessionStorage.getItem(STORAGE))) ?? recalled("role") ?? {};

export function keepRole(role) {
  attempt(() => sessionStorage.setItem(STORAGE, JSON.stringify(role)));
  if (!role.code || !recalled("role")?.key) keep("role", role);
}
