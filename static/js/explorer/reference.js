// The map's reference digits, and their pictures. Each strip holds the digits from 0 to 9.

import { call } from "../api.js";
import { html, softwareContext } from "../dom.js";
import { toBitmap } from "../ink/picture.js";
import { state } from "../store.js";

const TILE = 19; // CSS pixels
const FARTHEST_NUDGE = 2; // tiles
const HUES = [0, 180, 72, 252, 144, 324, 36, 216, 108, 288];

/** @type {Promise<ImageBitmap[]> | null} */
let loading = null;

export function loadReference() {
  loading ??= call("static/reference.json").then(
    (strips) => Promise.all(strips.map(toBitmap)),
    (error) => {
      loading = null;
      throw error;
    },
  );
  return loading;
}

/**
 * @param {number} index
 * @param {ImageBitmap[]} strips
 */
export function referencePicture(index, strips) {
  const side = strips[0].height;
  const label = `A reference ${index % 10}`;
  const canvas = html("canvas", { width: side, height: side, role: "img", "aria-label": label });
  paintTile(softwareContext(canvas), index, strips, [0, 0], side);
  return canvas;
}

/**
 * Each digit takes the nearest free tile, and is left out if there is none close by.
 * @param {HTMLCanvasElement} canvas
 * @param {Pair[]} places
 * @param {ImageBitmap[]} strips
 */
export function paintMap(canvas, places, strips) {
  const across = Math.round(canvas.clientWidth / TILE);
  if (!across) return;
  const side = Math.round((canvas.clientWidth * devicePixelRatio) / across);
  Object.assign(canvas, { width: side * across, height: side * across });
  const context = softwareContext(canvas);
  const free = new Set(Array(across * across).keys());
  places.forEach((place, index) => {
    const [x, y] = place.map((share) => share * (across - 1));
    let [best, least] = [-1, FARTHEST_NUDGE ** 2];
    for (const tile of free) {
      const distance = ((tile % across) - x) ** 2 + (Math.floor(tile / across) - y) ** 2;
      if (distance < least) [best, least] = [tile, distance];
    }
    if (!free.delete(best)) return;
    const [column, row] = [best % across, Math.floor(best / across)];
    paintTile(context, index, strips, [side * column, side * row], side);
  });
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {number} index
 * @param {ImageBitmap[]} strips
 * @param {Pair} corner
 * @param {number} side
 */
function paintTile(context, index, strips, [x, y], side) {
  const [strip, digit] = [strips[Math.floor(index / 10)], index % 10];
  const { height } = strip;
  context.imageSmoothingQuality = "high";
  context.globalCompositeOperation = "source-over";
  context.drawImage(strip, digit * height, 0, height, height, x, y, side, side);
  if (state.dark) {
    context.globalCompositeOperation = "difference";
    context.fillStyle = "#fff";
    context.fillRect(x, y, side, side);
  }
  context.globalCompositeOperation = state.dark ? "screen" : "multiply";
  context.fillStyle = `hsl(${HUES[digit]} ${state.dark ? "45% 24%" : "75% 84%"})`;
  context.fillRect(x, y, side, side);
}
