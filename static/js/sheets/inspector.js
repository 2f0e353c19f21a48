// The chosen cell from close up: its ink, what was read, and a place to put that right.

import { button, byId, html, note, setText, svg } from "../dom.js";
import { percent } from "../format.js";
import { grown, outline, shorterSide } from "./boxes.js";
import { expectedInWords, fits, isDigitsOnly, isOwnPattern } from "./expected.js";
import { focusGrid } from "./grid.js";
import { guessOf } from "./pages.js";
import { brightened, crop, pictureOf } from "./pictures.js";
import { correct } from "./pile.js";
import { inWords, report } from "./problems.js";
import { goToDoubt, nextDoubt } from "./review.js";
import { chosenCell, doubts, state, update, watch } from "./store.js";

const SURROUNDINGS = 0.35; // Writing spills out of its cell, so this much more of the page shows.
const HINT =
  "Review shows each doubtful cell here. Or choose any cell, to see its ink and edit it.";
const KEYS = "Enter accepts · typing replaces · ↑ ↓ other guesses · Page Down skips · Esc stops";

const input = html("input", {
  id: "value",
  "aria-labelledby": "place",
  "aria-describedby": "remark",
  autocomplete: "off",
  autocapitalize: "off",
  spellcheck: false,
  enterkeyhint: "next",
  maxlength: 200,
  placeholder: "empty",
});
const remark = html("p", { id: "remark", class: "note", "aria-live": "polite" });
const ink = html("div", { id: "crop", class: "crop" });

/** This text does not fit, and the user has been told so. */
let queried = "";

export function startInspector() {
  const [place, left] = [html("h2", { id: "place" }), html("small")];
  const guesses = html("div", { class: "row guesses", role: "group", "aria-label": "Guesses" });
  const back = button({}, () => goToDoubt(-1), "Back");
  const skip = button({}, () => goToDoubt(1), "Skip");
  const undo = button({}, takeBack, "Undo");
  const accept = html("button", { class: "primary" }, "Accept");
  const form = html(
    "form",
    { class: "stack" },
    html("div", { class: "row" }, place, left),
    html("div", { class: "row entry" }, input, accept, back, skip, undo),
    guesses,
    remark,
  );
  const [keys, hint] = [html("small", { class: "keys" }, KEYS), note(HINT)];
  byId("inspector").append(ink, form, keys, hint);

  /** @type {Cell | undefined} */
  let shown;
  watch(["pages", "chosen", "isReviewing"], () => {
    const [cell, before] = [chosenCell(), shown];
    shown = cell;
    ink.hidden = form.hidden = keys.hidden = !cell;
    hint.hidden = !!cell;
    back.hidden = skip.hidden = !state.isReviewing;
    setText(left, state.isReviewing ? `${doubts().length} left` : "");
    // Other cells may change while this one is being typed in.
    if (!cell || (cell.id === before?.id && cell.text === before.text && cell.mark === before.mark))
      return;
    setText(place, `${cell.name} · ${cell.page.title}`);
    guesses.replaceChildren(...guessesOf(cell).map((guess) => guessButton(guess)));
    undo.hidden = !cell.correction;
    input.inputMode = isDigitsOnly(cell.expected) ? "numeric" : "text";
    input.value = cell.text;
    say(verdict(cell), cell.mark === "doubt" && isMisfit(cell.text, cell));
    queried = "";
    if (cell.id !== before?.id) showInk(cell);
  });

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    commit(input.value.trim().replace(/(^|\d) 1\/2$/, "$1½"));
  });
  form.addEventListener("keydown", onKey);
}

/** @param {string} [typed] It replaces the cell's text. */
export function edit(typed) {
  if (!chosenCell()) return;
  input.focus({ preventScroll: true });
  if (typed === undefined) input.select();
  else input.value = typed;
}

/** @param {string} text */
function commit(text) {
  const cell = chosenCell();
  if (!cell) return;
  if (isMisfit(text, cell) && queried !== text) {
    say(`Expected: ${expectedInWords(cell.expected)}. Accept again to keep ${text}.`, true);
    queried = text;
    return edit();
  }
  correct(cell, text).catch(report);
  if (state.isReviewing) goToDoubt(1);
  else focusGrid();
}

