// Reads the sheets that wait, a few at a time, and shows how far that is.

import { Refusal, ServerGone } from "../api.js";
import { byId, setText } from "../dom.js";
import { counted } from "../format.js";
import { isUnread, pageWithout, readsOf, unreadPages } from "./pages.js";
import { fileOf, replaceSheet, setCancelled } from "./pile.js";
import { report } from "./problems.js";
import { countPages, readPages } from "./reading.js";
import { render, state, unreadSheets, update, watch } from "./store.js";

const AT_ONCE = 2;
// Each request carries the whole file, so it reads one more page for each so many bytes.
const UPLOAD_FOR_A_PAGE = 4_000_000;
const RETRY_MS = 1500;
const FAULTS_OF_THE_FILE = [400, 413, 415, 422, 500];
const BUSY = [408, 429];

/** @type {Map<Sheet["id"], {setup: Setup, controller: AbortController}>} */
const underWay = new Map();

export function startQueue() {
  watch(["sheets", "setup", "isCancelled"], advance);
  render(["sheets", "setup", "isCancelled", "isServerAway"], showProgress);
  byId("cancel").addEventListener("click", () => setCancelled(!state.isCancelled).catch(report));
}

function advance() {
  const wanted = state.isCancelled ? [] : unreadSheets();
  for (const [id, { setup, controller }] of underWay) {
    if (setup !== state.setup || !wanted.some((sheet) => sheet.id === id)) controller.abort();
  }
  for (const sheet of wanted) {
    if (underWay.size >= AT_ONCE || underWay.has(sheet.id)) continue;
    const controller = new AbortController();
    underWay.set(sheet.id, { setup: state.setup, controller });
    read(sheet, state.setup, controller.signal)
      .catch(stop)
      .finally(() => {
        underWay.delete(sheet.id);
        advance();
      });
  }
}

/**
 * Takes a file one step on: it counts the pages, or else reads the next that wait.
 * @param {Sheet} sheet
 * @param {Setup} setup
 * @param {AbortSignal} signal
 */
async function read(sheet, setup, signal) {
  const [file, known] = [await fileOf(sheet), readsOf(sheet, setup)];
  const start = known.findIndex(isUnread);
  const next = known.slice(start, start + Math.ceil((file.size + 1) / UPLOAD_FOR_A_PAGE));
  let fresh;
  try {
    fresh = sheet.pages.length
      ? await readPages(file, [start + 1, start + next.length], setup, signal)
      : unreadPages(await countPages(file, signal));
  } catch (error) {
    if (signal.aborted) return;
    const status = error instanceof Refusal ? error.status : 0;
    if (error instanceof ServerGone || BUSY.includes(status)) {
      update({ isServerAway: true });
      return new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    if (!(error instanceof Refusal && FAULTS_OF_THE_FILE.includes(status))) throw error;
    fresh = next.map(({ number }) => pageWithout(error.message, number));
  }
  update({ isServerAway: false });
  const pages = [...known.slice(0, start), ...fresh, ...known.slice(start + next.length)];
  if (!signal.aborted) await replaceSheet({ ...sheet, setup: setup.id, pages });
}

/**
 * What is no fault of one file, such as a missing key, would befall every other too.
 * @param {unknown} error
 */
function stop(error) {
  report(error);
  setCancelled(true).catch(report);
}

function showProgress() {
  const [total, left] = [state.pages.length, state.pages.filter(isUnread).length];
  const done = `${total - left} of ${counted(total, "sheet")} read`;
  const away = state.isServerAway ? ". Waiting for the server…" : "…";
  byId("progress").hidden = !left;
  Object.assign(byId("progress-bar"), { max: total || 1, value: total - left });
  setText(byId("progress-text"), state.isCancelled ? `Stopped, with ${done}.` : done + away);
  setText(byId("cancel"), state.isCancelled ? "Read the rest" : "Cancel");
}
