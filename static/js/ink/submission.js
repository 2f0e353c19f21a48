// The ink as the server gets it.

import { enquirer } from "../api.js";
import { fromBase64 } from "../base64.js";
import { html, softwareContext } from "../dom.js";
import { state, watch } from "../store.js";
import { paint } from "./paint.js";

const HEIGHT = 192;
const MARGIN = 32; // the server takes ink along a picture's edge for a neighbour's
const BLACK_ON_WHITE = { paper: "#fff", ink: "#000" };

const context = softwareContext(html("canvas"));

/** @type {ReturnType<typeof enquirer> | null} */
let current = null;
watch(["sketch", "distortion", "aspect", "models"], () => {
  current = null;
});

/** Gives a function that asks the server about the ink as it is now. */
export function askAboutInk() {
  current ??= enquirer(imageFile());
  return current;
}

/** An untouched upload goes as it came, so that the page and the API agree about it. */
function imageFile() {
  const { strokes, picture } = state.sketch;
  const isUntouched = !strokes.length && !Object.values(state.distortion).some(Boolean);
  if (picture && isUntouched) return picture.file;
  const [height, margin] = picture ? [HEIGHT + 2 * MARGIN, 0] : [HEIGHT, MARGIN];
  context.canvas.width = Math.round(height * state.aspect) + 2 * margin;
  context.canvas.height = height + 2 * margin;
  paint(context, state, BLACK_ON_WHITE, margin);
  // `toBlob` would wait for the browser to be idle, which it is not while someone draws.
  return fromBase64(context.canvas.toDataURL());
}
