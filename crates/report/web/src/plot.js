// The timeline's canvas: which part of which scene it shows, and when it is redrawn.

import { html } from "./dom.js";
import { LANES_TOP, LANE_GAP, Viewport, stackLanes } from "./layout.js";
import { clamp } from "./numbers.js";
import { Painter } from "./painter.js";
import { parseSpan, spanText } from "./store.js";

/** @import { Scope } from "./context.js" */
/** @import { Band } from "./layout.js" */

/** The view is never narrower than this many cycles or nanoseconds. */
const LEAST_VIEW = 16;

export class Plot {
  canvas = html("canvas");
  #content = html("div", {}, this.canvas);
  element = html(
    "div",
    { id: "plot", tabindex: 0, role: "application", "aria-label": "Timeline" },
    this.#content,
  );
  #scope;
  /** @type {Band[]} */
  #bands = [];
  /** @type {Painter | undefined} */
  #painter;
  /** @type {((track: Track) => Track) | undefined} */
  #marks;
  #framePending = false;

  /**
   * @param {Scope} scope
   * @param {Scene} scene
   */
  constructor(scope, scene) {
    this.#scope = scope;
    this.scene = scene;
    this.element.addEventListener("scroll", () => this.#redraw());
    new ResizeObserver(() => this.#resize()).observe(this.element);
    scope.watch(["view", "measure", "at"], () => this.#redraw());
    scope.watch(["pick"], () => this.#markSelection());
    scope.watch(["theme"], () => {
      this.#painter = undefined;
      this.#redraw();
    });
  }

  /** @returns {Span} */
  get view() {
    return this.#confine(parseSpan(this.#scope.state.view) ?? this.scene.extent);
  }

  /** @param {Span} span */
  set view(span) {
    const [confined, all] = [spanText(this.#confine(span)), spanText(this.scene.extent)];
    this.#scope.store.set({ view: confined === all ? "" : confined });
  }

  get measure() {
    return parseSpan(this.#scope.state.measure);
  }

  /** @param {Span | undefined} span in either order */
  set measure(span) {
    const { extent } = this.scene;
    const ends = span?.map((time) => Math.round(clamp(time, ...extent))).sort((a, b) => a - b);
    this.#scope.store.set({ measure: ends?.join(":") ?? "" });
  }

  get viewport() {
    const { clientWidth: width, clientHeight: height, scrollTop } = this.element;
    return new Viewport({ width, height, scroll: Math.round(scrollTop) }, this.view, this.#bands);
  }

  /** @type {(span: Span) => Span} */
  #confine([from, to]) {
    const [first, last] = this.scene.extent;
    const length = Math.min(Math.max(to - from, LEAST_VIEW), last - first);
    const start = clamp(from, first, last - length);
    return [start, start + length];
  }

  /**
   * Scales the length of the view, while `pivot` stays where it is.
   * @param {number} factor
   * @param {number} [pivot] by default the selected instruction if it is in sight, or else the middle
   */
  zoom(factor, pivot = this.focusTime()) {
    const [from, to] = this.view;
    const scale = Math.max(factor, LEAST_VIEW / (to - from));
    this.view = [pivot - (pivot - from) * scale, pivot + (to - pivot) * scale];
  }

  /** @param {number} share of the view's length */
  pan(share) {
    const [from, to] = this.view;
    this.view = [from + share * (to - from), to + share * (to - from)];
  }

  /** @param {number} time */
  centre(time) {
    const [from, to] = this.view;
    this.view = [time - (to - from) / 2, time + (to - from) / 2];
  }

  /** @param {0 | 1} [end] of the selected instruction */
  focusTime(end = 0) {
    const [from, to] = this.view;
    const chosen = this.scene.subjects?.chosen();
    const time = chosen === undefined ? undefined : this.scene.subjects?.span(chosen)[end];
    return time !== undefined && time >= from && time <= to ? time : (from + to) / 2;
  }

  /**
   * Selects a subject, and pans and scrolls until it is in sight.
   * @param {number} tag
   */
  goTo(tag) {
    const { subjects } = this.scene;
    if (!subjects) return;
    const [span, [from, to]] = [subjects.span(tag), this.view];
    if (span[0] < from || span[1] > to)
      this.centre(Math.min((span[0] + span[1]) / 2, span[0] + (to - from) / 3));
    const band = this.#bands.find(({ lane }) => lane.track?.().holds(tag, span));
    const { scrollTop, clientHeight } = this.element;
    if (band)
      this.element.scrollTop = clamp(
        scrollTop,
        band.top + band.height + LANE_GAP + LANES_TOP - clientHeight,
        band.top,
      );
    subjects.choose(tag, subjects.marked()?.(tag));
  }

  #markSelection() {
    const marked = this.scene.subjects?.marked();
    /** @type {Map<Track, Track>} */
    const known = new Map();
    this.#marks =
      marked &&
      ((track) => {
        const marks = known.get(track) ?? track.filter(marked);
        known.set(track, marks);
        return marks;
      });
    this.#redraw();
  }

  #resize() {
    const { clientWidth: width, clientHeight: height } = this.element;
    this.#bands = stackLanes(this.scene.lanes, height - LANES_TOP);
    const last = this.#bands.at(-1);
    this.#content.style.height = `${Math.max(height, last ? LANES_TOP + last.top + last.height + LANE_GAP : 0)}px`;
    Object.assign(this.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    Object.assign(this.canvas.style, { width: `${width}px`, height: `${height}px` });
    this.#draw();
  }

  #redraw() {
    if (this.#framePending) return;
    this.#framePending = true;
    requestAnimationFrame(() => {
      this.#framePending = false;
      this.#draw();
    });
  }

  #draw() {
    const pen = this.canvas.getContext("2d");
    if (!pen || this.element.clientHeight === 0) return;
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.#painter ??= new Painter(pen, this.scene);
    this.#painter.draw(this.viewport, {
      marks: this.#marks,
      chosen: this.scene.subjects?.chosen(),
      measure: this.measure,
    });
  }
}
