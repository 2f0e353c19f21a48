// Learns which models the server has, and waits for the server when it is gone.

import { call, Refusal, ServerGone } from "./api.js";
import { button, byId, html } from "./dom.js";
import { notify } from "./notice.js";
import { state, update } from "./store.js";

const RETRY_MS = 1500;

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
  const models = list.models.filter((model) => model.kind !== "reader");
  const readers = list.models.filter((model) => model.kind === "reader");
  const defaultModel = (models.find((model) => model.name === list.default) ?? models[0])?.name;
  byId("offline").replaceChildren();
  update({ models, readers, defaultModel, offline: false });
  if (!models.length) notify("The server has no model for single digits.", "problem");
}

function showLocked() {
  const text = "This server reads nothing without its API key.";
  const retry = button({}, connect, "Enter the key");
  byId("offline").replaceChildren(html("p", { class: "notice problem" }, text, retry));
}

/** @param {unknown} error */
export function report(error) {
  if (!(error instanceof ServerGone)) {
    notify(error instanceof Error ? error.message : `${error}`, "problem");
  } else if (!state.offline) {
    goOffline();
    setTimeout(connect, RETRY_MS);
  }
}

function goOffline() {
  if (state.offline) return;
  const text = "Cannot reach the server. Your drawing is kept, and will be read when it is back.";
  byId("offline").replaceChildren(html("p", { class: "notice problem" }, text));
  update({ offline: true });
}
