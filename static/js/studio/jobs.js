// Starting the server's one training job, following it and cancelling it.

import { address, call, Refusal, send } from "../api.js";
import { report } from "../connection.js";
import { state, update } from "../store.js";
import { recall, remember } from "../tab.js";

const POLL_MS = 600;
const FOLLOWING = "following a job";

let timer = 0;
let latest = 0;

/** Whether a job was running when the page was last loaded in this tab. */
export function wasFollowing() {
  return recall(FOLLOWING) !== "";
}

/** @param {JobRequest} request */
export async function startJob(request) {
  const body = new Blob([JSON.stringify(request)], { type: "application/json" });
  follow(await call(address("jobs"), body));
}

export async function cancelJob() {
  await send("DELETE", address("jobs/current"));
}

/** Finds the running job, or else the last one. */
export async function findJob() {
  const ticket = ++latest;
  try {
    const job = await call(address("jobs/current"));
    if (ticket === latest) follow(job);
  } catch (error) {
    if (ticket !== latest) return;
    if (error instanceof Refusal && error.status === 404) return follow(null);
    report(error);
    if (!(error instanceof Refusal)) follow(state.job); // it may outlive a restart of the server
  }
}

/** @param {Job | null} job */
function follow(job) {
  const isRunning = job?.status === "running";
  latest++;
  clearTimeout(timer);
  if (isRunning) timer = setTimeout(findJob, POLL_MS);
  remember(FOLLOWING, isRunning ? "yes" : "");
  update({ job });
}
