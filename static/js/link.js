// The address holds the drawing and the view, after the #, which is never sent to the server.

import { fromBase64, toBase64 } from "./base64.js";
import { copy } from "./clipboard.js";
import { byId } from "./dom.js";
import { knownView } from "./explorer/explorer.js";
import { DISTORTION_RANGES } from "./ink/sliders.js";
import { notify } from "./notice.js";
import { EMPTY_SKETCH, UNDISTORTED } from "./pad/paint.js";
import { takeTokenFromAddress } from "./secrets.js";
import { lastingChoices } from "./selection.js";
import { SQUARE, state, update, WIDE, watch } from "./store.js";

const NAMES = /** @type {const} */ (["model", "reader", "view", "layer"]);
const INDICES = /** @type {const} */ (["unit", "cell", "source", "step", "digit", "rival"]);
const DISTORTIONS = /** @type {(keyof Distortion)[]} */ (Object.keys(UNDISTORTED));
const QUIET_MS = 400; // browsers limit how often the address may change
const ORIGIN = 1024; // a point takes twelve bits each way, and may lie off the pad

export function startLinks() {
  let timer = 0;
  update(lastingChoices());
  restore();
  addEventListener("hashchange", restore);
  watch(["sketch", "distortion", "aspect", "upload", ...NAMES, ...INDICES], () => {
    clearTimeout(timer);
    timer = setTimeout(save, QUIET_MS);
  });
  byId("share").addEventListener("click", share);
}

function save() {
  if (state.upload) return; // The address may hold the only copy of a picture that is on its way.
  const { sketch, distortion } = state;
  // Marks on a picture that is too large for a link would open as another drawing.
  const ink = sketch.picture?.encoded === null ? "" : sketch.strokes.map(encodeStroke).join(".");
  const picture = sketch.picture?.encoded ?? "";
  // The drawing's length comes first and the drawing last, so that a cut anywhere can be told.
  const fields = new URLSearchParams({ length: `${ink.length + picture.length || ""}` });
  for (const key of [...NAMES, ...INDICES]) fields.set(key, `${state[key] ?? ""}`);
  for (const key of DISTORTIONS) fields.set(key, `${distortion[key] || ""}`);
  if (state.view === "layers") fields.delete("view");
  if (state.aspect === WIDE) fields.set("wide", "1");
  fields.set("ink", ink);
  fields.set("picture", picture);
  const hash = `${new URLSearchParams([...fields].filter(([, value]) => value))}`;
  history.replaceState(null, "", hash ? `#${hash}` : location.pathname + location.search);
}

function restore() {
  // A token pasted into the address of an open page should not wipe the drawing.
  if (takeTokenFromAddress() && !location.hash) return;
  const fields = new URLSearchParams(location.hash.slice(1));
  /** @type {Partial<State>} */
  const choices = lastingChoices();
  const distortion = { ...UNDISTORTED };
  for (const key of NAMES) choices[key] = fields.get(key) ?? choices[key] ?? "";
  for (const key of INDICES) {
    const text = fields.get(key) ?? "";
    choices[key] = (["digit", "rival"].includes(key) ? /^\d$/ : /^\d+$/).test(text)
      ? Number(text)
      : null;
  }
  for (const key of DISTORTIONS) {
    const { min, max } = DISTORTION_RANGES[key];
    distortion[key] = Math.min(max, Math.max(min, Number(fields.get(key)) || 0));
  }
  const aspect = fields.has("wide") ? WIDE : SQUARE;
  const view = knownView(choices.view);
  update({ ...choices, view, distortion, aspect, sketch: EMPTY_SKETCH, upload: null });
  try {
    restoreSketch(fields);
  } catch {
    notify("The drawing in this link is damaged or cut short. Ask for it again.", "problem");
  }
}

/** @param {URLSearchParams} fields */
function restoreSketch(fields) {
  const [ink, encoded] = [fields.get("ink") ?? "", fields.get("picture") ?? ""];
  const name = [...fields.keys()].find((key) => "length".startsWith(key)); // It may be cut too.
  if (name && fields.get(name) !== `${ink.length + encoded.length}`) {
    throw new RangeError("The link is not whole.");
  }
  const strokes = ink.split(".").filter(Boolean).map(decodeStroke);
  /** @param {Picture | null} picture */
  const place = (picture) => update({ sketch: { strokes, picture }, upload: null });
  if (encoded) update({ upload: { file: new Blob([fromBase64(encoded)]), place, tries: 0 } });
  else place(null);
}

async function share() {
  save();
  const isTooLarge = state.sketch.picture?.encoded === null;
  const caveat = isTooLarge ? " Your picture is too large to go in it." : "";
  const isCopied = await copy(location.href);
  notify((isCopied ? "Link copied." : "Copy the link from the address bar.") + caveat);
}

/** @param {Stroke} stroke */
function encodeStroke({ erases, width, points }) {
  const packed = points.flatMap((point) => {
    const [x, y] = point.map((value) => Math.min(4095, Math.max(0, value + ORIGIN)));
    return [x >> 4, ((x & 15) << 4) | (y >> 8), y & 255];
  });
  return toBase64(Uint8Array.from([Number(erases), width, ...packed]));
}

/**
 * @param {string} text
 * @returns {Stroke}
 */
function decodeStroke(text) {
  const [erases, width, ...packed] = fromBase64(text);
  if (!packed.length || packed.length % 3) throw new RangeError("A stroke is not whole.");
  /** @type {Pair[]} */
  const points = [];
  for (let at = 0; at + 3 <= packed.length; at += 3) {
    const [high, middle, low] = packed.slice(at, at + 3);
    points.push([((high << 4) | (middle >> 4)) - ORIGIN, (((middle & 15) << 8) | low) - ORIGIN]);
  }
  return { erases: erases === 1, width, points };
}
