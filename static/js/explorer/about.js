// What the checkpoint says of itself: size, cost, accuracy and training.

import { dataTable } from "../charts/arithmetic.js";
import { lineChart } from "../charts/lines.js";
import { figure, html, note } from "../dom.js";
import { dimensions, percent, rounded, whole } from "../format.js";

/**
 * @param {Reading} reading
 * @returns {View}
 */
export function aboutView({ model, anatomy: { members } }) {
  const cost = members
    .flatMap(({ layers }) => layers)
    .reduce((sum, l) => sum + l.multiplications, 0);
  const { count = 0, wrong = 0 } = model.validation ?? {};
  const facts = [
    [rounded(model.parameters), "parameters"],
    [rounded(cost), "multiplications a picture"],
    count
      ? [percent(1 - wrong / count, 2), `right, of ${whole(count)} held-back digits`]
      : ["–", "accuracy was not measured"],
    [percent(model.ok_confidence), "sure, or it asks for a check"],
  ];
  const summary = model.refuses
    ? "It was also taught what is not a digit, so it can refuse."
    : "It was never shown anything but digits, so it cannot refuse: it names a digit for any ink.";
  const element = html(
    "div",
    {},
    html("h3", {}, model.name, html("small", {}, `version ${model.version}, on ${model.device}`)),
    note(`All of this comes from the model's checkpoint. ${summary}`),
    html(
      "ul",
      { class: "facts" },
      ...facts.map(([value, meaning]) => html("li", {}, html("b", {}, value), meaning)),
    ),
  );
  members.forEach(({ family, layers, history }, place) => {
    if (members.length > 1) element.append(html("h4", {}, `Network ${place + 1}: ${family}`));
    element.append(curves(history), layerTable(layers));
  });
  return { element, show() {} };
}

/** @param {Milestone[]} history */
function curves(history) {
  if (!history.length) return note("The checkpoint holds no training history.");
  /** @type {(title: string, measure: (at: Milestone) => Pair, format: (y: number) => string) => HTMLElement} */
  const curve = (title, measure, format) => {
    const [training, validation] = [0, 1].map((side) =>
      history.map((at) => /** @type {Pair} */ ([at.epoch, measure(at)[side]])),
    );
    const chart = lineChart({
      label: `${title} by epoch, ending at ${format(validation[validation.length - 1][1])}`,
      series: [
        { points: training, style: "second" },
        { points: validation, style: "first" },
      ],
      across: "epoch",
      format,
    });
    const keys = [
      html("span", { class: "swatch second" }, "training"),
      html("span", { class: "swatch first" }, "held back"),
    ];
    return figure(chart, html("b", {}, title), ...keys);
  };
  /** @param {number} value */
  const short = (value) => `${Number(value.toPrecision(3))}`;
  return html(
    "div",
    { class: "split curves" },
    curve("Loss", (at) => [at.loss, at.validation_loss], short),
    curve(
      "Error",
      (at) => [1 - at.accuracy, 1 - at.validation_accuracy],
      (y) => `${short(100 * y)}%`,
    ),
  );
}

/** @param {Layer[]} layers */
function layerTable(layers) {
  const rows = layers.map(({ name, shape, parameters, multiplications }) => [
    name,
    dimensions(shape),
    whole(parameters),
    whole(multiplications),
  ]);
  return dataTable("Layers", ["Layer", "Output", "Parameters", "Multiplications"], rows);
}
