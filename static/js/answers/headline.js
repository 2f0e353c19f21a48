// The default model's answer, and the image that the networks saw.

import { inkScale } from "../charts/colours.js";
import { Heatmap } from "../charts/heatmap.js";
import { byId, setText } from "../dom.js";
import { numbersInWords } from "../numbers/wording.js";
import { render, state } from "../store.js";
import { mapOf } from "../tensor.js";
import { inWords } from "./wording.js";

const ANNOUNCE_AFTER_MS = 500;
const OFFLINE = {
  tone: "offline",
  symbol: "",
  title: "No answer",
  reason: "Waiting for the server to come back.",
};
const BUSY = {
  tone: "waiting",
  symbol: "…",
  title: "Reading",
  reason: "A long file takes a while.",
};

export function startHeadline() {
  const seen = new Heatmap("The networks' input");
  let timer = 0;
  byId("seen").prepend(seen.element);
  render(["reading", "sketch", "writing", "offline", "dark"], () => {
    const { reading, offline } = state;
    const words = offline ? OFFLINE : reading && answerInWords(reading);
    document.body.classList.toggle("offline", offline);
    byId("seen").hidden = !reading?.seen || !!reading.numbers;
    if (reading?.seen) seen.show(mapOf(reading.seen), inkScale());
    if (!words) return;
    byId("answer").dataset.status = words.tone;
    setText(byId("digit"), words.symbol);
    setText(byId("verdict"), words.title);
    setText(byId("reason"), words.reason);
    // A screen reader gets the settled answer, and not each one on the way.
    clearTimeout(timer);
    const announce = () => setText(byId("announcement"), `${words.title}. ${words.reason}`);
    if (!state.writing) timer = setTimeout(announce, ANNOUNCE_AFTER_MS);
  });
}

/** @param {Reading} reading */
function answerInWords({ sketch, numbers, predictions }) {
  if (state.sketch.picture && state.sketch.picture !== sketch.picture) return BUSY;
  if (numbers) return numbersInWords(numbers.answer);
  const prediction = predictions.get(state.defaultModel);
  return prediction && inWords(prediction);
}
