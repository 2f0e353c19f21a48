// Rows of buttons of which one is chosen.

/**
 * @param {Iterable<Element>} buttons
 * @param {number | null} chosen
 */
export function markChosen(buttons, chosen, attribute = "aria-pressed") {
  [...buttons].forEach((button, index) => {
    const value = `${index === chosen}`;
    if (button.getAttribute(attribute) !== value) button.setAttribute(attribute, value);
  });
}

/**
 * Fills `group` with buttons that are one stop for Tab; the arrow keys move among them.
 * @param {HTMLElement} group
 * @param {HTMLElement[]} buttons
 */
export function fillGroup(group, buttons) {
  group.replaceChildren(...buttons);
  /** @param {EventTarget | null} stop */
  const stopAt = (stop) => {
    for (const button of buttons) button.tabIndex = button === stop ? 0 : -1;
  };
  stopAt(buttons[0]);
  for (const [index, button] of buttons.entries()) {
    button.addEventListener("focus", () => stopAt(button));
    button.addEventListener("keydown", (event) => {
      const across = buttons.filter((other) => other.offsetTop === buttons[0].offsetTop).length;
      const next = indexAfterKey(event, index, across, buttons.length);
      if (next !== null) buttons[next].focus();
    });
  }
}

/**
 * Where a key leads in a grid that is counted row by row, or null if it leads nowhere.
 * @param {KeyboardEvent} event
 * @param {number} index
 * @param {number} columns
 * @param {number} count
 */
export function indexAfterKey(event, index, columns, count) {
  const next = {
    ArrowLeft: index - 1,
    ArrowRight: index + 1,
    ArrowUp: index - columns,
    ArrowDown: index + columns,
    Home: 0,
    End: count - 1,
  }[event.key];
  if (next === undefined || event.altKey || event.metaKey) return null;
  event.preventDefault();
  return next >= 0 && next < count ? next : index;
}
