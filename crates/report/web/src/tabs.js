// A row of tabs whose choice is kept in the state.

import { button, html, onKeys } from "./dom.js";

/** @import { Scope } from "./context.js" */

/**
 * @template {{id: string, title: string, suggested?: () => boolean}} Tab
 * @param {Scope} scope
 * @param {"lanes" | "panel"} key
 * @param {Tab[]} tabs until the reader chooses, one that the pick suggests is shown, or else the first
 * @param {(tab: Tab) => void} show
 */
export function tabStrip(scope, key, tabs, show) {
  let current = -1;
  const wanted = () =>
    tabs.find((tab) => tab.id === scope.state[key]) ?? tabs.find((tab) => tab.suggested?.()) ?? tabs[0];
  /** @param {number} index */
  const choose = (index) => scope.store.set({ [key]: tabs[index].id });
  const buttons = tabs.map((tab, index) => button({ role: "tab" }, tab.title, () => choose(index)));
  const strip = html("div", { class: "tabs", role: "tablist", "aria-label": key }, buttons);

  /** @param {number} step */
  const move = (step) => {
    choose((current + step + tabs.length) % tabs.length);
    buttons[current].focus();
  };
  onKeys(strip, { ArrowLeft: () => move(-1), ArrowRight: () => move(1) });
  scope.watch([key, "pick"], () => {
    if (wanted() === tabs[current]) return;
    current = tabs.indexOf(wanted());
    for (const [index, element] of buttons.entries()) {
      element.setAttribute("aria-selected", String(index === current));
      element.tabIndex = index === current ? 0 : -1;
    }
    show(tabs[current]);
  });
  return strip;
}
