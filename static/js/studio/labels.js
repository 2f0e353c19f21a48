// What a sample can be labelled.

import { fillGroup } from "../choices.js";
import { button, html } from "../dom.js";

export const LABELS = [..."0123456789", "none"];

/** @param {string} label */
export function labelInWords(label) {
  return label === "none" ? "not a digit" : `${label === "8" ? "an" : "a"} ${label}`;
}

/**
 * @param {string} name
 * @param {(label: string) => void} choose
 */
export function labelButtons(name, choose) {
  const group = html("div", { class: "labels", role: "toolbar", "aria-label": name });
  /** @param {string} label */
  const text = (label) => (label === "none" ? "Not a digit" : label);
  fillGroup(
    group,
    LABELS.map((label) => button({}, () => choose(label), text(label))),
  );
  return group;
}
