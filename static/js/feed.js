// Keeps something up to date with ink that changes faster than the server can be asked.

import { report } from "./connection.js";

const OVERTAKE_AFTER_MS = 300;
const MOST_IN_FLIGHT = 3;

/**
 * Gives a function to call on each change. Changes made while a question is out share the next
 * one. A slow question may be overtaken, and its reply is then dropped.
 * @template Reply
 * @param {() => Promise<Reply>} ask
 * @param {(reply: Reply) => void} show
 */
export function feed(ask, show) {
  let [asked, shown, inFlight] = [0, 0, 0];
  let [isStale, isWaiting] = [false, false];

  async function advance() {
    if (!isStale || isWaiting || inFlight >= MOST_IN_FLIGHT) return;
    const ticket = ++asked;
    const stopWaiting = () => {
      if (ticket === asked) isWaiting = false;
      advance();
    };
    [isStale, isWaiting] = [false, true];
    inFlight++;
    const timer = setTimeout(stopWaiting, OVERTAKE_AFTER_MS);
    try {
      const reply = await ask();
      if (ticket > shown) {
        shown = ticket;
        show(reply);
      }
    } catch (error) {
      if (ticket > shown) report(error);
    }
    inFlight--;
    clearTimeout(timer);
    stopWaiting();
  }

  return () => {
    isStale = true;
    queueMicrotask(advance);
  };
}
