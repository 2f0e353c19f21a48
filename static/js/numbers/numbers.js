// The reader's answer in full: the text, the uploaded pages, and the view over time.

import { copy } from "../clipboard.js";
import { button, byId, html, note } from "../dom.js";
import { percent } from "../format.js";
import { notify } from "../notice.js";
import { render, state } from "../store.js";
import { pagesView } from "./pages.js";
import { stepsView } from "./steps.js";

export function startNumbers() {
  const text = html("div", { class: "text", tabindex: 0, role: "group", "aria-label": "The text" });
  const advice = note("Check the marked digits against the ink.");
  const title = html("h3");
  const head = html(
    "div",
    { class: "row" },
    title,
    button({ class: "primary" }, copyText, "Copy text"),
  );
  const [pages, steps] = [html("div"), stepsView()];
  byId("numbers").append(html("div", {}, head, text, advice), pages, steps.element);

  /** @type {ReadAnswer | undefined} */
  let shown;
  render(["reading"], () => {
    const numbers = state.reading?.numbers;
    byId("numbers").hidden = !numbers;
    if (!numbers || numbers.answer === shown) return;
    shown = numbers.answer;
    title.replaceChildren("Text ", html("small", {}, `read by “${shown.model}”`));
    text.replaceChildren(...textLines(numbers));
    text.classList.toggle("long", shown.lines.length > 1);
    advice.hidden = !numbers.doubtful.size;
    pages.replaceChildren(pagesView(numbers));
    steps.show(shown);
  });
}

async function copyText() {
  const isCopied = await copy(state.reading?.numbers?.answer.text ?? "");
  notify(isCopied ? "Text copied." : "The browser would not copy it. Select the text instead.");
}

/** @param {Numbers} numbers */
function textLines({ answer: { lines }, doubtful }) {
  const hasPages = lines.some(({ page }) => page > 1);
  return lines.flatMap(({ page, numbers }, at) => {
    const parts = numbers.flatMap((number) => [" ", ...marked(number, doubtful)]).slice(1);
    const line = html("p", {}, ...parts);
    const opensPage = hasPages && page !== lines[at - 1]?.page;
    return opensPage ? [html("small", {}, `Page ${page}`), line] : [line];
  });
}

/**
 * @param {ReadNumber} number
 * @param {Set<ReadDigit>} doubtful
 */
function marked({ text, digits }, doubtful) {
  let next = 0;
  return [...text].map((character) => {
    const digit = /\d/.test(character) ? digits[next++] : null;
    if (!digit || !doubtful.has(digit)) return character;
    return html("mark", { title: `${percent(digit.confidence)} sure` }, character);
  });
}
