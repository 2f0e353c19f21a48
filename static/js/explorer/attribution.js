// "Why this digit": the ink that speaks for a digit, and the ink that speaks against it.

import { inkScale, signedScale } from "../charts/colours.js";
import { Heatmap } from "../charts/heatmap.js";
import { legend } from "../charts/legend.js";
import { fillGroup, markChosen } from "../choices.js";
import { button, figure, html, note, setText } from "../dom.js";
import { feed } from "../feed.js";
import { percent } from "../format.js";
import { askAboutInk } from "../ink/submission.js";
import { state, update } from "../store.js";
import { fromFloats, fromLevels, mapOf, peak } from "../tensor.js";

const EXPLANATION =
  "The ink is rubbed out one small patch at a time, and the model is asked again. Orange ink " +
  "speaks for the digit, which gets less likely without it. Blue ink speaks against it.";
const CHOICES = [null, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9];

/**
 * @param {Reading} reading
 * @returns {View}
 */
export function attributionView({ model }) {
  const buttons = CHOICES.map((digit) =>
    button({}, () => update({ digit }), `${digit ?? "Likeliest"}`),
  );
  const choices = html("div", { class: "digits", role: "toolbar", "aria-label": "Digit" });
  fillGroup(choices, buttons);
  const [ink, evidence] = [new Heatmap("The ink"), new Heatmap("Evidence on the ink", "evidence")];
  const key = legend("Fall in the digit's log-odds without that ink");
  const finding = html("h4", { class: "finding" });

  /** @param {Attribution} reply */
  function show({ digit, probability, shape, input_values, attribution }) {
    const [input, falls] = [fromLevels(input_values, shape), fromFloats(attribution, shape)];
    const scale = signedScale(peak(falls.values));
    ink.show(mapOf(input), inkScale());
    evidence.show(mapOf(falls), scale);
    key.show(scale);
    const verdict = `The case for ${digit}, which gets ${percent(probability)}`;
    setText(finding, peak(input.values) ? verdict : "There is no ink to weigh yet");
  }

  const query = () => ({ model: model.name, digit: state.digit });
  const refresh = feed(() => askAboutInk()("explain/attribution", query()), show);
  const pictures = [figure(ink.element, "The ink"), figure(evidence.element, "For and against")];
  const advice = note("Test it: rub out the strongest orange with the eraser, and watch the bars.");
  const body = html(
    "div",
    { class: "split wide-first" },
    html("div", { class: "pair" }, ...pictures),
    html("div", {}, choices, finding, key.element, advice),
  );
  return {
    element: html("div", {}, html("h3", {}, "Which ink matters"), note(EXPLANATION), body),
    show() {
      markChosen(buttons, CHOICES.indexOf(state.digit));
      refresh();
    },
  };
}
