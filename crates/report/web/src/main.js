// Loads the data and puts the panes together.

import { aboutPanel } from "./about.js";
import { blobBytes, blobJson } from "./blobs.js";
import { Context, Scope } from "./context.js";
import { byId, fill, html } from "./dom.js";
import { Executions } from "./executions.js";
import { flamePanel } from "./flame.js";
import { mountPickers, mountTheme, shownDispatch } from "./header.js";
import { hostPanel, hostScene } from "./host.js";
import { listing } from "./listing.js";
import { loopsPanel } from "./loops.js";
import { Profile } from "./profile.js";
import { dispatchScenes, lazy } from "./scenes.js";
import { sourcePanel } from "./source.js";
import { makeSplitter } from "./splitter.js";
import { Store } from "./store.js";
import { summary, warningBox } from "./summary.js";
import { tabStrip } from "./tabs.js";
import { timeline } from "./timeline.js";

/** @typedef {{id: string, title: string, panel: () => HTMLElement}} PanelTab */

/** @type {(page: Page, entry: DispatchEntry) => Promise<Profile>} */
async function loadProfile(page, entry) {
  const [details, bytes] = await Promise.all([blobJson(entry.details), blobBytes(entry.executions)]);
  const dispatch = /** @type {Dispatch} */ (details);
  return new Profile(page, entry, dispatch, new Executions(dispatch.waves, bytes));
}

/** @type {(context: Context) => PanelTab[]} */
function dispatchPanels(context) {
  const source = { id: "source", title: "Source", panel: () => sourcePanel(context) };
  const loops = { id: "loops", title: "Loops", panel: () => loopsPanel(context) };
  const flame = { id: "flame", title: "Flame graph", panel: () => flamePanel(context) };
  if (context.dispatch.frames.length > 0) return [source, loops, flame];
  return context.dispatch.loops.length > 0 ? [loops, flame, source] : [flame, loops, source];
}

/** @type {(scope: Scope, tabs: PanelTab[]) => HTMLElement[]} */
function panels(scope, tabs) {
  const body = html("div", { class: "stack", role: "tabpanel" });
  /** @type {Map<PanelTab, HTMLElement>} Panels are hidden, not removed, to keep their scroll positions. */
  const made = new Map();
  const strip = tabStrip(scope, "panel", tabs, (shown) => {
    if (!made.has(shown)) made.set(shown, body.appendChild(shown.panel()));
    for (const [tab, panel] of made) panel.hidden = tab !== shown;
  });
  return [html("div", "toolbar", strip), body];
}

/** @type {(page: Page, scope: Scope, context: Context | undefined) => void} */
function mountPanes(page, scope, context) {
  const { host } = page;
  const scenes = context ? dispatchScenes(context) : [];
  const tabs = context ? dispatchPanels(context) : [];
  if (host) {
    scenes.push({ id: "host", title: "Host", scene: lazy(() => hostScene(scope, host)) });
    tabs.push({ id: "host", title: "Host events", panel: () => hostPanel(scope, host) });
  }
  tabs.push({ id: "about", title: "About", panel: () => aboutPanel(page) });
  document.body.classList.toggle("no-dispatch", !context);
  document.body.classList.toggle("no-code", context?.dispatch.rows.length === 0);
  fill(byId("summary"), [warningBox(page.warnings), ...(context ? summary(context) : [])]);
  fill(byId("timeline"), scenes.length > 0 ? timeline(scope, scenes) : []);
  fill(byId("listing"), context ? listing(context) : []);
  fill(byId("panels"), panels(scope, tabs));
}

/** @param {Store} store */
function mountShortcuts(store) {
  document.addEventListener("keydown", (event) => {
    if (event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement) return;
    if (event.key === "Escape") store.set({ pick: "", at: "", measure: "" });
    if (event.key === "?") store.set({ panel: "about" });
    if (event.key !== "/") return;
    event.preventDefault();
    document.getElementById("search")?.focus();
  });
  byId("help").addEventListener("click", () => store.set({ panel: "about" }));
  for (const handle of document.querySelectorAll("hr")) makeSplitter(handle);
}

/** @param {unknown} error */
function showFailure(error) {
  fill(byId("summary"), [html("p", "verdict partial", `The page cannot be shown: ${String(error)}`)]);
  reportError(error);
}

async function start() {
  const store = new Store();
  mountTheme(store);
  const page = /** @type {Page} */ (await blobJson("index"));
  mountPickers(page, store);
  mountShortcuts(store);

  /** @param {Scope} scope */
  const show = async (scope) => {
    document.body.ariaBusy = "true";
    const index = shownDispatch(page, store);
    const profile = index === undefined ? undefined : await loadProfile(page, page.dispatches[index]);
    if (scope.signal.aborted) return;
    mountPanes(page, scope, profile && new Context(scope, profile));
    document.body.ariaBusy = "false";
  };
  let lifetime = new AbortController();
  store.watch(["dispatch"], () => {
    lifetime.abort();
    lifetime = new AbortController();
    show(new Scope(store, lifetime.signal)).catch(showFailure);
  });
}

start().catch(showFailure);
