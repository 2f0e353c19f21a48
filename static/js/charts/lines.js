// A line chart whose vertical axis starts at zero.

import { svg } from "../dom.js";

const [WIDTH, HEIGHT] = [380, 210];
const PLOT = { left: 44, right: WIDTH - 14, top: 18, bottom: HEIGHT - 38 };

/**
 * @typedef {object} Series
 * @property {Pair[]} points
 * @property {"first" | "second" | "rest"} style
 * @property {string} [peakLabel]
 */

/**
 * @param {object} chart
 * @param {string} chart.label
 * @param {Series[]} chart.series
 * @param {string} chart.across The horizontal axis's name.
 * @param {(value: number) => string} chart.format For the vertical axis.
 * @param {number} [chart.top]
 * @param {number} [chart.cursor]
 */
export function lineChart({ label, series, across, format, top, cursor }) {
  const all = series.flatMap(({ points }) => points);
  const [first, last] = [Math.min(...all.map(([x]) => x)), Math.max(...all.map(([x]) => x))];
  const highest = top ?? (Math.max(...all.map(([, y]) => y)) || 1);
  const rise = tickStep(highest, 4);
  const ceiling = Math.ceil(highest / rise) * rise;
  /** @param {number} x */
  const toX = (x) => PLOT.left + ((x - first) / (last - first || 1)) * (PLOT.right - PLOT.left);
  /** @param {number} y */
  const toY = (y) => PLOT.bottom - (y / ceiling) * (PLOT.bottom - PLOT.top);

  const chart = svg("svg", { class: "lines", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img" });
  chart.setAttribute("aria-label", label);
  for (const y of multiples(rise, 0, ceiling)) {
    chart.append(
      svg("path", { class: "grid", d: `M${PLOT.left} ${toY(y)}H${PLOT.right}` }),
      svg("text", { x: PLOT.left - 8, y: toY(y) + 4, "text-anchor": "end" }, format(y)),
    );
  }
  const run = Math.max(last >= 2 ? 1 : 0, tickStep(last - first || 1, 8));
  for (const x of multiples(run, first, last)) {
    chart.append(svg("text", { x: toX(x), y: PLOT.bottom + 17, "text-anchor": "middle" }, `${x}`));
  }
  const middle = (PLOT.left + PLOT.right) / 2;
  chart.append(svg("text", { x: middle, y: HEIGHT - 4, "text-anchor": "middle" }, across));
  if (cursor !== undefined) {
    chart.append(svg("path", { class: "cursor", d: `M${toX(cursor)} ${PLOT.top}V${PLOT.bottom}` }));
  }
  for (const { points, style, peakLabel } of series) {
    const path = points.map(([x, y]) => `${toX(x)} ${toY(y)}`).join("L");
    chart.append(svg("path", { class: `series ${style}`, d: `M${path}` }));
    if (points.length === 1)
      chart.append(svg("path", { class: `series dot ${style}`, d: `M${path}h0` }));
    if (!peakLabel) continue;
    const [x, y] = points.reduce((best, point) => (point[1] > best[1] ? point : best));
    chart.append(svg("text", { class: "peak", x: toX(x), y: toY(y) - 6 }, peakLabel));
  }
  return chart;
}

/**
 * A round step that parts `span` into at most `most` pieces.
 * @param {number} span
 * @param {number} most
 */
function tickStep(span, most) {
  const power = 10 ** Math.floor(Math.log10(span / most));
  return power * ([1, 2, 5].find((factor) => factor * power * most >= span) ?? 10);
}

/**
 * @param {number} step
 * @param {number} from
 * @param {number} to
 */
function multiples(step, from, to) {
  const first = Math.ceil(from / step);
  const length = Math.floor(to / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, at) => Number(((first + at) * step).toPrecision(6)));
}
