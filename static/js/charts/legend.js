import { html, setText } from "../dom.js";
import { decimal } from "../format.js";
import { Heatmap } from "./heatmap.js";

const SHADES = 101;

/**
 * States a colour scale.
 * @param {string} caption
 */
export function legend(caption) {
  const ramp = new Heatmap();
  const [least, most] = [html("span"), html("span")];
  const ticks = html("span", { class: "ticks" }, least, html("span", {}, "0"), most);
  const key = html("span", { class: "key" }, ramp.element, ticks);
  return {
    element: html("p", { class: "legend" }, key, html("span", {}, caption)),
    /** @param {Scale} scale */
    show(scale) {
      const { limit } = scale;
      const places = Math.max(1, 1 - Math.floor(Math.log10(limit)));
      ramp.show(
        { rows: 1, columns: SHADES, at: (_, x) => limit * ((2 * x) / (SHADES - 1) - 1) },
        scale,
      );
      setText(least, decimal(-limit, places));
      setText(most, decimal(limit, places));
    },
  };
}
