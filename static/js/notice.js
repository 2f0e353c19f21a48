// Messages that float over the page.

import { button, byId, html } from "./dom.js";

let timer = 0;

/**
 * News goes away by itself; a problem stays until it is dismissed or the ink changes.
 * @param {string} text
 * @param {"news" | "problem"} kind
 */
export function notify(text, kind = "news") {
  clearTimeout(timer);
  const close = button({ class: "quiet", "aria-label": "Dismiss" }, dismiss, "×");
  byId("notice").replaceChildren(html("p", { class: `notice ${kind}` }, text, close));
  if (kind === "news") timer = setTimeout(dismiss, 5000);
}

export function dismiss() {
  byId("notice").replaceChildren();
}
