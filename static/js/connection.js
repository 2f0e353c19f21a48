// Learns which models the server has, and waits for the server when it is gone.

import { call, Refusal, ServerGone } from "./api.js";
import { button, byId, html } from "./dom.js";
import { notify } from "./notice.js";
import { state, update } from "./store.js";

const NOT_FOR_DIGITS = ["reader", "detector", "segmenter"];
const RETRY_MS = 1500;
// A server's workers each load a new model in their own time, so one look may not tell.
const RECHECKS_MS = [0, 2000, 8000, 30_000];

let adopted = "";
let isRechecking = false;

export async function connect() {
  try {
    adoptModels(await listModels());
  } catch (error) {
    if (error instanceof Refusal && error.status === 401) return showLocked();
    goOffline();
    setTimeout(connect, RETRY_MS);
  }
}

/** @returns {Promise<ModelList>} */
export function listModels() {
  return call("api/v1/models");
}

/** @param {ModelList} list */
export function adoptModels(list) {
  if (JSON.stringify(list) === adopted && !state.offline) return;
  adopted = JSON.stringify(list);
  const readers = list.models.filter(({ kind }) => kind === "reader");
  const models = list.models.filter(({ kind }) => !NOT_FOR_DIGITS.includes(kind));
  const defaultModel = (models.find((model) => model.name === list.default) ?? models[0])?.name;
  byId("offline").replaceChildren();
  const failure = models.length ? "" : "The server has no model for single digits.";
  const defaultNotice = list.notice ?? "";
  update({ models, readers, defaultModel, defaultNotice, offline: false, failure });
}

/** Looks for models that were added, replaced or deleted elsewhere. */
export function refreshModels() {
  if (!state.offline && state.models.length) listModels().then(adoptModels, report);
}

/** Looks a few times, after an answer has shown that the list is out of date. */
export async function recheckModels() {
  if (isRechecking) return;
  isRechecking = true;
  for (const wait of RECHECKS_MS) {
    await new Promise((resolve) => setTimeout(resolve, wait));
    refreshModels();
  }
  isRechecking = false;
}

function showLocked() {
  const text = "This server reads nothing without its API key.";
  const retry = button({}, connect, "Enter the key");
  byId("offline").replaceChildren(html("p", { class: "notice problem" }, text, retry));
}

/** @param {unknown} error */
export function report(error) {
  if (!(error instanceof ServerGone)) {
    notify(messageOf(error), "problem");
  } else if (!state.offline) {
    goOffline();
    setTimeout(connect, RETRY_MS);
  }
}

/** @param {unknown} error */
export function messageOf(error) {
  if (error instanceof ServerGone) return "Cannot reach the server.";
  return error instanceof Error ? error.message : `${error}`;
}

function goOffline() {
  if (state.offline) return;
  const text = "Cannot reach the server. Your ink is kept, and will be read when it is back.";
  byId("offline").replaceChildren(html("p", { class: "notice problem" }, text));
  update({ offline: true });
}
