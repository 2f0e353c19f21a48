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

/** @type {Submission | null} */
let current = null;
watch(["sketch", "distortion", "aspect", "models"], () => {
  current = null;
});

/** The ink as it is now. */
export function submission() {
  const { sketch, distortion, aspect } = state;
  current ??= submit({ sketch, distortion, aspect });
  return current;
}

/** Gives a function that asks the server about the ink as it is now. */
export function askAboutInk() {
  return submission().ask;
}

/**
 * @param {Scene} scene
 * @returns {Submission}
 */
function submit(scene) {
  const { strokes, picture } = scene.sketch;
  // An untouched upload goes as it came, so that the page and the API agree about it.
  if (picture && !strokes.length && !Object.values(scene.distortion).some(Boolean)) {
    const { image, file, preview } = picture;
    const whole = { ask: enquirer(file), viewBox: [0, 0, ...preview.size] };
    return { scene, image, ask: enquirer(image), upload: picture, forReader: () => whole };
  }
  const small = picture ? painted(scene, HEIGHT + 2 * MARGIN, 0) : painted(scene, HEIGHT, MARGIN);
  // Small writing on a picture needs all the pixels that the pad has of it.
  let large = picture ? null : small;
  const forReader = () => {
    const { width = 0, height = 0 } = picture?.bitmap ?? {};
    large ??= painted(scene, Math.max(HEIGHT, height, Math.round(width / scene.aspect)), 0);
    return large;
  };
  return { scene, image: small.image, ask: small.ask, upload: null, forReader };
}

/**
 * @param {Scene} scene
 * @param {number} height
 * @param {number} margin
 */
function painted(scene, height, margin) {
  const width = Math.round(height * scene.aspect);
  context.canvas.width = width + 2 * margin;
  context.canvas.height = height + 2 * margin;
  paint(context, scene, BLACK_ON_WHITE, margin);
  // `toBlob` would wait for the browser to be idle, which it is not while someone draws.
  const image = fromBase64(context.canvas.toDataURL());
  return { image, ask: enquirer(image), viewBox: [margin, margin, width, height] };
}
