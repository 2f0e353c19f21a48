// Pictures that are chosen, dropped or pasted.

import { report } from "../connection.js";
import { byId } from "../dom.js";
import { state, UNDISTORTED } from "../store.js";
import { changeSketch } from "./history.js";
import { loadPicture } from "./picture.js";

const WIDEST_ON_A_SQUARE = 2;

let latest = 0;

export function startUploads() {
  offerFiles("upload", "file");
  offerFiles("camera", "photo"); // unlike getUserMedia, `capture` works over plain HTTP
  addEventListener("paste", (event) => openFile(event.clipboardData?.files[0]));
  addEventListener("dragover", (event) => {
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    event.preventDefault();
    document.body.classList.remove("dropping");
    openFile(event.dataTransfer?.files[0]);
  });
}

/**
 * @param {string} buttonId
 * @param {string} inputId
 */
function offerFiles(buttonId, inputId) {
  const input = /** @type {HTMLInputElement} */ (byId(inputId));
  byId(buttonId).addEventListener("click", () => input.click());
  input.addEventListener("change", () => {
    openFile(input.files?.[0]);
    input.value = ""; // or the same file could not be chosen twice
  });
}

/** @param {Blob | undefined} file */
export async function openFile(file) {
  if (!file) return;
  const [ticket, before] = [++latest, state.sketch];
  document.body.classList.add("uploading");
  try {
    const picture = await loadPicture(file);
    const isStillWanted = ticket === latest && state.sketch === before;
    const wide = picture.bitmap.width > WIDEST_ON_A_SQUARE * picture.bitmap.height;
    if (isStillWanted) changeSketch({ strokes: [], picture }, { distortion: UNDISTORTED, wide });
  } catch (error) {
    report(error);
  }
  if (ticket === latest) document.body.classList.remove("uploading");
}
