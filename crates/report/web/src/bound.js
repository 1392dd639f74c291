// How near a loop or the kernel is to each limit.

import { html } from "./dom.js";
import { percent } from "./numbers.js";

/** @param {Bound} bound */
export function boundMeters({ limits }) {
  const meters = limits.map(({ name, share, decides }) => {
    const level = html("span");
    level.style.width = `${100 * Math.min(1, share)}%`;
    return html("div", decides ? "decides" : "", [
      html("span", {}, name),
      html("span", "number", percent(share, 1)),
      html("span", "meter", level),
    ]);
  });
  return html("div", "meters", meters);
}
