// Asking the server to read some pages of a file.

import { address, call } from "../api.js";
import { pageWithout } from "./pages.js";

export const NO_MATCH = "This page does not match the form.";
const NO_NUMBERS = "No table or number was found.";
const PDF_OR_TIFF = /%PDF|^II|^MM/;

/**
 * @param {Blob} file
 * @param {AbortSignal} signal
 * @returns {Promise<number>}
 */
export async function countPages(file, signal) {
  if (!PDF_OR_TIFF.test(await file.slice(0, 1028).text())) return 1;
  return (await call(address("explain/page", { side: 64 }), file, signal)).count;
}

/**
 * @param {Blob} file
 * @param {Pair} range The numbers of the first page and of the last.
 * @param {Setup} setup
 * @param {AbortSignal} signal
 * @returns {Promise<ReadPage[]>}
 */
export async function readPages(file, range, { form, expected, reader: model }, signal) {
  const query = { model, pages: range.join("-") };
  if (form) return readForm(file, form, query, signal);
  const answer = await call(address("read", { ...query, ...expected }), file, signal);
  return gridsByPage(answer, range[0]);
}

/** @param {Blob} picture */
export async function findTables(picture) {
  /** @type {SheetAnswer} */
  const { tables } = await call(address("read"), picture);
  return tables.map(({ cells }) => cells);
}

/**
 * @param {Blob} file
 * @param {Form} form
 * @param {import("../api.js").Query} query
 * @param {AbortSignal} signal
 */
async function readForm(file, form, query, signal) {
  const parts = new FormData();
  parts.append("form", new Blob([JSON.stringify(form)], { type: "application/json" }));
  parts.append("file", file);
  /** @type {{pages: {page: number, fields: Record<string, ReadCell>, rotation: number}[]}} */
  const { pages } = await call(address("read/form", query), parts, signal);
  return pages.map(({ page, fields, rotation }) =>
    Object.keys(fields).length
      ? { ...pageWithout("", page), fields, rotation }
      : pageWithout(NO_MATCH, page),
  );
}

/**
 * A page with no ruled table gives a row for each line of numbers, and for writing that gave none.
 * @param {SheetAnswer} answer
 * @param {number} first The number of its first page.
 */
function gridsByPage({ pages, tables, lines, unread }, first) {
  return pages.map((_, at) => {
    const number = first + at;
    const grids = tables.filter(({ page }) => page === number).map(({ cells }) => cells);
    const rows = lines.filter(({ page }) => page === number).map(({ numbers }) => numbers);
    for (const { page, box } of unread) {
      if (page === number) rows.push([{ text: "", status: "uncertain", confidence: 0, box }]);
    }
    if (!grids.length && rows.length) grids.push(rows);
    return { ...pageWithout(grids.length ? "" : NO_NUMBERS, number), grids };
  });
}
