// The results: a row for each page, and below those the tables of the chosen page.

import { button, byId, html, setText } from "../dom.js";
import { counted } from "../format.js";
import { columnName, isUnread } from "./pages.js";
import { deleteSheets } from "./pile.js";
import { report } from "./problems.js";
import { allCells, chosenPage, doubts, state, update, watch } from "./store.js";

const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
const MARKS_IN_WORDS = { sure: "", doubt: "to check", checked: "checked", words: "not a number" };

/** @type {WeakMap<Page, HTMLElement>} */
const rows = new WeakMap();

/** @param {(typed?: string) => void} edit Begins to edit the chosen cell. */
export function startGrid(edit) {
  const [head, body, tables] = [html("thead"), html("tbody"), html("div", { class: "stack" })];
  const list = html("table", { id: "rows", role: "grid", "aria-label": "Sheets" }, head, body);
  const grids = byId("grids");
  grids.append(html("div", { class: "scroller" }, list), tables);

  watch(["setup"], () => {
    const names = state.setup.form?.fields.map(({ name }) => name) ?? ["Found"];
    grids.classList.toggle("with-tables", !state.setup.form);
    head.replaceChildren(headings(["Sheet", ...names]));
  });
  /** @type {Page | undefined} */
  let shown;
  watch(["pages", "chosen"], () => {
    const hadFocus = grids.contains(document.activeElement);
    reconcile(body, state.pages.map(rowOf));
    const page = state.setup.form ? undefined : chosenPage();
    if (page !== shown) tables.replaceChildren(...(page?.grids.map(tableOf) ?? []));
    shown = page;
    tables.hidden = !page?.grids.length;
    markChosen(grids);
    if (hadFocus && !grids.contains(document.activeElement)) focusGrid();
  });
  watch(["chosen"], () => reveal(grids.querySelector("[aria-selected=true]")));
  watch(["pages"], () => setText(byId("summary"), summary()));

  grids.addEventListener("focusin", ({ target }) => {
    const chosen = target instanceof HTMLElement && target.dataset.id;
    if (chosen) update({ chosen, isReviewing: false });
  });
  grids.addEventListener("dblclick", () => edit());
  grids.addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (!(target instanceof HTMLTableCellElement) || event.ctrlKey || event.metaKey) return;
    if (key in STEPS) neighbour(target, STEPS[/** @type {keyof typeof STEPS} */ (key)])?.focus();
    else if (key === "Enter" || key === "F2") edit();
    else if (key === "Delete" || key === "Backspace") edit("");
    else if (key.length === 1) edit(key.trim());
    else return;
    event.preventDefault();
  });
}

export function focusGrid() {
  const stop = byId("grids").querySelector("[tabindex='0']");
  if (stop instanceof HTMLElement) stop.focus({ preventScroll: true });
}

function summary() {
  const failed = state.pages.filter(hasFailed).length;
  const [cells, left] = [allCells().length, doubts().length];
  const checking = left ? `${left} of ${counted(cells, "cell")} to check` : "nothing to check";
  const parts = [counted(state.pages.length, "sheet"), failed && `${failed} not read`];
  return [...parts, cells && checking].filter(Boolean).join(" · ");
}

/** @param {Page} page */
function hasFailed(page) {
  return page.problem !== "" && !isUnread(page);
}

/** @param {Page} page */
function rowOf(page) {
  const known = rows.get(page);
  if (known) return known;
  const remove = button(
    { class: "quiet", tabindex: -1, "aria-label": `Delete ${page.sheet.name}` },
    () => deleteSheet(page.sheet),
    "×",
  );
  const title = html("span", { title: page.title }, page.title);
  const header = html(
    "th",
    { scope: "row", ...choosable(page.id) },
    html("div", {}, title, remove),
  );
  const row = html("tr", {}, header);
  const [{ form }, words] = [state.setup, html("div", {}, remark(page))];
  if (form && !page.problem) row.append(...page.cells.map(cellOf));
  else row.append(html("td", { colspan: form?.fields.length ?? 1, class: "remark" }, words));
  row.classList.toggle("failed", hasFailed(page));
  rows.set(page, row);
  return row;
}

