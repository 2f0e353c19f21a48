// The buttons under the pad.

import { markChosen } from "../choices.js";
import { byId } from "../dom.js";
import { EMPTY_SKETCH, state, update, watch } from "../store.js";
import { canUndo, changeSketch, undo } from "./history.js";

export function startTools() {
  const [pen, eraser] = [byId("pen"), byId("eraser")];
  pen.addEventListener("click", () => update({ erasing: false }));
  eraser.addEventListener("click", () => update({ erasing: true }));
  watch(["erasing"], () => markChosen([pen, eraser], Number(state.erasing)));

  byId("clear").addEventListener("click", () => changeSketch(EMPTY_SKETCH, { erasing: false }));
  byId("undo").addEventListener("click", undo);
  watch(["sketch"], () => byId("undo").classList.toggle("idle", !canUndo()));
  addEventListener("keydown", (event) => {
    if ((event.ctrlKey || event.metaKey) && !event.shiftKey && event.key === "z") undo();
  });
}
