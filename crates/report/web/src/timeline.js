// The timeline pane: a tab for each scene, the controls and the legend.

import { Scope } from "./context.js";
import { button, fill, html } from "./dom.js";
import { attachGestures } from "./gestures.js";
import { ZOOM_STEP, attachKeys, longestMarked, nextMarked, revealMarked } from "./navigation.js";
import { groupBy } from "./numbers.js";
import { swatch } from "./palette.js";
import { Plot } from "./plot.js";
import { tabStrip } from "./tabs.js";

const TEXTURES = "solid: issuing · hatched: stalled · faint: waiting";

/** @param {Scene} scene */
function legend({ paints, legendName, overview, extent: [from, to] }) {
  const shares = new Float64Array(paints.length);
  for (const track of overview()) track.addShares(track.seek(from), from, to, shares);
  const used = paints.filter((_, index) => shares[index] > 0);
  const named = groupBy(used, (paint) => legendName?.(paint) ?? paint.label);
  const keys = Array.from(named, ([name, alike]) =>
    html("span", {}, [...alike.map((paint) => swatch(paint)), name]),
  );
  return html("div", { id: "legend" }, [...keys, legendName && html("em", {}, TEXTURES)]);
}

/** @type {(scope: Scope, plot: Plot) => HTMLElement[]} */
function selectionControls(scope, plot) {
  const controls = [
    button({ class: "control", title: "Previous execution of the selection (p)" }, "‹ Prev", () =>
      nextMarked(plot, -1),
    ),
    button({ class: "control", title: "Next execution of the selection (n)" }, "Next ›", () =>
      nextMarked(plot, 1),
    ),
    button({ class: "control", title: "Zoom to the selection's longest execution (l)" }, "Longest", () =>
      longestMarked(plot),
    ),
  ];
  scope.watch(["pick"], () => {
    const nothing = !plot.scene.subjects?.marked();
    for (const control of controls) control.disabled = nothing;
  });
  return controls;
}

/** @param {Plot} plot */
function zoomControls(plot) {
  return [
    button({ class: "control", title: "Zoom out (-)", "aria-label": "Zoom out" }, "−", () =>
      plot.zoom(ZOOM_STEP),
    ),
    button({ class: "control", title: "Zoom in (+)", "aria-label": "Zoom in" }, "+", () =>
      plot.zoom(1 / ZOOM_STEP),
    ),
    button({ class: "control", title: "Show everything (0)" }, "Fit", () => (plot.view = plot.scene.extent)),
  ];
}

/** @type {(scope: Scope, scene: Scene) => {controls: HTMLElement[], body: (HTMLElement | undefined)[]}} */
function sceneView(scope, scene) {
  if (scene.lanes.length === 0) return { controls: [], body: [html("p", "empty", scene.note)] };
  const plot = new Plot(scope, scene);
  const help = "Make a drag measure. Shift and drag, or a drag on the axis, always does.";
  const ruler = button({ class: "control", title: help, "aria-pressed": false }, "Measure", () => {
    ruler.ariaPressed = String(ruler.ariaPressed !== "true");
  });
  const tip = attachGestures(plot, () => ruler.ariaPressed === "true");
  attachKeys(plot);

  let pick = scope.state.pick;
  const spoken = html("div", { class: "unseen", "aria-live": "polite" });
  scope.watch(["pick", "at"], () => {
    const chosen = scene.subjects?.chosen();
    spoken.textContent = chosen === undefined ? "" : (scene.subjects?.describe(chosen).join(". ") ?? "");
    if (chosen === undefined && pick !== scope.state.pick) revealMarked(plot);
    pick = scope.state.pick;
  });
  return {
    controls: [
      html("span", { class: "muted grow", title: scene.note }, scene.note),
      ...selectionControls(scope, plot),
      ruler,
      ...zoomControls(plot),
    ],
    body: [plot.element, scene.lanes[0].track && legend(scene), tip, spoken],
  };
}

/**
 * @param {Scope} scope
 * @param {{id: string, title: string, scene: () => Scene}[]} tabs
 */
export function timeline(scope, tabs) {
  const [controls, body] = [html("div", "controls grow"), html("div", { class: "stack", role: "tabpanel" })];
  /** @type {{scene: Scene, lifetime: AbortController} | undefined} */
  let shown;
  const strip = tabStrip(scope, "lanes", tabs, (tab) => {
    const [before, scene] = [shown?.scene, tab.scene()];
    shown?.lifetime.abort();
    shown = { scene, lifetime: new AbortController() };
    // Times on one clock mean nothing on another.
    if (before && before.clock !== scene.clock) scope.store.set({ view: "", measure: "", at: "" });
    const view = sceneView(new Scope(scope.store, shown.lifetime.signal), scene);
    fill(controls, view.controls);
    fill(body, view.body);
  });
  scope.signal.addEventListener("abort", () => shown?.lifetime.abort());
  return [html("div", "toolbar", [strip, controls]), body];
}
