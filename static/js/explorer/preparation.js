// Each step from the picture to the network's input.

import { figure, html, note, softwareContext } from "../dom.js";
import { toBitmap } from "../ink/picture.js";
import { detailFeed } from "./detail.js";

/** @type {Record<string, string>} */
const PURPOSES = {
  picture: "As it arrived, in grey.",
  "paper removed": "Only what stands out from the paper stays.",
  "ink found": "A network marks the writing, and leaves out lines, shadows and the desk.",
  "close-up": "It looks again at the place where it saw writing.",
  cropped: "Stray marks and wide gaps go, and the rest is cut out.",
  centred: "Thin strokes are widened; all is scaled and centred.",
};
const EXPLANATION =
  "A network knows only small squares of light ink on black. Every drawing, scan and photo is " +
  "made into one first, which is why size, place and colour do not matter.";
const NO_WRITING = "No writing was found, so the steps end here and the answer is blank.";

/**
 * @param {Reading} reading
 * @returns {View}
 */
export function preparationView({ model }) {
  const list = html("ol", { class: "steps" });
  const ending = note(NO_WRITING);
  ending.hidden = true;
  const put = detailFeed(
    [list, ending],
    async (ask, query) => {
      /** @type {{steps: PreparationStep[]}} */
      const { steps } = await ask("explain/preparation", query);
      const isBlank = steps[steps.length - 1].name !== "centred";
      return { items: await Promise.all(steps.map(stepItem)), isBlank };
    },
    ({ items, isBlank }) => {
      list.replaceChildren(...items);
      ending.hidden = !isBlank;
    },
  );
  const heading = html("h3", {}, "From picture to input");
  return {
    element: html("div", {}, heading, note(EXPLANATION), list, ending),
    show: ({ ink }) => put({ ink, query: { model: model.name } }),
  };
}

/** @param {PreparationStep} step */
async function stepItem({ name, shape: [rows, columns], image }) {
  const bitmap = await toBitmap(image);
  const { width, height } = bitmap;
  const canvas = html("canvas", { width, height, role: "img", "aria-label": `Step: ${name}` });
  canvas.classList.toggle("coarse", Math.max(width, height) <= 64);
  softwareContext(canvas).drawImage(bitmap, 0, 0);
  bitmap.close();
  const title = html("b", {}, name, html("small", {}, `${columns}×${rows}`));
  return html("li", {}, figure(canvas, title, PURPOSES[name] ?? ""));
}
