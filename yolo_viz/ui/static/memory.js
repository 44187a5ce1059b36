// Keeps a board in the tab's storage and in the address, so that a reload, a page switch or a pasted
// link brings it back.

import { post } from "./transport.js";

const REPLACED_KEPT = 200; // nearly a minute of unbroken editing
const PAST_CHARACTERS = 1_000_000; // for each board; browsers give a tab about five million
const storageKey = (name) => `yolo-viz:2:${location.host}:${name}`;

export function recall(name, storage = "sessionStorage") {
  try {
    return JSON.parse(window[storage].getItem(storageKey(name))) ?? {};
  } catch {
    return {};
  }
}

function store(name, value, storage = "sessionStorage") {
  try {
    window[storage].setItem(storageKey(name), JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

// False if the browser's storage is full or switched off. The scenes to undo to make room if need be.
export function remember(name, fields) {
  const value = { ...recall(name), ...fields };
  return store(name, value) || (store("past", {}) && store(name, value));
}

// A new tab starts from the board that was left last. One too large to share the room is not offered.
export const recallBoard = (name) => (recall(name).scene ? recall(name) : recall(name, "localStorage"));

export function rememberBoard(name, fields) {
  const small = JSON.stringify(fields).length < PAST_CHARACTERS;
  store(name, small ? { ...fields, view: { ...fields.view, revealed: null } } : {}, "localStorage");
  return remember(name, fields);
}

export const recallPast = (name) => recall("past")[name] ?? [];

// The newest scenes that fit. A large one is passed over, so that photos do not push a drawing out.
export function rememberPast(name, past) {
  let room = PAST_CHARACTERS;
  const kept = past.toReversed().filter((entry) => {
    const size = entry.scene.picture?.length > room ? Infinity : JSON.stringify(entry).length;
    if (size > room) return false;
    room -= size;
    return true;
  });
  store("past", { ...recall("past"), [name]: kept.reverse() });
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
