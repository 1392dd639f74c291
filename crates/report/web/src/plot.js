// The timeline's canvas: which part of which scene it shows, and when it is redrawn.

import { arrange, tracksOf } from "./arrangement.js";
import { html } from "./dom.js";
import { showLabels } from "./labels.js";
import { LANES_TOP, LANE_GAP, Viewport, heightOf, stackLanes } from "./layout.js";
import { clamp } from "./numbers.js";
import { Painter } from "./painter.js";
import { parseSpan, spanText } from "./store.js";

/** @import { Scope } from "./context.js" */
/** @import { Stack } from "./layout.js" */

/** The view is never narrower than this many cycles or nanoseconds. */
const LEAST_VIEW = 16;

export class Plot {
  canvas = html("canvas");
  #labels = html("div");
  /** It stays in place while the lanes scroll. */
  stage = html("div", "stage", [this.canvas, this.#labels]);
  #content = html("div", {}, this.stage);
  element = html(
    "div",
    { id: "plot", tabindex: 0, role: "application", "aria-label": "Timeline" },
    this.#content,
  );
  #scope;
  #name;
  /** @type {Stack} */
  #stack = { pinned: [], scrolled: [] };
  #box = { width: 0, height: 0, scroll: 0 };
  /** @type {Painter | undefined} */
  #painter;
  /** @type {((track: Track) => Track) | undefined} */
  #marks;
  #framePending = false;

  /**
   * @param {Scope} scope
   * @param {Scene} scene
   * @param {string} name tells its lanes from those of other scenes
   */
  constructor(scope, scene, name) {
    this.#scope = scope;
    this.scene = scene;
    this.#name = name;
    this.element.addEventListener("scroll", () => this.#scrolled());
    new ResizeObserver(() => this.#resize()).observe(this.element);
    scope.watch(["view", "measure", "at"], () => this.#redraw());
    scope.watch(["pick"], () => this.#markSelection());
    scope.watch(["filter", "fold", "pin"], () => this.#arrange());
    scope.watch(["pick", "at"], () => this.#revealFocus());
    scope.watch(["theme"], () => {
      this.#painter = undefined;
      this.#redraw();
    });
  }

  /**
   * The selected subject, or else the selected whole.
   * @returns {Focus | undefined}
   */
  get focus() {
    const { subjects } = this.scene;
    return this.#focusOn(subjects?.chosen()) ?? subjects?.focus?.();
  }

  /** @type {(tag: number | undefined) => Focus | undefined} */
  #focusOn(tag) {
    const { subjects } = this.scene;
    return subjects && tag !== undefined ? { tag, span: subjects.span(tag) } : undefined;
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
    const panel = ends && this.scene.tabulates ? "details" : this.#scope.state.panel;
    this.#scope.store.set({ measure: ends?.join(":") ?? "", panel });
  }

  get viewport() {
    return new Viewport(this.#box, this.view, this.#stack);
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
    const time = this.focus?.span[end];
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
    subjects.choose(tag, subjects.marked()?.(tag));
  }

  /** Scrolls to the lane of the focus, and lifts a filter that hides it. */
  #revealFocus() {
    const { focus } = this;
    if (!focus || this.#box.height === 0) return;
    const { pinned, scrolled } = this.#stack;
    const band = [...pinned, ...scrolled].find((one) =>
      tracksOf(one).some((track) => track.holds(focus.tag, focus.span)),
    );
    if (!band && this.#scope.state.filter && !this.#scope.store.isRestoring) {
      this.#scope.store.set({ filter: "" });
      this.#revealFocus();
    }
    if (!band || pinned.includes(band)) return;
    const room = this.#box.height - LANES_TOP - heightOf(pinned);
    const { scrollTop } = this.element;
    if (band.top < scrollTop || band.top + band.height + LANE_GAP > scrollTop + room)
      this.element.scrollTop = band.top - (room - band.height) / 2;
    this.#scrolled();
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
    const isFirst = this.#box.height === 0;
    Object.assign(this.#box, { width, height });
    Object.assign(this.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    Object.assign(this.canvas.style, { width: `${width}px`, height: `${height}px` });
    this.#arrange();
    if (isFirst) this.#revealFocus();
    this.#draw();
  }

  #arrange() {
    const { height } = this.#box;
    if (height === 0) return;
    this.#stack = stackLanes(arrange(this.scene, this.#name, this.#scope.state), height - LANES_TOP);
    const { pinned, scrolled } = this.#stack;
    this.#content.style.height = `${Math.max(height, LANES_TOP + heightOf(pinned) + heightOf(scrolled))}px`;
    this.element.classList.toggle("laneless", pinned.length + scrolled.length === 0);
    this.#scrolled();
  }

  #scrolled() {
    this.#box.scroll = Math.round(this.element.scrollTop);
    showLabels(this.#labels, this.#scope, this.viewport);
    this.#redraw();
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
    if (!pen || this.#box.height === 0) return;
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.#painter ??= new Painter(pen, this.scene);
    const { subjects } = this.scene;
    const chosen = subjects?.chosen();
    this.#painter.draw(this.viewport, {
      marks: this.#marks,
      focus: this.focus,
      origin: this.#focusOn(chosen === undefined ? undefined : subjects?.origin?.(chosen)),
      measure: this.measure,
    });
  }
}
