// All of a layer's feature maps, and the receptive field of the cell that is pointed at.

import { inkScale } from "../charts/colours.js";
import { Heatmap } from "../charts/heatmap.js";
import { legend } from "../charts/legend.js";
import { fillGroup, markChosen } from "../choices.js";
import { button, figure, html, note, setText } from "../dom.js";
import { decimal } from "../format.js";
import { state, update } from "../store.js";
import { mapOf } from "../tensor.js";
import { fieldOnInk, windowOf } from "./fields.js";
import { layerScales } from "./scales.js";
import { windowDetail } from "./window.js";

/**
 * @param {Layer[]} layers
 * @param {number} place
 * @returns {LayerView}
 */
export function mapsView(layers, place) {
  const layer = layers[place];
  const [rows, columns, count] = layer.shape;
  const tiles = Array.from({ length: count }, (_, map) => {
    const tile = new Heatmap();
    tile.onPoint((cell) => update({ pointed: cell === null ? null : { map, cell } }));
    return tile;
  });
  const buttons = tiles.map(({ element }, unit) => {
    const open = () => update({ unit, cell: state.pointed?.cell ?? null, source: null });
    return button({ "aria-label": `Map ${unit + 1}` }, open, element);
  });
  const grid = html("div", { class: "maps", role: "toolbar", "aria-label": "Feature maps" });
  grid.style.setProperty("--tile", `${Math.min(96, Math.max(28, 300 / Math.sqrt(count)))}px`);
  fillGroup(grid, buttons);

  const key = legend("One scale for all maps of all layers");
  const trail = fieldTrail(layers, place);
  const detail = windowDetail(layer, place);
  const hint = note(
    "Point at a cell to see what it depends on. " +
      (layer.window ? "Open a map to follow its arithmetic." : ""),
  );
  const sides = [html("div", {}, grid, key.element), html("div", {}, trail.element, hint)];
  /** @param {number} cell */
  const boxOf = (cell) => ({
    top: Math.min(rows - 1, Math.floor(cell / columns)),
    left: cell % columns,
    rows: 1,
    columns: 1,
  });
  /** @type {Pass | undefined} */
  let painted;
  let paintedDark = state.dark;
  return {
    element: html("div", {}, html("div", { class: "split" }, ...sides), detail.element),
    show(pass, opened) {
      const scales = layerScales(pass);
      if (pass !== painted || state.dark !== paintedDark) {
        [painted, paintedDark] = [pass, state.dark];
        for (const [map, tile] of tiles.entries()) {
          tile.show(mapOf(pass.outputs[place], map), scales[place]);
        }
        key.show(scales[place]);
      }
      const pointed = state.pointed && state.pointed.map < count ? state.pointed : null;
      const open = opened?.unit ?? 0;
      const chosen = state.cell ?? strongestCell(mapOf(pass.outputs[place], open));
      const { map, cell } = pointed ?? { map: open, cell: chosen };
      markChosen(buttons, opened?.unit ?? null);
      const source = detail.show(pass, opened, boxOf(map === open ? cell : chosen));
      trail.show(pass, scales, {
        map,
        source: source ?? (layer.kind === "conv" ? 0 : map),
        box: boxOf(cell),
      });
    },
  };
}

/** @param {Plane} map */
function strongestCell({ rows, columns, at }) {
  let [best, most] = [Math.floor(rows / 2) * columns + Math.floor(columns / 2), -Infinity];
  for (let cell = 0; cell < rows * columns; cell++) {
    const value = at(Math.floor(cell / columns), cell % columns);
    if (value > most && value !== 0) [best, most] = [cell, value];
  }
  return best;
}

/**
 * The ink, the layer before and one map, each with a frame around what concerns one cell.
 * @param {Layer[]} layers
 * @param {number} place
 */
function fieldTrail(layers, place) {
  const [layer, previous] = [layers[place], layers[place - 1]];
  const ink = new Heatmap("The cell's receptive field on the ink", "field-on-ink");
  const before = new Heatmap("The cell's window in the layer before", "field-before");
  const own = new Heatmap("Cell of the map", "own-map");
  own.onChoose((cell) => update({ cell, pointed: null }));
  own.onPoint((cell) => update({ pointed: cell === null ? null : { map: state.unit ?? 0, cell } }));
  const captions = [html("span"), html("span"), html("span")];
  const hasBefore = previous?.shape.length === 3;
  const figures = [
    figure(ink.element, html("b", {}, "ink"), captions[0]),
    ...(hasBefore ? [figure(before.element, html("b", {}, previous.name), captions[1])] : []),
    figure(own.element, html("b", {}, layer.name), captions[2]),
  ];
  return {
    element: html("div", { class: "trail" }, ...figures),
    /** @type {(pass: Pass, scales: Scale[], at: {map: number, source: number, box: Box}) => void} */
    show({ input, outputs }, scales, { map, source, box }) {
      const field = fieldOnInk(layers.slice(0, place + 1), box);
      ink.show(mapOf(input), inkScale());
      ink.frame(field);
      setText(captions[0], field ? `${field.rows}×${field.columns} pixels` : "");
      if (hasBefore) {
        const shown = Math.min(source, previous.shape[2] - 1);
        before.show(mapOf(outputs[place - 1], shown), scales[place - 1]);
        before.frame(windowOf(layer, box));
        setText(captions[1], `map ${shown + 1}`);
      }
      const plane = mapOf(outputs[place], map);
      const value = decimal(plane.at(box.top, box.left), 2);
      own.show(plane, scales[place]);
      own.select(
        box.top * plane.columns + box.left,
        `Row ${box.top + 1}, column ${box.left + 1}: ${value}`,
      );
      setText(captions[2], `map ${map + 1}`);
    },
  };
}
