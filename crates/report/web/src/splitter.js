// The handles between panes.

import { drag, onKeys } from "./dom.js";
import { clamp } from "./numbers.js";

const LEAST_PANE = 120;
const KEY_STEP = 24;

/**
 * Lets a handle set the size of the pane before it.
 * @param {HTMLElement} handle
 */
export function makeSplitter(handle) {
  const { parentElement: parent, previousElementSibling: pane } = handle;
  if (!parent || !(pane instanceof HTMLElement)) return;
  const sideways = handle.getAttribute("aria-orientation") === "vertical";
  /** @param {HTMLElement} element */
  const size = (element) => (sideways ? element.offsetWidth : element.offsetHeight);
  /** @param {number} pixels */
  const resize = (pixels) => {
    const share = (100 * clamp(pixels, LEAST_PANE, size(parent) - LEAST_PANE)) / size(parent);
    pane.style.flex = `0 0 ${share}%`;
    handle.setAttribute("aria-valuenow", share.toFixed(0));
  };

  handle.addEventListener("pointerdown", (press) => {
    const before = size(pane);
    drag(handle, press, (move) => resize(before + (sideways ? move.x - press.x : move.y - press.y)));
  });
  const [shrink, grow] = [() => resize(size(pane) - KEY_STEP), () => resize(size(pane) + KEY_STEP)];
  onKeys(handle, { ArrowLeft: shrink, ArrowUp: shrink, ArrowRight: grow, ArrowDown: grow });
}
