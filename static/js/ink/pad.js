// The canvas that people draw on.

import { byId } from "../dom.js";
import { hasInk, render, state, update, watch } from "../store.js";
import { PAD_HEIGHT, paint, themeColours } from "./paint.js";
import { isPenDown, liftPen, lowerPen, movePen } from "./pen.js";

const KEY_STEP = 24;
const STYLUS_ERASER = 5;
/** @type {Record<string, Pair>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function startPad() {
  const canvas = /** @type {HTMLCanvasElement} */ (byId("pad"));
  const context = /** @type {CanvasRenderingContext2D} */ (
    canvas.getContext("2d", { alpha: false })
  );
  let colours = themeColours();
  watch(["dark"], () => {
    colours = themeColours();
  });
  const repaint = () => paint(context, state, colours);
  const fit = () => {
    const { clientWidth, clientHeight } = canvas;
    if (!clientHeight) return;
    canvas.width = Math.round(clientWidth * devicePixelRatio);
    canvas.height = Math.round(clientHeight * devicePixelRatio);
    update({ aspect: Math.round((100 * clientWidth) / clientHeight) / 100 });
    repaint();
  };
  new ResizeObserver(fit).observe(canvas);
  addEventListener("resize", fit); // zooming changes the pixels' density and not the pad's size
  render(["sketch", "distortion", "dark"], () => {
    repaint();
    byId("pad-hint").hidden = hasInk(state.sketch);
  });
  followPointer(canvas);
  followKeys(canvas);
}

/** @param {HTMLCanvasElement} canvas */
function followPointer(canvas) {
  /** @type {number | null} */
  let drawer = null; // a second finger or a resting palm draws nothing
  /** @param {PointerEvent[]} events */
  const positions = (events) => {
    const { left, top, height } = canvas.getBoundingClientRect();
    const zoom = PAD_HEIGHT / height;
    return events.map(
      ({ clientX, clientY }) =>
        /** @type {Pair} */ ([(clientX - left) * zoom, (clientY - top) * zoom]),
    );
  };
  canvas.addEventListener("pointerdown", (event) => {
    if (drawer !== null || (event.button !== 0 && event.button !== STYLUS_ERASER)) return;
    drawer = event.pointerId;
    canvas.setPointerCapture(drawer);
    lowerPen(positions([event])[0], state.erasing || event.button === STYLUS_ERASER);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (event.pointerId !== drawer) return;
    const between = event.getCoalescedEvents?.() ?? []; // missing over plain HTTP
    movePen(positions([...between, event]));
  });
  for (const end of /** @type {const} */ (["pointerup", "pointercancel"])) {
    canvas.addEventListener(end, (event) => {
      if (event.pointerId !== drawer) return;
      drawer = null;
      liftPen();
    });
  }
}

/** @param {HTMLCanvasElement} canvas */
function followKeys(canvas) {
  const nib = byId("nib");
  let [x, y] = [PAD_HEIGHT / 2, PAD_HEIGHT / 2];
  canvas.addEventListener("keydown", (event) => {
    const direction = DIRECTIONS[event.key];
    if (direction) {
      x = Math.min(PAD_HEIGHT * state.aspect, Math.max(0, x + KEY_STEP * direction[0]));
      y = Math.min(PAD_HEIGHT, Math.max(0, y + KEY_STEP * direction[1]));
      movePen([[x, y]]);
    } else if (event.key !== " ") return;
    else if (isPenDown()) liftPen();
    else lowerPen([x, y]);
    event.preventDefault();
    nib.style.left = `${(100 * x) / (PAD_HEIGHT * state.aspect)}%`;
    nib.style.top = `${(100 * y) / PAD_HEIGHT}%`;
  });
  canvas.addEventListener("blur", liftPen);
}
