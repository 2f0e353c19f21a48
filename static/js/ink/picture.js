// Image files. The server decodes them, since it knows more formats than a browser does.

import { address, call } from "../api.js";
import { fromBase64, toBase64 } from "../base64.js";
import { html, softwareContext } from "../dom.js";

const SAMPLE_SIDE = 16;
const MOST_BYTES_IN_A_LINK = 12_000;

/**
 * @param {Blob} file
 * @returns {Promise<Picture>}
 */
export async function loadPicture(file) {
  const preview = await loadPage(file, 1);
  const bitmap = await toBitmap(preview.image);
  // Only the reader takes a PDF; the other models get a picture of its first page.
  const isPdf = (await file.slice(0, 1024).text()).trimStart().startsWith("%PDF");
  const image = isPdf ? new Blob([fromBase64(preview.image)]) : file;
  const isSmall = file.size <= MOST_BYTES_IN_A_LINK;
  const encoded = isSmall ? toBase64(new Uint8Array(await file.arrayBuffer())) : null;
  return { file, image, encoded, preview, bitmap, paper: medianGrey(bitmap) };
}

/**
 * @param {Blob} file
 * @param {number} page
 * @returns {Promise<PagePreview>}
 */
export function loadPage(file, page) {
  return call(address("explain/page", { page }), file);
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
