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
  const ticks = [html("span"), html("span"), html("span")];
  const key = html(
    "span",
    { class: "key" },
    ramp.element,
    html("span", { class: "ticks" }, ...ticks),
  );
  return {
    element: html("p", { class: "legend" }, key, html("span", {}, caption)),
    /** @param {Scale} scale */
    show(scale) {
      const { least, limit } = scale;
      /** @param {number} share */
      const along = (share) => least + share * (limit - least);
      const places = Math.max(1, 1 - Math.floor(Math.log10(limit)));
      ramp.show({ rows: 1, columns: SHADES, at: (_, x) => along(x / (SHADES - 1)) }, scale);
      for (const [at, tick] of ticks.entries()) {
        const value = along(at / 2);
        setText(tick, decimal(value, value ? places : 0));
      }
    },
  };
}
