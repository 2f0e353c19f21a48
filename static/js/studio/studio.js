// "Teach and train". It asks the server nothing until it is opened, since that may need a token.

import { address, call, ServerGone } from "../api.js";
import { markChosen } from "../choices.js";
import { button, byId, html, note } from "../dom.js";
import { state, update, watch } from "../store.js";
import { teachForm, trainForm } from "./forms.js";
import { findJob, wasFollowing } from "./jobs.js";
import { progressView } from "./progress.js";
import { loadSamples, samplesView } from "./samples.js";
import { trainedView } from "./trained.js";

const PARTS = { teach: "Your handwriting", train: "A new network" };

let isBuilt = false;

export function startStudio() {
  const studio = /** @type {HTMLDetailsElement} */ (byId("studio"));
  studio.addEventListener("toggle", () => {
    update({ studio: studio.open ? "teach" : "" });
    if (studio.open) load();
  });
  byId("to-studio").addEventListener("click", goToStudio);
  studio.open = wasFollowing();
}

export function goToStudio() {
  update({ studio: "teach" });
  byId("studio").setAttribute("open", "");
  byId("studio").querySelector("summary")?.focus({ preventScroll: true });
  byId("studio").scrollIntoView();
}

async function load() {
  try {
    await loadSamples();
    if (!isBuilt) build(await call(address("jobs/choices")));
    await findJob();
  } catch (error) {
    if (isBuilt) return; // what is on show stays, and the next action will say what is wrong
    const isKnown = error instanceof Error && !(error instanceof ServerGone);
    const reason = note(isKnown ? error.message : "Cannot reach the server.");
    const retry = html("p", {}, button({}, load, "Try again"));
    byId("studio-body").replaceChildren(html("div", { class: "part" }, reason, retry));
  }
}

/** @param {JobChoices} choices */
function build({ recipes, trained_models }) {
  if (isBuilt) return;
  isBuilt = true;
  const buttons = Object.entries(PARTS).map(([studio, title]) =>
    button({}, () => update({ studio }), title),
  );
  const switcher = html("div", { class: "segments", role: "group", "aria-label": "What to train" });
  switcher.append(...buttons);
  const panels = [html("div", {}, samplesView(), teachForm()), trainForm(recipes)];
  watch(["studio"], () => {
    const open = Object.keys(PARTS).indexOf(state.studio);
    markChosen(buttons, open);
    for (const [at, panel] of panels.entries()) panel.hidden = at !== open;
  });
  const rest = [progressView(), trainedView(trained_models)];
  byId("studio-body").replaceChildren(switcher, ...panels, ...rest);
}
