// Turns movements over the pad, of a pointer or the keyboard, into strokes.

import { state, update } from "../store.js";
import { changeSketch } from "./history.js";
import { placement } from "./paint.js";

const NEXT_STROKE_MS = 1200; // about as long as a mouse takes to reach the stem of a 4
const SHORTEST_MOVE = 3;
const ERASER_WIDENING = 1.6;

/** @type {Stroke | undefined} */
let growing;
let timer = 0;

/**
 * The sketch's point that lies under a point of the pad.
 * @param {Pair} point
 * @returns {Pair}
 */
function inSketch([x, y]) {
  const point = placement(state).inverse().transformPoint({ x, y });
  return [Math.round(point.x), Math.round(point.y)];
}

/** @param {Pair} point */
export function lowerPen(point, erases = state.erasing) {
  clearTimeout(timer);
  const width = Math.round(state.brush * (erases ? ERASER_WIDENING : 1));
  growing = { erases, width, points: [inSketch(point)] };
  changeSketch({ ...state.sketch, strokes: [...state.sketch.strokes, growing] }, { writing: true });
}

/** @param {Pair[]} path */
export function movePen(path) {
  const { strokes } = state.sketch;
  if (!growing || strokes.at(-1) !== growing) return; // lifted, or undone meanwhile
  const points = [...growing.points];
  for (const [x, y] of path.map(inSketch)) {
    const [lastX, lastY] = points[points.length - 1];
    if (Math.hypot(x - lastX, y - lastY) >= SHORTEST_MOVE) points.push([x, y]);
  }
  if (points.length === growing.points.length) return;
  growing = { ...growing, points };
  update({ sketch: { ...state.sketch, strokes: strokes.with(-1, growing) } });
}

export function liftPen() {
  if (!growing) return;
  growing = undefined;
  timer = setTimeout(() => update({ writing: false }), NEXT_STROKE_MS);
}

export function isPenDown() {
  return growing !== undefined;
}
