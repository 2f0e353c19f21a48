// "Wrong? It is a …": the one way in which ink is ever stored.

import { address, call } from "../api.js";
import { report } from "../connection.js";
import { button, byId, note } from "../dom.js";
import { submission } from "../ink/submission.js";
import { notify } from "../notice.js";
import { hasInk, render, state, watch } from "../store.js";
import { labelButtons, labelInWords } from "./labels.js";
import { loadSamples } from "./samples.js";
import { goToStudio } from "./studio.js";

const LONGEST_MISREADING = 2; // one digit may be taken for two, but a longer number is no sample

export function startCorrection() {
  const [opener, panel] = [byId("wrong"), byId("correction")];
  /** @param {boolean} isOpen */
  const setOpen = (isOpen) => {
    panel.hidden = !isOpen;
    opener.setAttribute("aria-expanded", `${isOpen}`);
  };

  /** @param {string} label */
  async function save(label) {
    setOpen(false);
    opener.focus();
    try {
      await call(address("samples", { label }), submission().image);
      notify(`Saved as ${labelInWords(label)}. Teach a model when you have a few.`);
      if (state.studio) await loadSamples();
    } catch (error) {
      report(error);
    }
  }

  const promise = "Your choice saves this ink on the server, to teach a model with. ";
  const toSamples = button({ class: "link" }, goToStudio, "See the saved samples");
  panel.append(labelButtons("What it really is", save), note(promise, toSamples));
  opener.addEventListener("click", () => setOpen(panel.hidden));
  watch(["sketch"], () => setOpen(false));
  render(["reading", "offline"], () => {
    const { reading, offline } = state;
    const length = reading?.numbers?.answer.text.length ?? 1;
    opener.hidden = !reading || offline || !hasInk(reading.sketch) || length > LONGEST_MISREADING;
  });
}