/** @param {Sheet} sheet */
export function deleteSheet(sheet) {
  const checked = state.corrections.get(sheet.id)?.length;
  const pages = sheet.pages.length > 1 ? `all ${sheet.pages.length} pages of ` : "";
  const question = `Delete ${pages}${sheet.name}${checked ? " and its corrections" : ""}?`;
  if (confirm(question)) deleteSheets([sheet]).catch(report);
}

/** @param {Page} page */
function remark({ problem, cells }) {
  const left = cells.filter(({ mark }) => mark === "doubt").length;
  return problem || `${counted(cells.length, "cell")}, ${left || "none"} to check`;
}

/**
 * @param {Cell[][]} grid
 * @param {number} at
 */
function tableOf(grid, at) {
  const width = Math.max(...grid.map((row) => row.length));
  const columns = Array.from({ length: width }, (_, column) => columnName(column));
  const lines = grid.map((row, y) =>
    html("tr", {}, html("th", { scope: "row" }, `${y + 1}`), ...row.map(cellOf)),
  );
  const table = html(
    "table",
    { role: "grid", "aria-label": `Table ${at + 1}` },
    html("thead", {}, headings(["Row", ...columns])),
    html("tbody", {}, ...lines),
  );
  return html("div", { class: "scroller" }, table);
}

/** @param {string[]} names */
function headings(names) {
  return html("tr", {}, ...names.map((name) => html("th", { scope: "col" }, name)));
}

/** @param {Cell} cell */
function cellOf({ id, text, mark }) {
  const element = html("td", { class: mark, ...choosable(id) }, text);
  if (mark !== "sure") element.title = MARKS_IN_WORDS[mark];
  return element;
}

/** @param {string} id */
function choosable(id) {
  return { "data-id": id, tabindex: -1 };
}

/**
 * The chosen cell is the grids' one stop for Tab.
 * @param {HTMLElement} grids
 */
function markChosen(grids) {
  for (const old of grids.querySelectorAll("[aria-selected], .current")) {
    old.removeAttribute("aria-selected");
    old.classList.remove("current");
    old.setAttribute("tabindex", "-1");
  }
  /** @param {string} id */
  const find = (id) => grids.querySelector(`[data-id="${CSS.escape(id)}"]`);
  const header = find(chosenPage()?.id ?? "");
  const chosen = find(state.chosen) ?? header;
  header?.classList.add("current");
  chosen?.setAttribute("aria-selected", "true");
  chosen?.setAttribute("tabindex", "0");
}

/**
 * Scrolls the cell's own grid and never the window, which must keep showing what is being typed.
 * @param {Element | null} cell
 */
function reveal(cell) {
  const scroller = cell?.closest(".scroller");
  const corner = scroller?.querySelector("th")?.getBoundingClientRect();
  if (!cell || !scroller || !corner) return;
  const [own, frame] = [cell.getBoundingClientRect(), scroller.getBoundingClientRect()];
  const [right, bottom] = [frame.left + scroller.clientWidth, frame.top + scroller.clientHeight];
  const across = Math.min(own.left - corner.right, Math.max(0, own.right - right));
  const down = Math.min(own.top - corner.bottom, Math.max(0, own.bottom - bottom));
  scroller.scrollBy(cell.tagName === "TH" ? 0 : across, down);
}

/**
 * Gives the next cell in a direction, which may lie in the next table.
 * @param {HTMLTableCellElement} cell
 * @param {number[]} step
 */
function neighbour(cell, [down, across]) {
  const lines = [...byId("grids").querySelectorAll("tr")].filter((line) =>
    line.querySelector("[data-id]"),
  );
  const line = lines[lines.findIndex((other) => other.contains(cell)) + down];
  const wanted = cell.cellIndex + across;
  return [...(line?.cells ?? [])].findLast(
    (other) => other.dataset.id && other.cellIndex <= wanted,
  );
}

/**
 * Leaves in place the rows that stay, which spares a long pile a new layout at each key.
 * @param {HTMLElement} body
 * @param {HTMLElement[]} wanted
 */
function reconcile(body, wanted) {
  /** @type {Set<Element>} */
  const staying = new Set(wanted);
  for (const row of [...body.children]) if (!staying.has(row)) row.remove();
  for (const [at, row] of wanted.entries()) {
    if (body.children[at] !== row) body.insertBefore(row, body.children[at] ?? null);
  }
}
