// Image files. The server decodes them, since it knows more formats than a browser does.

import { enquirer } from "../api.js";
import { fromBase64, toBase64 } from "../base64.js";
import { html, softwareContext } from "../dom.js";
import { state } from "../store.js";

const SAMPLE_SIDE = 16;
const MOST_BYTES_IN_A_LINK = 12_000;

/**
 * @param {Blob} file
 * @returns {Promise<Picture>}
 */
export async function loadPicture(file) {
  /** @type {{steps: PreparationStep[]}} */
  const { steps } = await enquirer(file)("explain/preparation", { model: state.defaultModel });
  const bitmap = await toBitmap(steps[0].image);
  const isSmall = file.size <= MOST_BYTES_IN_A_LINK;
  const encoded = isSmall ? toBase64(new Uint8Array(await file.arrayBuffer())) : null;
  return { file, encoded, bitmap, paper: medianGrey(bitmap) };
}

/** @param {string} base64 */
export function toBitmap(base64) {
  return createImageBitmap(new Blob([fromBase64(base64)]));
}

/** @param {ImageBitmap} bitmap */
function medianGrey(bitmap) {
  const context = softwareContext(html("canvas", { width: SAMPLE_SIDE, height: SAMPLE_SIDE }));
  context.drawImage(bitmap, 0, 0, SAMPLE_SIDE, SAMPLE_SIDE);
  const { data } = context.getImageData(0, 0, SAMPLE_SIDE, SAMPLE_SIDE);
  const greys = data.filter((_, at) => at % 4 === 0).sort();
  return greys[greys.length / 2];
}
