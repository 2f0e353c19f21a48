// Receptive fields: which cells, in the layers before, a cell depends on.

/**
 * The cells of its input that a layer reads to fill `box`, padding included; null if unknown.
 * @param {Layer} layer
 * @param {Box} box
 * @returns {Box | null}
 */
export function windowOf({ window }, box) {
  if (!window) return null;
  const { size, stride, margin } = window;
  return {
    top: box.top * stride[0] - margin[0],
    left: box.left * stride[1] - margin[1],
    rows: (box.rows - 1) * stride[0] + size[0],
    columns: (box.columns - 1) * stride[1] + size[1],
  };
}

/**
 * The pixels that reach `box` in the last of `layers`; null if there are none, or it is unknown.
 * @param {Layer[]} layers
 * @param {Box} box
 * @returns {Box | null}
 */
export function fieldOnInk(layers, box) {
  const layer = layers.at(-1);
  if (!layer) return box;
  const read = windowOf(layer, box);
  if (!read) return null;
  const [top, left] = [Math.max(0, read.top), Math.max(0, read.left)];
  const rows = Math.min(layer.input_shape[0], read.top + read.rows) - top;
  const columns = Math.min(layer.input_shape[1], read.left + read.columns) - left;
  return rows > 0 && columns > 0
    ? fieldOnInk(layers.slice(0, -1), { top, left, rows, columns })
    : null;
}

/**
 * The pixels that a recurrent network reads at `step`.
 * @param {Layer[]} layers
 * @param {number} step
 */
export function sliceOnInk(layers, step) {
  const place = layers.findIndex(({ kind }) => kind === "slices");
  if (place < 0) return null;
  const { settings, input_shape } = layers[place];
  const [size, [rows, columns]] = [settings.size ?? 1, input_shape];
  const strip =
    settings.along === "columns"
      ? { top: 0, left: step * size, rows, columns: size }
      : { top: step * size, left: 0, rows: size, columns };
  return fieldOnInk(layers.slice(0, place), strip);
}
