// The page's state. Modules change it with `update`, and hear of changes through `watch`.

/** @type {Sketch} */
export const EMPTY_SKETCH = { strokes: [], picture: null };
/** @type {Distortion} */
export const UNDISTORTED = { rotate: 0, across: 0, down: 0, noise: 0 };
export const DEFAULT_BRUSH = 30;

/** @type {Readonly<State>} */
export const state = {
  models: [],
  readers: [],
  defaultModel: "",
  sketch: EMPTY_SKETCH,
  distortion: UNDISTORTED,
  aspect: 1,
  wide: false,
  erasing: false,
  brush: DEFAULT_BRUSH,
  writing: false,
  model: "",
  reader: "",
  view: "layers",
  layer: "",
  unit: null,
  cell: null,
  pointed: null,
  source: null,
  step: null,
  digit: null,
  reading: null,
  studio: "",
  samples: null,
  job: null,
  offline: false,
  dark: false,
};

/** @param {Sketch} sketch */
export function hasInk({ strokes, picture }) {
  return strokes.length > 0 || picture !== null;
}

/** @type {{keys: (keyof State)[], listener: () => void}[]} */
const watchers = [];

/** @param {Partial<State>} changes */
export function update(changes) {
  const before = { ...state };
  Object.assign(state, changes);
  const due = watchers.filter(({ keys }) => keys.some((key) => before[key] !== state[key]));
  for (const { listener } of due) listener();
}

/**
 * Calls `listener` now, and whenever one of `keys` changes.
 * @param {(keyof State)[]} keys
 * @param {() => void} listener
 */
export function watch(keys, listener) {
  watchers.push({ keys, listener });
  listener();
}

/**
 * Like `watch`, but at most once a frame.
 * @param {(keyof State)[]} keys
 * @param {() => void} draw
 */
export function render(keys, draw) {
  let isDue = false;
  watch(keys, () => {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      draw();
    });
  });
}
