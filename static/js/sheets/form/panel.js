// The list of a form's fields, and the name and the expected values of the selected ones.

import { button, field, html, note, setText } from "../../dom.js";
import { counted } from "../../format.js";
import { expectedControls, expectedInWords } from "../expected.js";
import {
  addFields,
  changeSelected,
  draft,
  onPage,
  removeSelected,
  renameSelected,
  reorderSelected,
  select,
  update,
  watch,
} from "./draft.js";

const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STEPS_ACROSS_THE_PAGE = 200;
const NUMBERING = "They are numbered for you: q gives q1, q2, and q#a gives q1a, q2a.";
const KEYS = "On a field in this list, the arrow keys move its box, and with Shift resize it.";

export function panelView() {
  const list = html("div", { id: "fields", class: "row chips" });
  const all = () => update({ selection: draft.fields.map((_, at) => at) });
  const head = html(
    "div",
    { class: "row" },
    html("h3", {}, "Fields"),
    button({}, addInTheMiddle, "Add a field"),
    button({}, all, "Select all"),
  );
  watch(["fields", "selection"], () => {
    // The buttons stay, so that the one in focus keeps it, and a click that ends an edit lands.
    while (list.children.length > draft.fields.length) list.lastChild?.remove();
    for (const [at, own] of draft.fields.entries()) {
      const chip = list.children[at] ?? list.appendChild(chipFor(at));
      setText(chip, own.name);
      chip.setAttribute("title", expectedInWords(own));
      chip.setAttribute("aria-pressed", `${draft.selection.includes(at)}`);
    }
  });
  const keys = html("small", { class: "keys" }, KEYS);
  return html("div", { class: "card stack panel" }, selectionView(), head, list, keys);
}

function selectionView() {
  const [title, numbering] = [html("h3"), note(NUMBERING)];
  const name = html("input", { maxlength: 60, autocapitalize: "off", spellcheck: false });
  const expected = expectedControls((values) => changeSelected(() => values));
  const actions = html(
    "div",
    { class: "row" },
    button({}, () => reorderSelected(-1), "Earlier"),
    button({}, () => reorderSelected(1), "Later"),
    button({}, removeSelected, "Remove"),
  );
  const parts = [title, field("Name", name), numbering, expected.element, actions];
  const element = html("div", { id: "selection", class: "stack" }, ...parts);
  name.addEventListener("input", () => name.value.trim() && renameSelected(name.value.trim()));
  name.addEventListener("focus", () => name.select());
  // Typing names the selection. The name takes no focus before, or a phone would open its keyboard.
  addEventListener("keydown", ({ target, key, ctrlKey, metaKey }) => {
    const isTaken = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
    if (/^\S$/.test(key) && !(isTaken || ctrlKey || metaKey || element.hidden)) name.focus();
  });
  watch(["selection"], () => {
    const selected = draft.selection.map((at) => draft.fields[at]);
    element.hidden = !selected.length;
    if (!selected.length) return;
    setText(title, `${counted(selected.length, "field")} selected`);
    numbering.hidden = selected.length === 1;
    name.value = selected.length === 1 ? selected[0].name : "";
    name.placeholder = `${selected[0].name}…`;
    const isAlike = new Set(selected.map(expectedInWords)).size === 1;
    expected.show(isAlike ? selected[0] : {});
  });
  return element;
}

function addInTheMiddle() {
  const [width, height] = draft.picture?.size ?? [0, 0];
  const top = (0.3 + 0.03 * (draft.fields.length % 15)) * height;
  addFields([[0.45 * width, top, 0.55 * width, top + 0.05 * height]]);
}

/** @param {number} at */
function chipFor(at) {
  const chip = html("button", { type: "button" });
  chip.addEventListener("click", (event) =>
    select(at, event.shiftKey || event.ctrlKey || event.metaKey),
  );
  chip.addEventListener("keydown", (event) => {
    if (!(event.key in STEPS) && event.key !== "Delete") return;
    event.preventDefault();
    if (!draft.selection.includes(at)) select(at, false);
    if (event.key === "Delete") removeSelected();
    else nudge(STEPS[/** @type {keyof typeof STEPS} */ (event.key)], event.shiftKey);
  });
  return chip;
}

/**
 * @param {number[]} direction
 * @param {boolean} isResizing
 */
function nudge(direction, isResizing) {
  const step = Math.ceil(Math.max(...(draft.picture?.size ?? [])) / STEPS_ACROSS_THE_PAGE);
  const [x, y] = direction.map((way) => way * step);
  changeSelected(({ box: [left, top, right, bottom] }) => ({
    box: onPage([isResizing ? left : left + x, isResizing ? top : top + y, right + x, bottom + y]),
  }));
}
