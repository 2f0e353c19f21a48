// A sheet's pages as the screen shows them: what was read, with the corrections laid over it.

import { centre, overlap, quartersBetween } from "./boxes.js";

// A correction belongs to a place on the page, so it outlasts a new name, form or reader.
// The boxes of neighbours overlap on a skewed page, so under a new name the match must be close.
const [OVERLAP_UNDER_ITS_NAME, OVERLAP_UNDER_ANOTHER] = [0.4, 0.75];

const NOT_READ = "Not read yet.";

/** @type {WeakMap<Sheet, {setup: Setup, corrections?: Correction[], pages: Page[]}>} */
const made = new WeakMap();

/**
 * Gives the same objects while nothing has changed, so that their rows need no redrawing.
 * @param {Sheet} sheet
 * @param {Setup} setup
 * @param {Correction[]} [corrections]
 */
export function pagesOf(sheet, setup, corrections) {
  const known = made.get(sheet);
  if (known?.setup === setup && known.corrections === corrections) return known.pages;
  const reads = readsOf(sheet, setup);
  const pages = reads.map((read) => {
    const page = layOut(read, sheet, setup);
    if (reads.length > 1) page.title += `, page ${read.number}`;
    for (const own of corrections ?? []) if (own.page === read.number) apply(own, page.cells);
    return page;
  });
  made.set(sheet, { setup, corrections, pages });
  return pages;
}

/**
 * Gives what was read of each page under a set-up. Until its pages are counted, a file is one.
 * @param {Sheet} sheet
 * @param {Setup} setup
 */
export function readsOf(sheet, setup) {
  return sheet.setup === setup.id ? sheet.pages : unreadPages(sheet.pages.length || 1);
}

/** @param {number} count */
export function unreadPages(count) {
  return Array.from({ length: count }, (_, at) => pageWithout(NOT_READ, at + 1));
}

/** @param {{problem: string}} page */
export function isUnread({ problem }) {
  return problem === NOT_READ;
}

/**
 * @param {string} problem
 * @returns {ReadPage}
 */
export function pageWithout(problem, number = 1) {
  return { number, problem, fields: {}, grids: [] };
}

/**
 * Gives the likeliest reading. A doubt's own `text` is one that fits, however unlike the ink it is.
 * @param {ReadCell} read
 */
export function guessOf({ text, status, alternatives }) {
  return (status === "uncertain" && alternatives?.[0]?.text) || text;
}

/**
 * Gives a spreadsheet's letters for a column that is counted from 0.
 * @param {number} column
 * @returns {string}
 */
export function columnName(column) {
  const letter = String.fromCharCode(65 + (column % 26));
  return column < 26 ? letter : columnName(Math.floor(column / 26) - 1) + letter;
}

/**
 * @param {ReadPage} read
 * @param {Sheet} sheet
 * @param {Setup} setup
 */
function layOut({ number, problem, fields, rotation = 0, grids }, sheet, { form, expected }) {
  const [id, title] = [`${sheet.id}/${number}/`, sheet.name];
  /** @type {Page} */
  const page = { id, sheet, number, title, problem, quarters: 0, grids: [], cells: [] };
  if (problem) return page;
  if (form) {
    page.grids = [
      [form.fields.map((field) => cellOf(page, field.name, fields[field.name], field))],
    ];
    // Where a number is wanted, words or a crossing-out are for a person to look at.
    for (const cell of page.grids[0][0]) if (cell.mark === "words") cell.mark = "doubt";
    page.quarters = Math.round(rotation / 90) % 4;
  } else {
    page.grids = grids.map((grid, table) => {
      const prefix = grids.length > 1 ? `Table ${table + 1}, ` : "";
      return grid.map((row, y) =>
        row.map((read, x) => cellOf(page, `${prefix}${columnName(x)}${y + 1}`, read, expected)),
      );
    });
    page.quarters = quartersBetween(
      grids[0].flatMap((row, y) => row.map(({ box }, x) => [[x, y], centre(box)])),
    );
  }
  page.cells = page.grids.flat(2);
  return page;
}

/**
 * @param {Page} page
 * @param {string} name
 * @param {ReadCell} read
 * @param {Expected} expected
 * @returns {Cell}
 */
function cellOf(page, name, read, expected) {
  const isSure = read.status === "ok" || read.status === "blank";
  const mark = isSure ? "sure" : read.status === "not_a_digit" ? "words" : "doubt";
  const text = guessOf(read);
  return { id: page.id + name, page, name, read, expected, correction: null, text, mark };
}

/**
 * @param {Correction} correction
 * @param {Cell[]} cells
 */
function apply(correction, cells) {
  /** @param {Cell} cell */
  const fit = (cell) => overlap(cell.read.box, correction.box);
  const cell =
    cells.find((cell) => cell.name === correction.name && fit(cell) > OVERLAP_UNDER_ITS_NAME) ??
    cells.find((cell) => !cell.correction && fit(cell) > OVERLAP_UNDER_ANOTHER);
  if (cell) Object.assign(cell, { correction, text: correction.text, mark: "checked" });
}
