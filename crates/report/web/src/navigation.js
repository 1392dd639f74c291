// Moving about the timeline by key or button.

import { onShortcuts } from "./dom.js";
import { best, clamp } from "./numbers.js";

/** @import { Plot } from "./plot.js" */

export const ZOOM_STEP = 2;
const PAN_STEP = 0.15;
/** Going to the longest execution shows this many times its length. */
const SURROUNDINGS = 6;

/**
 * The marked subject with the highest score, of those that have one.
 * @type {(subjects: Subjects, score: (tag: number, span: Span) => number) => number | undefined}
 */
function bestMarked(subjects, score) {
  const marked = subjects.marked();
  return marked && best(subjects.count, (tag) => (marked(tag) ? score(tag, subjects.span(tag)) : -Infinity));
}

/**
 * Goes to the selection's next execution in time, or its previous one.
 * @type {(plot: Plot, direction: 1 | -1) => void}
 */
function nextMarked(plot, direction) {
  const { subjects } = plot.scene;
  if (!subjects) return;
  const chosen = subjects.chosen();
  // Waves often start an instruction in the same cycle; the fraction puts those in an order.
  /** @param {number} tag */
  const moment = (tag) => subjects.span(tag)[0] + tag / subjects.count;
  const now = chosen === undefined ? plot.view[direction > 0 ? 0 : 1] - direction : moment(chosen);
  const next = bestMarked(subjects, (tag) => {
    const ahead = direction * (moment(tag) - now);
    return ahead > 0 ? -ahead : -Infinity;
  });
  if (next !== undefined) plot.goTo(next);
}

/** @param {Plot} plot */
function longestMarked(plot) {
  const { subjects } = plot.scene;
  const longest =
    subjects && bestMarked(subjects, (tag, [from, to]) => subjects.markedTime?.(tag) ?? to - from);
  if (!subjects || longest === undefined) return;
  const [from, to] = subjects.span(longest);
  const margin = Math.max(100, ((to - from) * (SURROUNDINGS - 1)) / 2);
  const [cause] = subjects.span(subjects.origin?.(longest) ?? longest);
  plot.view = [Math.min(from - margin, cause - (to - cause) / SURROUNDINGS), to + margin];
  plot.goTo(longest);
}

/**
 * The way through the selection: its iterations or waves, or else its executions.
 * @type {(plot: Plot) => Tour | undefined}
 */
export function tourOf(plot) {
  const { subjects } = plot.scene;
  /** @type {Tour} */
  const executions = {
    noun: "execution",
    step: (direction) => nextMarked(plot, direction),
    longest: () => longestMarked(plot),
  };
  return subjects?.tour?.() ?? (subjects?.marked() && executions);
}

/**
 * Pans to the nearest execution of the selection, unless one is in sight.
 * @param {Plot} plot
 */
export function revealMarked(plot) {
  const { subjects, extent } = plot.scene;
  const [from, to] = plot.view;
  if (!subjects || to - from >= extent[1] - extent[0]) return;
  /** @param {Span} span */
  const distance = ([start, end]) => Math.max(0, start - to, from - end);
  const nearest = bestMarked(subjects, (_, span) => -distance(span));
  if (nearest !== undefined && distance(subjects.span(nearest)) > 0) plot.centre(subjects.span(nearest)[0]);
}

/** @type {(plot: Plot, direction: 1 | -1) => void} */
function stepInstruction(plot, direction) {
  const { subjects } = plot.scene;
  if (!subjects?.count) return;
  const chosen = subjects.chosen();
  const track = plot.viewport.scrolled.find(({ lane }) => lane.track)?.lane.track?.();
  const firstInSight = track?.tags.subarray(track.seek(plot.view[0]), track.length).find((tag) => tag >= 0);
  if (chosen === undefined) plot.goTo(plot.focus?.tag ?? firstInSight ?? 0);
  else plot.goTo(subjects.neighbour?.(chosen, direction) ?? clamp(chosen + direction, 0, subjects.count - 1));
}

/** @type {(plot: Plot, signal: AbortSignal) => void} */
export function attachKeys(plot, signal) {
  const iterations = () => plot.scene.subjects?.iterations?.();
  const [zoomIn, zoomOut] = [() => plot.zoom(1 / ZOOM_STEP), () => plot.zoom(ZOOM_STEP)];
  const [left, right] = [() => plot.pan(-PAN_STEP), () => plot.pan(PAN_STEP)];
  onShortcuts(
    {
      "+": zoomIn,
      "=": zoomIn,
      w: zoomIn,
      "-": zoomOut,
      s: zoomOut,
      ArrowLeft: left,
      a: left,
      ArrowRight: right,
      d: right,
      0: () => (plot.view = plot.scene.extent),
      n: () => tourOf(plot)?.step(1),
      p: () => tourOf(plot)?.step(-1),
      l: () => tourOf(plot)?.longest(),
      N: () => iterations()?.step(1),
      P: () => iterations()?.step(-1),
      L: () => iterations()?.longest(),
      ".": () => stepInstruction(plot, 1),
      ",": () => stepInstruction(plot, -1),
      "[": () => (plot.measure = [plot.focusTime(0), plot.measure?.[1] ?? plot.focusTime(1)]),
      "]": () => (plot.measure = [plot.measure?.[0] ?? plot.focusTime(0), plot.focusTime(1)]),
    },
    signal,
  );
}
