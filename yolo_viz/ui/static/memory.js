// Keeps a board in the tab's storage and in the address, so that a reload, a page switch or a pasted
// link brings it back.

import { post } from "./transport.js";

const REPLACED_KEPT = 200; // nearly a minute of unbroken editing
const storageKey = (name) => `yolo-viz:1:${location.host}:${name}`;

export function recall(name) {
  try {
    return JSON.parse(sessionStorage.getItem(storageKey(name))) ?? {};
  } catch {
    return {};
  }
}

// False if the browser's storage is full or switched off.
export function remember(name, fields) {
  try {
    sessionStorage.setItem(storageKey(name), JSON.stringify({ ...recall(name), ...fields }));
    return true;
  } catch {
    return false;
  }
}

export const linkInAddress = () => location.hash.slice(1);

// An address that this tab wrote itself, and has met again through Back or a reload, is older than its storage.
export const addressIsOwn = () => Boolean(history.state?.writtenByBoard);

const checksumOf = (link) => link.slice(-12); // a link is deflated, so it ends in one

export function showInAddress(link) {
  if (addressIsOwn() && linkInAddress() === link) return;
  const { replaced = [] } = recall("address");
  remember("address", { replaced: [...replaced.slice(1 - REPLACED_KEPT), checksumOf(linkInAddress())] });
  history.replaceState(
    { ...history.state, writtenByBoard: true },
    "",
    location.pathname + location.search + (link && `#${link}`),
  );
}

// If the address changes while a reload is on its way, the browser loads the one before and drops its state.
const reloaded = performance.getEntriesByType("navigation")[0].type === "reload";
if (reloaded && recall("address").replaced?.includes(checksumOf(linkInAddress()))) showInAddress("");
remember("address", { replaced: [] });

// Null if the board is not linkable: the server never sees its photo, so that is checked here.
export const linkOf = (board) => (board.scene.picture ? null : (board.frame?.link ?? null));

export const readLink = async (link) => (await post("open-link", link)).json();
