import { html } from "./dom.js";

/**
 * Tells whether it worked.
 * @param {string} text
 */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return copyBySelecting(text); // over plain HTTP there is no other way
  }
}

/** @param {string} text */
function copyBySelecting(text) {
  const focused = document.activeElement;
  const area = html("textarea", { class: "unseen", readonly: "" }, text);
  (focused?.closest("div") ?? document.body).append(area); // near by, so that nothing scrolls
  area.select();
  const isCopied = document.execCommand("copy");
  area.remove();
  if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
  return isCopied;
}
