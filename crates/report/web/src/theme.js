// The switch between the light and the dark theme.

import { byId } from "./dom.js";
import { applyTheme } from "./palette.js";

/** @import { Store } from "./store.js" */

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
