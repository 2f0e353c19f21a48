// Numbers laid out as working.

import { html } from "../dom.js";
import { decimal } from "../format.js";
import { peak, valuesOf } from "../tensor.js";

/**
 * A small plane's numbers, each tinted by its sign and size.
 * @param {string} caption
 * @param {Plane} plane
 * @param {number} places
 */
export function numberGrid(caption, plane, places = 3) {
  const values = valuesOf(plane);
  const limit = peak(values) || 1;
  const rows = Array.from({ length: plane.rows }, () => html("tr"));
  values.forEach((value, at) => {
    const cell = html("td", { class: value < 0 ? "negative" : "" }, decimal(value, places));
    cell.style.setProperty("--strength", `${Math.abs(value) / limit}`);
    rows[Math.floor(at / plane.columns)].append(cell);
  });
  return html(
    "table",
    { class: "numbers" },
    html("caption", {}, caption),
    html("tbody", {}, ...rows),
  );
}

/** @param {string} symbol */
export function operator(symbol) {
  return html("span", { class: "operator" }, symbol);
}

/**
 * Named numbers with operators between them; the last is the result.
 * @param {(string | [string, number])[]} parts
 */
export function equation(...parts) {
  // An operator stays on the line of the number that follows it.
  const links = [html("span")];
  for (const part of parts) {
    if (typeof part === "string") {
      links.push(html("span", {}, operator(part)));
    } else {
      const [name, value] = [html("small", {}, part[0]), html("b", {}, decimal(part[1]))];
      links[links.length - 1].append(html("span", { class: "term" }, value, name));
    }
  }
  return html("p", { class: "equation" }, ...links.filter((link) => link.hasChildNodes()));
}

/**
 * @param {string} caption
 * @param {string[]} headings
 * @param {string[][]} rows The first cell of each names it.
 */
export function dataTable(caption, headings, rows) {
  const head = html("tr", {}, ...headings.map((text) => html("th", { scope: "col" }, text)));
  const body = rows.map(([name, ...cells]) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, name),
      ...cells.map((text) => html("td", {}, text)),
    ),
  );
  const parts = [html("caption", {}, caption), html("thead", {}, head), html("tbody", {}, ...body)];
  return html("table", { class: "data" }, ...parts);
}
