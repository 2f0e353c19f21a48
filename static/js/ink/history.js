// Changes to the sketch that can be undone.

import { dismiss } from "../notice.js";
import { state, update } from "../store.js";

const MOST_REMEMBERED = 200;

/** @type {Sketch[]} */
const earlier = [];

/**
 * @param {Sketch} sketch
 * @param {Partial<State>} alongside
 */
export function changeSketch(sketch, alongside = {}) {
  if (earlier.push(state.sketch) > MOST_REMEMBERED) earlier.shift();
  dismiss();
  update({ sketch, writing: false, ...alongside });
}

export function canUndo() {
  return earlier.length > 0;
}

export function undo() {
  const sketch = earlier.pop();
  if (sketch) update({ sketch, writing: false });
}
