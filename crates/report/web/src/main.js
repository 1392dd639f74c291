// Loads the data and puts the panes together.

import { aboutPanel } from "./about.js";
import { blobBytes, blobJson } from "./blobs.js";
import { Context, Scope } from "./context.js";
import { detailsPanel } from "./details.js";
import { mountDiff, pairCatalogue } from "./diff.js";
import { byId, fill, html, onShortcuts } from "./dom.js";
import { Executions } from "./executions.js";
import { flamePanel } from "./flame.js";
import { hostPanel, hostScene } from "./host.js";
import { mountInspector } from "./inspector.js";
import { listing } from "./listing.js";
import { loopsPanel } from "./loops.js";
import { lazy } from "./numbers.js";
import { dispatchCatalogue, mountPicker, shownEntry } from "./picker.js";
import { Profile } from "./profile.js";
import { dispatchScenes } from "./scenes.js";
import { sourcePanel } from "./source.js";
import { makeSplitter } from "./splitter.js";
import { Store } from "./store.js";
import { summary, warningBox } from "./summary.js";
import { tabStrip } from "./tabs.js";
import { mountTheme } from "./theme.js";
import { timeline } from "./timeline.js";
import { wavesPanel } from "./waves.js";

/** @typedef {{id: string, title: string, panel: () => HTMLElement, suggested?: () => boolean}} PanelTab */

/** @type {(page: Page, entry: DispatchEntry) => Promise<Profile>} */
async function loadProfile(page, entry) {
  const [details, bytes] = await Promise.all([blobJson(entry.details), blobBytes(entry.executions)]);
  const dispatch = /** @type {Dispatch} */ (details);
  return new Profile(page, entry, dispatch, new Executions(dispatch.waves, bytes));
}

/** @type {(context: Context) => PanelTab[]} */
function dispatchPanels(context) {
  const { frames, mainLoop, rows } = context.dispatch;
  const isLoop = () => context.picked.loop !== undefined;
  const isWave = () => context.picked.wave !== undefined && !isLoop();
  const source = { id: "source", title: "Source", panel: () => sourcePanel(context) };
  const loops = { id: "loops", title: "Loops", panel: () => loopsPanel(context), suggested: isLoop };
  const waves = { id: "waves", title: "Waves", panel: () => wavesPanel(context) };
  const flame = { id: "flame", title: "Flame graph", panel: () => flamePanel(context) };
  const details = { id: "details", title: "Details", panel: () => detailsPanel(context), suggested: isWave };
  if (frames.length > 0) return [source, loops, waves, flame, details];
  if (mainLoop !== null) return [loops, waves, flame, details, source];
  return [...(rows.length > 0 ? [flame, waves] : [waves, flame]), details, loops, source];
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
  if (context) mountInspector(context, byId("inspector"));
}

/** @param {Store} store */
function mountShortcuts(store) {
  onShortcuts({
    Escape: () => store.set({ pick: "", at: "", measure: "" }),
    "?": () => store.set({ panel: "about" }),
    "/": () => document.getElementById("search")?.focus(),
  });
  byId("help").addEventListener("click", () => store.set({ panel: "about" }));
  for (const handle of document.querySelectorAll("hr")) makeSplitter(handle);
}

/** @param {unknown} error */
function showFailure(error) {
  fill(byId("summary"), [html("p", "verdict partial", `The page cannot be shown: ${String(error)}`)]);
  document.body.ariaBusy = "false";
  reportError(error);
}

async function start() {
  const store = new Store();
  mountTheme(store);
  const page = /** @type {Page} */ (await blobJson("index"));
  const { diff } = page;
  const catalogue = diff ? pairCatalogue(diff.pairs) : dispatchCatalogue(page.dispatches);
  mountPicker(catalogue, store, diff ? "Comparison" : "Host events");
  mountShortcuts(store);

  /** @param {Scope} scope */
  const show = async (scope) => {
    document.body.ariaBusy = "true";
    const index = shownEntry(catalogue, store) ?? -1;
    const [entry, pairEntry] = [page.dispatches[index], diff?.pairs[index]];
    const profile = entry && (await loadProfile(page, entry));
    const pair = pairEntry && /** @type {Pair} */ (await blobJson(pairEntry.details));
    if (scope.signal.aborted) return;
    if (diff) mountDiff(scope, diff, pairEntry, pair);
    else mountPanes(page, scope, profile && new Context(scope, profile));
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
