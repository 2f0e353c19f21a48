// The buttons under the pad.

import { markChosen } from "../choices.js";
import { byId, setText } from "../dom.js";
import { EMPTY_SKETCH, state, update, watch } from "../store.js";
import { canUndo, changeSketch, undo } from "./history.js";
import { PAD_HEIGHT } from "./paint.js";

export function startTools() {
  const [pen, eraser] = [byId("pen"), byId("eraser")];
  pen.addEventListener("click", () => update({ erasing: false }));
  eraser.addEventListener("click", () => update({ erasing: true }));
  watch(["erasing"], () => markChosen([pen, eraser], Number(state.erasing)));

  byId("clear").addEventListener("click", () => changeSketch(EMPTY_SKETCH, { erasing: false }));
  byId("undo").addEventListener("click", undo);
  watch(["sketch"], () => byId("undo").classList.toggle("idle", !canUndo()));
  addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof HTMLInputElement && event.target.type !== "range";
    const isUndo = (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key === "z";
    if (isUndo && !isTyping) undo();
  });

  byId("wide").addEventListener("click", () => {
    if (state.wide) shrinkToSquare();
    update({ wide: !state.wide });
  });
  watch(["wide"], () => {
    byId("wide").setAttribute("aria-pressed", `${state.wide}`);
    document.body.classList.toggle("wide", state.wide);
    setText(byId("pad-task"), state.wide ? "Write a number" : "Draw a digit");
  });
}

/** Keeps on the pad the ink that a narrower one would cut off. */
function shrinkToSquare() {
  const { strokes, picture } = state.sketch;
  const rights = strokes.flatMap(({ points, width }) => points.map(([x]) => x + width));
  const zoom = PAD_HEIGHT / rights.reduce((most, x) => Math.max(most, x), 0);
  if (zoom >= 1) return;
  const top = (PAD_HEIGHT * (1 - zoom)) / 2;
  /** @type {(point: Pair) => Pair} */
  const moved = ([x, y]) => [Math.round(x * zoom), Math.round(top + y * zoom)];
  const shrunk = strokes.map(({ erases, width, points }) => ({
    erases,
    width: Math.ceil(width * zoom),
    points: points.map(moved),
  }));
  changeSketch({ strokes: shrunk, picture });
}
