// The pointer on the timeline: zoom, pan, measure, select and hover.

import { drag, fill, html } from "./dom.js";
import { LABEL_WIDTH, LANES_TOP, OVERVIEW_HEIGHT } from "./layout.js";
import { percent } from "./numbers.js";
import { UNTAGGED } from "./track.js";

/** @import { Plot } from "./plot.js" */

/** A press that moves less than this many pixels is a click. */
const CLICK_SLACK = 4;
/** How far from the pointer a click still finds an instruction, in pixels. */
const REACH = 3;
const ZOOM_PER_WHEEL_PIXEL = 0.003;
const PIXELS_PER_WHEEL_LINE = 32;

/**
 * The tag under a point. Where many share the pixel, it is the one that takes most of it.
 * @type {(plot: Plot, x: number, y: number) => number | undefined}
 */
function tagAt({ viewport }, x, y) {
  const track = viewport.bandAt(y)?.lane.track?.();
  if (!track) return undefined;
  for (const reach of [0.5, REACH]) {
    const [from, to] = [viewport.time(x - reach), viewport.time(x + reach)];
    let best = { tag: UNTAGGED, time: 0 };
    for (let index = track.seek(from); index < track.length && track.starts[index] < to; index++) {
      const time = Math.min(to, track.ends[index]) - Math.max(from, track.starts[index]);
      if (track.tags[index] !== UNTAGGED && time > best.time) best = { tag: track.tags[index], time };
    }
    if (best.tag !== UNTAGGED) return best.tag;
  }
  return undefined;
}

/** @type {(plot: Plot, x: number, y: number) => string[]} */
function hoverText(plot, x, y) {
  const { viewport, scene } = plot;
  const lane = viewport.bandAt(y)?.lane;
  if (!lane) return [];
  if (x < LABEL_WIDTH) return laneText(plot, lane);
  if (lane.chart) {
    const { chart, group, label } = lane;
    const time = viewport.time(x);
    return [chart.text(chart.valueAt(time)), `${group}, ${label}`, `After ${scene.clock.length(time)}`];
  }
  const tag = tagAt(plot, x, y);
  return tag === undefined ? [] : (scene.subjects?.describe(tag) ?? []);
}

/**
 * How a lane spent the measured time, or else the time in sight.
 * @type {(plot: Plot, lane: Lane) => string[]}
 */
function laneText({ measure, view, scene }, lane) {
  const [from, to] = measure ?? view;
  const title = `${lane.label}, over the ${scene.clock.length(to - from)} ${measure ? "measured" : "in sight"}`;
  const [{ chart }, track] = [lane, lane.track?.()];
  if (chart)
    return [title, `mean: ${chart.text((chart.integral(to) - chart.integral(from)) / (to - from || 1))}`];
  if (!track) return [];
  const shares = new Float64Array(scene.paints.length);
  track.addShares(track.seek(from), from, to, shares);
  const ranked = [...shares.entries()].filter(([, time]) => time > 0).sort(([, a], [, b]) => b - a);
  const lines = ranked.map(([paint, time]) => `${scene.paints[paint].label}: ${percent(time, to - from)}`);
  return [title, ...lines];
}

/** @type {(plot: Plot, press: PointerEvent) => void} */
function panOrSelect(plot, press) {
  const { view, viewport, element } = plot;
  const { offsetX, offsetY } = press;
  const { scrollTop } = element;
  let moved = false;
  /** @param {PointerEvent} event */
  const move = (event) => {
    moved ||= Math.hypot(event.x - press.x, event.y - press.y) >= CLICK_SLACK;
    if (!moved) return;
    const shift = (press.x - event.x) * viewport.timePerPixel;
    plot.view = [view[0] + shift, view[1] + shift];
    element.scrollTop = scrollTop + press.y - event.y;
  };
  drag(plot.canvas, press, move, () => {
    const tag = moved || offsetX < LABEL_WIDTH ? undefined : tagAt(plot, offsetX, offsetY);
    if (tag !== undefined) plot.scene.subjects?.choose(tag);
  });
}

/** @type {(plot: Plot, press: PointerEvent) => void} */
function measureFrom(plot, press) {
  const start = plot.viewport.time(press.offsetX);
  plot.measure = undefined;
  drag(plot.canvas, press, (event) => (plot.measure = [start, plot.viewport.time(event.offsetX)]));
}

/**
 * A drag on the overview frames a new view, and a click moves the view there.
 * @type {(plot: Plot, press: PointerEvent) => void}
 */
function frameFrom(plot, press) {
  const [first, last] = plot.scene.extent;
  /** @param {PointerEvent} event */
  const timeAt = (event) =>
    first + ((last - first) * (event.offsetX - LABEL_WIDTH)) / plot.viewport.plotWidth;
  const start = timeAt(press);
  plot.centre(start);
  drag(plot.canvas, press, (event) => {
    if (Math.abs(event.x - press.x) < CLICK_SLACK) return;
    plot.view = [Math.min(start, timeAt(event)), Math.max(start, timeAt(event))];
  });
}

/** @type {(plot: Plot, event: WheelEvent) => void} */
function turnWheel(plot, event) {
  // Over the labels the wheel scrolls through the lanes.
  if (event.offsetX < LABEL_WIDTH) return;
  event.preventDefault();
  const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_WHEEL_LINE;
  const { viewport } = plot;
  if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
    plot.pan(((event.deltaX || event.deltaY) * scale) / viewport.plotWidth);
  } else {
    plot.zoom(Math.exp(event.deltaY * scale * ZOOM_PER_WHEEL_PIXEL), viewport.time(event.offsetX));
  }
}

/** @type {(tip: HTMLElement, lines: string[], pointer: PointerEvent) => void} */
function showTip(tip, lines, { x, y }) {
  tip.hidden = lines.length === 0;
  fill(
    tip,
    lines.map((line) => html("div", {}, line)),
  );
  tip.style.left = `${Math.min(x + 14, innerWidth - tip.offsetWidth - 8)}px`;
  tip.style.top = `${Math.min(y + 18, innerHeight - tip.offsetHeight - 8)}px`;
}

/**
 * Makes the plot answer the pointer, and returns its tooltip.
 * @param {Plot} plot
 * @param {() => boolean} measuring whether a plain drag measures
 */
export function attachGestures(plot, measuring) {
  const { canvas, stage } = plot;
  const tip = html("div", { class: "tip", role: "tooltip", hidden: true });
  canvas.addEventListener("wheel", (event) => turnWheel(plot, event), { passive: false });
  canvas.addEventListener("pointerdown", (press) => {
    if (press.button !== 0) return;
    if (press.offsetY < OVERVIEW_HEIGHT) frameFrom(plot, press);
    else if (press.offsetY < LANES_TOP || press.shiftKey || measuring()) measureFrom(plot, press);
    else panOrSelect(plot, press);
  });
  canvas.addEventListener("dblclick", (event) => {
    const tag = tagAt(plot, event.offsetX, event.offsetY);
    if (tag !== undefined) plot.scene.subjects?.chooseWhole?.(tag);
  });
  stage.addEventListener("pointermove", (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    const [x, y] = [event.x - left, event.y - top];
    canvas.style.cursor = y < LANES_TOP || event.shiftKey || measuring() ? "col-resize" : "";
    const isBusy = event.buttons > 0 || (event.target instanceof Element && event.target.closest("button"));
    showTip(tip, isBusy ? [] : hoverText(plot, x, y), event);
  });
  for (const type of ["pointerleave", "wheel"]) stage.addEventListener(type, () => (tip.hidden = true));
  return tip;
}
