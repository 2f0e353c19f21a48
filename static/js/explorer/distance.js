// One radial-basis output: the pattern that it looks for, and how far its inputs are from it.

import { equation, operator } from "../charts/arithmetic.js";
import { signedScale } from "../charts/colours.js";
import { Heatmap } from "../charts/heatmap.js";
import { figure, html, setText } from "../dom.js";
import { atStep, fromFloats, mapOf, peak, wrapped } from "../tensor.js";

const BITMAP = [12, 7]; // with 84 inputs, the patterns are small pictures of the digits

/**
 * @param {Layer[]} layers
 * @param {number} place
 * @param {string[] | null} names
 */
export function distanceDetail(layers, place, names) {
  const titles = ["Inputs", "Its pattern", "Differences"];
  const pictures = titles.map((title) => new Heatmap(title));
  const [inputs, pattern, apart] = titles.map((title, at) =>
    figure(pictures[at].element, html("b", {}, title)),
  );
  const [heading, result] = [html("h4"), html("div")];
  const parts = [inputs, operator("−"), pattern, operator("="), apart];
  const working = html("div", { class: "product distance" }, ...parts);
  const element = html("div", { class: "detail" }, heading, working, result);
  return {
    element,
    /** @type {(pass: Pass, opened: Opened | null, step: number) => void} */
    show(pass, opened, step) {
      element.hidden = !opened?.sums.centre;
      if (!opened?.sums.centre) return;
      const given = atStep(pass.outputs[place - 1], step);
      const centre = fromFloats(opened.sums.centre.weights).values;
      const differences = given.map((value, at) => value - centre[at]);
      const scale = signedScale(Math.max(peak(given), peak(centre), peak(differences)));
      [given, centre, differences].forEach((values, at) => {
        const isBitmap = values.length === BITMAP[0] * BITMAP[1];
        pictures[at].show(isBitmap ? mapOf({ shape: BITMAP, values }) : wrapped(values), scale);
      });
      const { unit } = opened;
      setText(heading, names ? `The score for “${names[unit]}”` : `Output ${unit + 1}`);
      result.replaceChildren(
        equation(
          ["sum of squared differences", differences.reduce((sum, each) => sum + each ** 2, 0)],
          "÷",
          ["minus the width", -(layers[place].settings.width ?? 1)],
          "=",
          ["score", atStep(pass.outputs[place], step)[unit]],
        ),
      );
    },
  };
}
