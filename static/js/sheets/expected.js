// Saying what a cell should hold, with no need for a regular expression.

import { field, html, setOptions } from "../dom.js";

const SIGN = "-?";
const CUSTOM = "custom";
const DAY = "(0?[1-9]|[12][0-9]|3[01])";

/** @type {Record<string, {title: string, pattern: string, hasRange: boolean}>} */
const KINDS = {
  any: { title: "Any number", pattern: "", hasRange: true },
  whole: { title: "Whole number", pattern: "[0-9]+", hasRange: true },
  halves: { title: "Whole or half", pattern: "([0-9]+([.,][05]|½)?|½|[.,]5)", hasRange: true },
  decimal: { title: "Decimal", pattern: "([0-9]+([.,][0-9]+)?|[.,][0-9]+)", hasRange: true },
  date: {
    title: "Date",
    pattern: `${DAY}[./-]${DAY}([./-]([0-9]{2}){1,2})?|[0-9]{4}[./-]${DAY}[./-]${DAY}`,
    hasRange: false,
  },
  time: { title: "Time", pattern: "([01]?[0-9]|2[0-4])([:.][0-5][0-9]){1,2}", hasRange: false },
};

/** @param {Expected} expected */
export function expectedInWords({ pattern, min, max }) {
  const kind = kindOf(pattern);
  const ends = [min === undefined ? "" : `from ${min}`, max === undefined ? "" : `up to ${max}`];
  const title = kind === CUSTOM ? `Like ${pattern}` : KINDS[kind].title;
  return [
    title,
    ends
      .join(" ")
      .replace(/(\d) up/, "$1")
      .trim(),
  ]
    .filter(Boolean)
    .join(", ");
}

/**
 * Tells whether typed text is as expected. A pattern of the user's own is not tried, since one
 * could hold up the browser.
 * @param {string} text
 * @param {Expected} expected
 */
export function fits(text, { pattern, min = -Infinity, max = Infinity }) {
  if (!text) return true;
  if (pattern && kindOf(pattern) !== CUSTOM && !new RegExp(`^(${pattern})$`).test(text)) {
    return false;
  }
  const value = Number(text.replace(",", ".").replace("½", ".5"));
  return (min === -Infinity && max === Infinity) || (min <= value && value <= max);
}

/** @param {Expected} expected */
export function isOwnPattern({ pattern }) {
  return kindOf(pattern) === CUSTOM;
}

/** @param {Expected} expected */
export function isDigitsOnly({ pattern }) {
  return pattern === KINDS.whole.pattern;
}

/** @param {(expected: Expected) => void} onChange */
export function expectedControls(onChange) {
  const kind = html("select");
  const [min, max] = [0, 1].map(() => html("input", { type: "number", step: "any" }));
  const pattern = html("input", { autocapitalize: "off", spellcheck: false });
  const [range, own] = [[field("From", min), field("To", max)], field("Pattern", pattern)];
  const element = html("div", { class: "controls" }, field("Expect", kind), ...range, own);
  setOptions(kind, [
    ...Object.entries(KINDS).map(
      ([name, { title }]) => /** @type {[string, string]} */ ([name, title]),
    ),
    [CUSTOM, "A regular expression"],
  ]);

  const hasRange = () => KINDS[kind.value]?.hasRange ?? true;
  function layOut() {
    for (const end of range) end.hidden = !hasRange();
    own.hidden = kind.value !== CUSTOM;
    max.setCustomValidity(min.valueAsNumber > max.valueAsNumber ? "This is less than From." : "");
  }

  element.addEventListener("change", () => {
    layOut();
    if (hasRange() && !max.validity.valid) return void max.reportValidity();
    const [low, high] = [min, max].map((end) => (hasRange() && end.value ? +end.value : undefined));
    const isSigned = hasRange() && (low === undefined ? kind.value === "decimal" : low < 0);
    const known = KINDS[kind.value]?.pattern;
    const text = known ? (isSigned ? SIGN : "") + known : (known ?? pattern.value);
    onChange({ pattern: text || undefined, min: low, max: high });
  });
  return {
    element,
    /** @param {Expected} expected */
    show(expected) {
      kind.value = kindOf(expected.pattern);
      [min.value, max.value] = [`${expected.min ?? ""}`, `${expected.max ?? ""}`];
      pattern.value = kind.value === CUSTOM ? (expected.pattern ?? "") : "";
      layOut();
    },
  };
}

/** @param {string} pattern */
function kindOf(pattern = "") {
  const found = Object.entries(KINDS).find(([, kind]) =>
    [kind.pattern, SIGN + kind.pattern].includes(pattern),
  );
  return found?.[0] ?? CUSTOM;
}