/**
 * A pattern of the user's own is not tried here. But the server passes over a likelier reading
 * only if that does not fit.
 * @param {string} text
 * @param {Cell} cell
 */
function isMisfit(text, { read, expected }) {
  const wasPassedOver = text === read.alternatives?.[0]?.text && text !== read.text;
  return !fits(text, expected) || (isOwnPattern(expected) && wasPassedOver);
}

function takeBack() {
  const cell = chosenCell();
  if (cell) correct(cell, null).catch(report);
  edit();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const cell = chosenCell();
  const key = event.shiftKey && event.key === "Enter" ? "PageUp" : event.key;
  if (!cell) return;
  if (key === "Escape") {
    input.value = cell.text;
    update({ isReviewing: false });
    focusGrid();
  } else if (key === "ArrowDown" || key === "ArrowUp") {
    const texts = guessesOf(cell).map(({ text }) => text);
    const at = texts.indexOf(input.value) + (key === "ArrowDown" ? 1 : -1);
    input.value = texts.at(at % texts.length) ?? "";
    edit();
  } else if (key === "PageDown" || key === "PageUp") {
    goToDoubt(key === "PageDown" ? 1 : -1);
  } else if (!(key === "Enter" && event.repeat)) {
    return; // A key that is held down must not accept cells that nobody saw.
  }
  event.preventDefault();
}

/**
 * @param {Cell} cell
 * @returns {{text: string, confidence?: number}[]}
 */
function guessesOf({ read }) {
  const guesses = [...(read.alternatives ?? []), read].filter(({ text }) => text);
  const distinct = guesses.filter((a, at) => guesses.findIndex((b) => a.text === b.text) === at);
  return [...distinct, { text: "" }];
}

/** @param {{text: string, confidence?: number}} guess */
function guessButton({ text, confidence }) {
  const odds = confidence === undefined ? [] : [" ", html("small", {}, percent(confidence, 0))];
  return button({}, () => commit(text), text || "Empty", ...odds);
}

/** @param {Cell} cell */
function verdict(cell) {
  const { read, correction, expected, text } = cell;
  if (correction) return `Checked. It was read as ${guessOf(read) || "no number"}.`;
  if (read.status === "blank") return "It looks empty.";
  if (read.status === "not_a_digit") return "It looks like words, or crossed out.";
  if (!read.text) return "There is ink here that could not be read.";
  if (read.status !== "ok" && isMisfit(text, cell)) {
    return `It looks like ${text}, which does not fit. Expected: ${expectedInWords(expected)}.`;
  }
  return read.status === "ok" ? "The reader is sure of it." : "The reader is not sure of it.";
}

/**
 * @param {string} text
 * @param {boolean} isCaution
 */
function say(text, isCaution) {
  setText(remark, text);
  remark.classList.toggle("caution", isCaution);
}

/** @param {Cell} cell */
async function showInk({ id, page, read }) {
  ink.replaceChildren(); // Another cell's ink must never stand beside this one's guess.
  try {
    const picture = await pictureOf(page);
    if (state.chosen !== id) return;
    const margin = SURROUNDINGS * shorterSide(read.box);
    const around = grown(read.box, margin);
    const canvas = brightened(crop(picture, around, page.quarters));
    const sides = [around[2] - around[0], around[3] - around[1]];
    const [width, height] = page.quarters % 2 ? sides.reverse() : sides;
    const edge = svg("rect", outline(grown([0, 0, width, height], -margin)));
    const label = { role: "img", "aria-label": "The cell's ink" };
    ink.replaceChildren(canvas, svg("svg", { viewBox: `0 0 ${width} ${height}`, ...label }, edge));
    const coming = state.isReviewing && nextDoubt(1);
    if (coming) pictureOf(coming.page);
  } catch (error) {
    if (state.chosen === id) ink.replaceChildren(note(inWords(error)));
  }
}
