// "Map": digits laid out by the network's features, with the ink placed among them.

import { enquirer } from "../api.js";
import { inkScale } from "../charts/colours.js";
import { Heatmap } from "../charts/heatmap.js";
import { report } from "../connection.js";
import { html, note, setText } from "../dom.js";
import { feed } from "../feed.js";
import { askAboutInk } from "../ink/submission.js";
import { state } from "../store.js";
import { mapOf } from "../tensor.js";
import { loadReference, paintMap, referencePicture } from "./reference.js";

const EXPLANATION =
  "The last layer gets a list of numbers that describes the ink. Here, digits with like lists " +
  "lie close together. Colours show the true digit, which plays no part in the layout.";

/** @typedef {{place: Pair | null, nearest: number[]}} Placement */

/**
 * @param {Reading} reading
 * @returns {View}
 */
export function mapView({ model, layers }) {
  const element = html("div", {}, html("h3", {}, "Digits as the network sorts them"));
  if (!layers.length) {
    element.append(note("Each network of an ensemble has its own features. Choose a single one."));
    return { element, show() {} };
  }
  const canvas = html("canvas", { role: "img", "aria-label": "Reference digits, in clusters" });
  const ink = new Heatmap("Your ink, on the map");
  const marker = html("span", { class: "marker", hidden: "" }, ink.element);
  const plane = html("div", { class: "plane" }, canvas, marker);
  const finding = html("h4", {}, "Laying out the digits…");
  const nearest = html("div", { class: "nearest" });
  const aside = html("div", {}, finding, nearest);
  element.append(note(EXPLANATION), html("div", { class: "digit-map" }, plane, aside));

  const query = { model: model.name };
  const askAboutModel = enquirer();
  const laidOut = () => Promise.all([askAboutModel("explain/map", query), loadReference()]);
  const repaint = () =>
    laidOut().then(([{ places }, strips]) => paintMap(canvas, places, strips), report);
  new ResizeObserver(repaint).observe(plane);

  const refresh = feed(
    async () => {
      const [, strips] = await laidOut();
      /** @type {Placement} */
      const placement = await askAboutInk()("explain/map", query);
      return { ...placement, strips };
    },
    ({ place, nearest: indices, strips }) => {
      marker.hidden = !place;
      marker.style.setProperty("--x", `${place?.[0]}`);
      marker.style.setProperty("--y", `${place?.[1]}`);
      setText(finding, place ? "Most like your ink" : "Draw, and your ink joins them");
      nearest.replaceChildren(...indices.map((index) => referencePicture(index, strips)));
    },
  );
  let isDark = state.dark;
  return {
    element,
    show({ seen }) {
      if (seen) ink.show(mapOf(seen), inkScale());
      if (isDark !== state.dark) repaint();
      isDark = state.dark;
      refresh();
    },
  };
}
