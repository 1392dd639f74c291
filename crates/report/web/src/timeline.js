// The timeline pane: a tab for each scene, the controls and the legend.

import { Scope } from "./context.js";
import { button, fill, html } from "./dom.js";
import { attachGestures } from "./gestures.js";
import { ZOOM_STEP, attachKeys, revealMarked, tourOf } from "./navigation.js";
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
  return html("div", { id: "legend" }, [...keys, legendName && html("span", "textures", TEXTURES)]);
}

/** @type {(scope: Scope, plot: Plot) => HTMLElement[]} */
function selectionControls(scope, plot) {
  /** @type {[text: string, help: string, key: string, action: (tour: Tour) => void][]} */
  const moves = [
    ["‹ Prev", "Previous", "p", (tour) => tour.step(-1)],
    ["Next ›", "Next", "n", (tour) => tour.step(1)],
    ["Longest", "Longest", "l", (tour) => tour.longest()],
  ];
  const controls = moves.map(([text, , , action]) =>
    button({ class: "control" }, text, () => {
      const tour = tourOf(plot);
      if (tour) action(tour);
    }),
  );
  scope.watch(["pick"], () => {
    const noun = tourOf(plot)?.noun;
    for (const [index, [, help, key]] of moves.entries())
      Object.assign(controls[index], {
        disabled: !noun,
        title: `${help} ${noun ?? "of the selection"} (${key})`,
      });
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

/**
 * @param {Scope} scope
 * @param {Scene} scene
 * @param {string} name
 * @param {string} lastPick the pick that the timeline has already moved to
 */
function sceneView(scope, scene, name, lastPick) {
  if (scene.lanes.length === 0) return { controls: [], body: [html("p", "empty", scene.note)] };
  const plot = new Plot(scope, scene, name);
  const help = "Make a drag measure. Shift and drag, or a drag on the axis, always does.";
  const ruler = button({ class: "control", title: help, "aria-pressed": false }, "Measure", () => {
    ruler.ariaPressed = String(ruler.ariaPressed !== "true");
  });
  const tip = attachGestures(plot, () => ruler.ariaPressed === "true");
  attachKeys(plot, scope.signal);

  scope.watch(["pick"], () => {
    if (!plot.focus && lastPick !== scope.state.pick && !scope.store.isRestoring) revealMarked(plot);
    lastPick = scope.state.pick;
  });
  return {
    controls: [
      scope.searchField("filter", "Filter lanes", "Filter lanes"),
      html("span", { class: "muted grow", title: scene.note }, !scene.isPartial && scene.note),
      ...(scene.subjects ? selectionControls(scope, plot) : []),
      ruler,
      ...zoomControls(plot),
    ],
    body: [
      scene.isPartial && html("p", "notice", scene.note),
      plot.element,
      scene.subjects && legend(scene),
      tip,
    ],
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
  let lastPick = scope.state.pick;
  const strip = tabStrip(scope, "lanes", tabs, (tab) => {
    const [before, scene] = [shown?.scene, tab.scene()];
    shown?.lifetime.abort();
    shown = { scene, lifetime: new AbortController() };
    // Times on one clock mean nothing on another.
    if (before && before.clock !== scene.clock && !scope.store.isRestoring)
      scope.store.set({ view: "", measure: "", at: "" });
    const view = sceneView(new Scope(scope.store, shown.lifetime.signal), scene, tab.id, lastPick);
    fill(controls, view.controls);
    fill(body, view.body);
  });
  scope.watch(["pick"], () => (lastPick = scope.state.pick));
  scope.signal.addEventListener("abort", () => shown?.lifetime.abort());
  return [html("div", "toolbar", [strip, controls]), body];
}
