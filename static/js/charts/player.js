import { button, html, setText } from "../dom.js";

/**
 * A slider over `count` positions, and a button that plays through them. Nothing plays unasked.
 * @param {string} noun What a position is called.
 * @param {number} count
 * @param {number} interval Milliseconds for each position.
 * @param {(position: number) => void} move
 */
export function player(noun, count, interval, move) {
  const slider = html("input", { type: "range", min: 0, max: count - 1, "aria-label": noun });
  const readout = html("span", { class: "readout" });
  const toggle = button({ class: "primary" }, () => (timer ? pause() : play()), "Play");
  const element = html("div", { class: "player" }, toggle, slider, readout);
  let timer = 0;

  function play() {
    if (slider.valueAsNumber === count - 1) move(0);
    setText(toggle, "Pause");
    timer = setInterval(() => {
      if (!element.isConnected || slider.valueAsNumber === count - 1) pause();
      else move(slider.valueAsNumber + 1);
    }, interval);
  }

  function pause() {
    clearInterval(timer);
    timer = 0;
    setText(toggle, "Play");
  }

  slider.addEventListener("input", () => {
    pause();
    move(slider.valueAsNumber);
  });
  return {
    element,
    /** @param {number} position */
    show(position) {
      slider.valueAsNumber = position;
      slider.setAttribute("aria-valuetext", `${position + 1} of ${count}`);
      setText(readout, `${noun} ${position + 1} of ${count}`);
    },
  };
}
