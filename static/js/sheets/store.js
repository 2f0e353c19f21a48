// The state of the Sheets screen.

import { observable } from "../observable.js";
import { isUnread, readsOf } from "./pages.js";

/** @type {Readonly<PileState>} */
export const state = {
  setup: { id: "tables", form: null, expected: {}, reader: "" },
  sheets: [],
  corrections: new Map(),
  pages: [],
  chosen: "",
  isReviewing: false,
  isServerAway: false,
  isCancelled: false,
  readers: [],
  isSending: false,
  job: null,
};

export const { update, watch, render } = observable(state);

export function allCells() {
  return state.pages.flatMap((page) => page.cells);
}

export function doubts() {
  return allCells().filter((cell) => cell.mark === "doubt");
}

/** @returns {Page | undefined} */
export function chosenPage() {
  return state.pages.find((page) => state.chosen.startsWith(page.id)) ?? state.pages[0];
}

export function chosenCell() {
  return chosenPage()?.cells.find((cell) => cell.id === state.chosen);
}

export function unreadSheets() {
  return state.sheets.filter((sheet) => readsOf(sheet, state.setup).some(isUnread));
}
