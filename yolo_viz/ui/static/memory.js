// Keeps a board in the tab's storage and in the address, so that a reload, a page switch or a pasted
// link brings it back.

import { post } from "./transport.js";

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

export function showInAddress(link) {
  if (addressIsOwn() && linkInAddress() === link) return;
  history.replaceState(
    { ...history.state, writtenByBoard: true },
    "",
    location.pathname + location.search + (link && `#${link}`),
  );
}

// Null if the board is not linkable: the server never sees its photo, so that is checked here.
export const linkOf = (board) => (board.scene.picture ? null : (board.frame?.link ?? null));

export const readLink = async (link) => (await post("open-link", link)).json();
