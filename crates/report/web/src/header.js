// The bar at the top: the pickers of kernel and dispatch, and the theme.

import { byId, dropdown, fill, html } from "./dom.js";
import { compact, groupBy } from "./numbers.js";
import { applyTheme } from "./palette.js";
import { parseIndex } from "./store.js";

/** @import { Store } from "./store.js" */

/** @type {(entries: DispatchEntry[], among: number[]) => number} */
const heaviest = (entries, among) =>
  among.reduce(
    (best, index) => (entries[index].waveCycles > entries[best].waveCycles ? index : best),
    among[0],
  );

/**
 * The dispatch that the state names, or else the one with the most cycles.
 * @type {(page: Page, store: Store) => number | undefined}
 */
export function shownDispatch({ dispatches }, store) {
  return parseIndex(store.state.dispatch, dispatches.length) ?? heaviest(dispatches, [...dispatches.keys()]);
}

/** @type {(page: Page, store: Store) => void} */
export function mountPickers(page, store) {
  const entries = page.dispatches;
  const kernels = [...groupBy(entries.keys(), (index) => entries[index].kernel)];
  /** @param {number} index */
  const open = (index) => store.set({ dispatch: String(index), pick: "", at: "", view: "", measure: "" });
  /** @type {[string, string][]} */
  const names = kernels.map(([kernel], index) => [String(index), kernel]);
  const kernelPicker = dropdown("Kernel", names, "", (index) =>
    open(heaviest(entries, kernels[Number(index)][1])),
  );
  const dispatchPicker = dropdown("Dispatch", [], "", (index) => open(Number(index)));
  kernelPicker.id = "kernel";
  fill(byId("pickers"), entries.length > 0 ? [kernelPicker, dispatchPicker] : ["Host events"]);

  store.watch(["dispatch"], () => {
    const shown = shownDispatch(page, store);
    document.title = `${shown === undefined ? "Host events" : entries[shown].kernel} · wavetap`;
    if (shown === undefined) return;
    const kernel = kernels.findIndex(([, indices]) => indices.includes(shown));
    kernelPicker.value = String(kernel);
    kernelPicker.title = entries[shown].kernel;
    const options = kernels[kernel][1].map((index) =>
      html(
        "option",
        { value: index },
        `${entries[index].label} · ${compact(entries[index].waveCycles)} wave cycles`,
      ),
    );
    fill(dispatchPicker, options).value = String(shown);
  });
}

/** @param {Store} store */
export function mountTheme(store) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (store.state.theme ? store.state.theme === "dark" : system.matches);
  const toggle = byId("theme");
  toggle.addEventListener("click", () => store.set({ theme: isDark() ? "light" : "dark" }));
  system.addEventListener("change", () => store.notify(["theme"]));
  store.watch(["theme"], () => {
    applyTheme(isDark());
    toggle.textContent = isDark() ? "Light theme" : "Dark theme";
  });
}
