// Everything that the board asks of the server goes through here.

const API = new URL("../../api/", import.meta.url);
export const PLOTLY = new URL("../../plotly.min.js", import.meta.url).href;
const LOST_AFTER_MS = 45_000;
const SHORTEST_GAP_MS = 14; // more frames than a screen shows would only take the server from others
const SLOW_MS = 700;
const RETRY_MS = 1000;

// The server has read the request and says why it cannot be done. Asking again would not help.
export class Refusal extends Error {}

export async function post(action, body, signal) {
  const response = await fetch(new URL(action, API), { method: "POST", body, signal });
  if (response.ok) return response;
  if (response.status === 413) throw new Refusal("This is larger than the proxy in front of the app lets through.");
  if (response.status === 422 || response.status === 500) throw new Refusal(await response.text());
  const ours = response.headers.get("content-type")?.startsWith("text/plain");
  throw new Error(ours ? await response.text() : "The server does not answer.");
}

export const ask = (action, request, file) =>
  post(action, file ? new Blob([JSON.stringify(request), "\n", file]) : JSON.stringify(request));

// Keeps one request in flight, and always sends the newest state next. So under load updates thin out,
// but they never queue up.
export class LatestOnly {
  reachable = true; // whether the last request got any answer
  #wanted = false;
  #busy = false;
  #stopped = false;

  constructor({ request, answered, refused, slow, unreachable }) {
    Object.assign(this, { request, answered, refused, slow, unreachable });
  }

  want() {
    this.#wanted = true;
    if (!this.#busy) this.finished = this.#run();
  }

  stop() {
    this.#stopped = true;
  }

  async #run() {
    this.#busy = true;
    await null; // changes made together go out together
    while (this.#wanted && !this.#stopped) {
      this.#wanted = false;
      const { body, sent } = this.request();
      let gap = pause(SHORTEST_GAP_MS);
      const slowness = setTimeout(this.slow, SLOW_MS);
      let reply;
      try {
        reply = await (await post("frame", body, AbortSignal.timeout(LOST_AFTER_MS))).json();
        this.reachable = true;
      } catch (error) {
        this.reachable = error instanceof Refusal;
        if (this.reachable) this.refused(error.message, sent);
        else {
          this.unreachable();
          this.#wanted = true;
          gap = pause(RETRY_MS);
        }
      }
      clearTimeout(slowness);
      if (reply && !this.#stopped) this.answered(reply, sent);
      if (this.#wanted) await gap;
    }
    this.#busy = false;
  }
}

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
