// Decides when the ink is more than one digit, and asks the reader about it.

import { Refusal } from "../api.js";
import { report } from "../connection.js";
import { chosenReader } from "../selection.js";
import { hasInk, state } from "../store.js";

/**
 * @param {Submission} ink
 * @param {Prediction} prediction What the default model took it for.
 * @returns {Promise<Numbers | null>}
 */
export async function readNumbers(ink, { status }) {
  const reader = chosenReader();
  const { sketch } = ink.scene;
  if (!reader || !hasInk(sketch)) return null;
  const isExpected = state.wide || sketch.picture !== null;
  // Between its strokes a digit can look like two, so the square pad waits for the pen to rest.
  const isSettled = !state.writing || !!state.reading?.numbers;
  if (!isExpected && (status === "ok" || !isSettled)) return null;

  const { ask, viewBox } = ink.forReader();
  const isOnePage = ink.upload?.preview.is_last ?? true; // the steps of many would fill megabytes
  try {
    /** @type {ReadAnswer} */
    const answer = await ask("read", { model: reader.name, steps: isOnePage ? "true" : null });
    const numbers = answer.lines.flatMap((line) => line.numbers);
    if (!answer.text || (isOnePage && !outweighs(answer, status, isExpected))) return null;
    const doubtful = new Set(numbers.flatMap((number) => doubts(number, reader.ok_confidence)));
    return { answer, doubtful, viewBox, upload: ink.upload };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    report(error); // the answer for one digit still stands
    return null;
  }
}

/**
 * Whether the reader's answer is the one to show. A model of single digits may pick one digit
 * out of a whole page and be sure of it.
 * @param {ReadAnswer} answer
 * @param {Status} status
 * @param {boolean} isExpected
 */
function outweighs({ text, lines }, status, isExpected) {
  if (status === "several_digits") return true;
  const isSureOfSome = lines.some(({ numbers }) => numbers.some((n) => n.status === "ok"));
  const isRefused = status === "blank" || status === "not_a_digit";
  if (text.length === 1) return isExpected && isSureOfSome && isRefused;
  return isSureOfSome || (isExpected && status !== "ok");
}

/**
 * The digits to check. If none stands out in an uncertain number, one may be missing: check all.
 * @param {ReadNumber} number
 * @param {number} enough
 */
function doubts({ status, digits }, enough) {
  if (status === "ok") return [];
  const weak = digits.filter(({ confidence }) => confidence < enough);
  return weak.length ? weak : digits;
}
