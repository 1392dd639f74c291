// The names and scales of the lanes in sight, with the buttons that fold and pin them.

import { toggled } from "./arrangement.js";
import { button, fill, html, svg } from "./dom.js";
import { LABEL_WIDTH, LANES_TOP } from "./layout.js";

/** @import { Chart } from "./chart.js" */
/** @import { Scope } from "./context.js" */
/** @import { Band, Viewport } from "./layout.js" */

/** A lane must show this many pixels to carry its group's name. */
const READABLE = 11;
/** From this height on, a chart's axis has a mark in the middle. */
export const TALL_CHART = 64;

const PIN = "M3.5 1h5M4.5 1v4L2.500 7.500h7L7.500 5V1M6 7.500V11.500";

/** @type {(chart: Chart, height: number) => HTMLElement} */
function axis(chart, height) {
  const { top, series } = chart;
  const limit = series.limit === null ? "" : series.limit === top ? ", the limit" : `; limit ${series.limit}`;
  const marks = [chart.text(top) + limit, ...(height >= TALL_CHART ? [chart.text(top / 2), "0"] : [])];
  return html(
    "span",
    "axis",
    marks.map((mark) => html("span", {}, mark)),
  );
}

/** @type {(scope: Scope, band: Band, namesGroup: boolean, origin: number) => HTMLElement} */
function laneLabel(scope, band, namesGroup, origin) {
  const { lane, id, groupId, folded, pinned, members } = band;
  const name = `${lane.group}, ${lane.label}`;
  /** @type {(key: "fold" | "pin", which: string) => () => void} */
  const toggle = (key, which) => () => scope.store.set({ [key]: toggled(scope.state[key], which) });
  const folding = {
    class: "group",
    "data-id": `fold ${groupId}`,
    "aria-expanded": !folded,
    title: lane.group,
  };
  const group = band.foldable
    ? button(folding, lane.group, toggle("fold", groupId))
    : html("span", { class: "group", title: lane.group }, lane.group);
  const pinning = {
    class: "pin",
    "data-id": `pin ${id}`,
    "aria-label": `Pin ${name}`,
    "aria-pressed": pinned,
  };
  const icon = svg("svg", { viewBox: "0 0 12 12" }, [svg("path", { d: PIN })]);
  const label = html(
    "div",
    { class: `lane ${lane.chart ? "chart" : ""}`, role: "group", "aria-label": name },
    [
      namesGroup && group,
      html("span", "label", lane.label),
      members.length === 1 && button(pinning, icon, toggle("pin", id)),
      lane.chart && axis(lane.chart, band.height),
    ],
  );
  Object.assign(label.style, { top: `${band.top - origin}px`, height: `${band.height}px` });
  return label;
}

/**
 * A group's name stays in sight for as long as any of its lanes does.
 * @type {(scope: Scope, bands: Band[], top: number, bottom: number) => HTMLElement}
 */
function column(scope, bands, top, bottom) {
  const first = bands.find((band) => band.top + band.height - top >= Math.max(READABLE, band.height - 2));
  const labels = bands.map((band) => laneLabel(scope, band, band.startsGroup || band === first, top));
  const element = html("div", "lanes", labels);
  Object.assign(element.style, { top: `${top}px`, height: `${bottom - top}px` });
  return element;
}

/** @type {(holder: HTMLElement, scope: Scope, viewport: Viewport) => void} */
export function showLabels(holder, scope, { pinned, scrolled, scrolledTop, height }) {
  const focused = holder.contains(document.activeElement) && document.activeElement?.getAttribute("data-id");
  holder.style.setProperty("--labels", `${LABEL_WIDTH}px`);
  fill(holder, [column(scope, pinned, LANES_TOP, scrolledTop), column(scope, scrolled, scrolledTop, height)]);
  for (const control of holder.querySelectorAll("button")) {
    if (control.dataset.id === focused) control.focus({ preventScroll: true });
  }
}
