// The reader's answer in plain words.

import { counted, percent } from "../format.js";

const LONGEST_IN_A_TITLE = 14;

/** @param {ReadAnswer} answer */
export function numbersInWords({ status, text, confidence, lines }) {
  const numbers = lines.flatMap((line) => line.numbers);
  const words = { tone: status, symbol: "#" };
  if (numbers.length === 1) {
    const named = text.length > LONGEST_IN_A_TITLE ? "a long number" : text;
    const sureness = `The reader is ${percent(confidence)} sure`;
    return status === "ok"
      ? { ...words, title: `That is ${named}`, reason: `${sureness}.` }
      : { ...words, title: `Perhaps ${named}`, reason: `${sureness}, so check it.` };
  }
  const unsure = numbers.filter((number) => number.status !== "ok").length;
  const where = lines.length > 1 ? ` on ${counted(lines.length, "line")}` : "";
  return {
    ...words,
    title: counted(numbers.length, "number") + where,
    reason: unsure ? `Check ${unsure} of them.` : "The reader is sure of each.",
  };
}
