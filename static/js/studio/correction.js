// "Wrong? It is a …": the one way in which ink is ever stored.

import { button, byId, note, setText } from "../dom.js";
import { submission } from "../ink/submission.js";
import { hasInk, hasPages, render, state, watch } from "../store.js";
import { labelPicker } from "./labels.js";
import { saveSample, startSaving } from "./saving.js";
import { goToStudio } from "./studio.js";

export function startCorrection() {
  const [opener, panel] = [byId("wrong"), byId("correction")];
  const picker = labelPicker("What it really is", (label) => {
    setOpen(false);
    opener.focus();
    saveSample(submission().sent().image, label);
  });
  /** @param {boolean} isOpen */
  const setOpen = (isOpen) => {
    panel.hidden = !isOpen;
    opener.setAttribute("aria-expanded", `${isOpen}`);
    if (isOpen) picker.reset(isNumber());
  };
  const isNumber = () =>
    !!state.reading?.numbers || state.reading?.prediction.status === "several_digits";

  const promise = "Your choice saves this ink on the server, to teach a model with. ";
  const toSamples = button({ class: "link" }, () => goToStudio("teach"), "See the saved samples");
  panel.append(picker.element, note(promise, toSamples));
  opener.addEventListener("click", () => setOpen(!!panel.hidden));
  watch(["sketch", "distortion", "upload"], () => setOpen(false));
  render(["reading"], () => {
    opener.hidden = !state.reading || !canBeLabelled(state.reading);
    setText(opener, isNumber() ? "Wrong? It says …" : "Wrong? It is a …");
  });
  startSaving();
}

/**
 * A sample has one label, which a page of numbers does not.
 * @param {Reading} reading
 */
function canBeLabelled({ sketch, numbers, prediction }) {
  if (!hasInk(sketch) || hasPages(sketch)) return false;
  return numbers ? numbers.answer.lines.length < 2 : prediction.status !== "blank";
}
