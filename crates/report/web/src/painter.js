// Draws one frame of the timeline.

import { tracksOf } from "./arrangement.js";
import { TALL_CHART } from "./labels.js";
import { GROUP_GAP, LABEL_WIDTH, LANES_TOP, OVERVIEW_HEIGHT } from "./layout.js";
import { clamp, partitionPoint, roundStep } from "./numbers.js";
import { canvasColours, inkOn, tiles } from "./palette.js";
import { Raster } from "./raster.js";
import { UNTAGGED } from "./track.js";

/** @import { Chart } from "./chart.js" */
/** @import { Band, Viewport } from "./layout.js" */

const SANS = "11px system-ui, sans-serif";
const MONO = "11px ui-monospace, Menlo, Consolas, monospace";
const TICK_SPACING = 100;
/** Instructions get borders once they are this wide on average, in pixels. */
const DETAIL_WIDTH = 4;
/** A name that does not fit is cut only if this much of it stays. */
const LEAST_LABEL_CHARACTERS = 8;
/** Anything this wide may have room for a name, in pixels. */
const LEAST_LABEL_WIDTH = 32;
const ARROW_HEAD = 4;
/** How far from its lane an arrow runs. */
const ARROW_RISE = 9;

/**
 * What is drawn over the lanes.
 * @typedef {object} Highlights
 * @property {((track: Track) => Track) | undefined} marks the selected part of a track
 * @property {Focus | undefined} focus
 * @property {Focus | undefined} origin what the focus waited for
 * @property {Span | undefined} measure
 */

/** Paints one scene in one theme. */
export class Painter {
  #pen;
  #scene;
  #colours = canvasColours();
  #inks;
  #pinned;
  #scrolled;
  #overview;

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Scene} scene
   */
  constructor(pen, scene) {
    this.#pen = pen;
    this.#scene = scene;
    const textures = tiles(scene.paints, this.#colours);
    this.#pinned = new Raster(textures);
    this.#scrolled = new Raster(textures);
    this.#overview = new Raster(textures);
    this.#inks = scene.paints.map((paint) => inkOn(paint, this.#colours));
  }

  /** @type {(viewport: Viewport, highlights: Highlights) => void} */
  draw(viewport, highlights) {
    this.#pen.textBaseline = "middle";
    this.#box(this.#colours.surface, 0, 0, viewport.width, viewport.height);
    this.#drawOverview(viewport);
    this.#clipped(LABEL_WIDTH, OVERVIEW_HEIGHT, viewport, () => this.#drawAxis(viewport));
    this.#text(this.#scene.clock.unit, 10, LANES_TOP - 10, this.#colours.muted);
    this.#drawBands(viewport, viewport.pinned, this.#pinned, LANES_TOP, highlights);
    this.#drawBands(viewport, viewport.scrolled, this.#scrolled, viewport.scrolledTop, highlights);
    if (viewport.pinned.length > 0)
      this.#box(this.#colours.muted, 0, viewport.scrolledTop, viewport.width, 1);
    const { measure } = highlights;
    if (measure)
      this.#clipped(LABEL_WIDTH, OVERVIEW_HEIGHT, viewport, () => this.#drawMeasure(viewport, measure));
  }

  /** @type {(colour: string, x: number, y: number, width: number, height: number, opacity?: number) => void} */
  #box(colour, x, y, width, height, opacity = 1) {
    this.#pen.fillStyle = colour;
    this.#pen.globalAlpha = opacity;
    this.#pen.fillRect(x, y, width, height);
    this.#pen.globalAlpha = 1;
  }

  /** @type {(text: string, x: number, y: number, colour: string) => void} */
  #text(text, x, y, colour) {
    this.#pen.font = SANS;
    this.#pen.fillStyle = colour;
    this.#pen.fillText(text, x, y);
  }

  /** @type {(left: number, top: number, viewport: Viewport, draw: () => void) => void} */
  #clipped(left, top, { width, height }, draw) {
    this.#pen.save();
    this.#pen.beginPath();
    this.#pen.rect(left, top, width - left, height - top);
    this.#pen.clip();
    draw();
    this.#pen.restore();
  }

  /** @param {Viewport} viewport */
  #drawOverview({ plotWidth, view, width }) {
    const { extent, overview } = this.#scene;
    const { surface, accent, line, muted } = this.#colours;
    const height = OVERVIEW_HEIGHT - 1;
    this.#overview.update([{ tracks: overview(), top: 0, height }], extent, { width: plotWidth, height });
    this.#overview.copyTo(this.#pen, LABEL_WIDTH, 0);
    const [left, right] = view.map(
      (time) => LABEL_WIDTH + (plotWidth * (time - extent[0])) / (extent[1] - extent[0]),
    );
    this.#box(surface, LABEL_WIDTH, 0, left - LABEL_WIDTH, height, 0.6);
    this.#box(surface, right, 0, width - right, height, 0.6);
    if (right - left < plotWidth - 1) this.#outline(accent, left, 1, right - left, height - 2);
    this.#box(line, 0, height, width, 1);
    this.#text("overview", 10, height / 2, muted);
  }

  /** @type {(colour: string, x: number, y: number, width: number, height: number) => void} */
  #outline(colour, x, y, width, height) {
    this.#pen.strokeStyle = colour;
    this.#pen.lineWidth = 2;
    this.#pen.strokeRect(x, y, Math.max(1, width), height);
  }

  /** @param {Viewport} viewport */
  #drawAxis(viewport) {
    const [from, to] = viewport.view;
    const step = roundStep(Math.max(1, TICK_SPACING * viewport.timePerPixel));
    for (let tick = 0; tick <= (to - from) / step + 1; tick++) {
      const time = (Math.floor(from / step) + tick) * step;
      const x = Math.round(viewport.x(time));
      this.#box(this.#colours.line, x, OVERVIEW_HEIGHT + 4, 1, viewport.height);
      if (x >= LABEL_WIDTH)
        this.#text(this.#scene.clock.tick(time, step), x + 4, LANES_TOP - 10, this.#colours.muted);
    }
  }

  /** @type {(viewport: Viewport, bands: Band[], raster: Raster, top: number, highlights: Highlights) => void} */
  #drawBands(viewport, bands, raster, top, highlights) {
    if (bands.length === 0) return;
    this.#clipped(0, top, viewport, () => {
      for (const band of bands.filter(({ startsGroup }) => startsGroup))
        this.#box(this.#colours.line, 0, band.top - GROUP_GAP, viewport.width, 1);
    });
    const strips = bands
      .map((band) => ({ tracks: tracksOf(band), top: band.top, height: band.height }))
      .filter(({ tracks }) => tracks.length > 0);
    this.#clipped(LABEL_WIDTH, top, viewport, () => {
      if (strips.length > 0) {
        raster.update(strips, viewport.view, { width: viewport.plotWidth, height: viewport.height });
        raster.copyTo(this.#pen, LABEL_WIDTH, 0);
      }
      for (const band of bands) this.#drawBand(viewport, band, highlights);
      this.#drawFocus(viewport, bands, highlights);
    });
  }

  /** @type {(viewport: Viewport, band: Band, highlights: Highlights) => void} */
  #drawBand(viewport, band, { marks }) {
    const { chart, track, ticks } = band.lane;
    if (chart) this.#drawChart(viewport, band, chart);
    if (ticks) this.#drawTicks(viewport, band, ticks);
    if (track) this.#drawBorders(viewport, band, track());
    if (track) this.#drawNames(viewport, band, track());
    if (marks) for (const member of tracksOf(band)) this.#drawMarks(viewport, band, marks(member));
  }

  /** @type {(viewport: Viewport, band: Band, ticks: number[]) => void} */
  #drawTicks(viewport, { top, height }, ticks) {
    /** @param {number} time */
    const firstFrom = (time) => partitionPoint(ticks.length, (index) => ticks[index] < time);
    for (let index = firstFrom(viewport.view[0]); ticks[index] < viewport.view[1];) {
      this.#box(this.#colours.text, Math.floor(viewport.x(ticks[index])), top, 1, height, 0.7);
      index = Math.max(index + 1, firstFrom(ticks[index] + DETAIL_WIDTH * viewport.timePerPixel));
    }
  }

  /** @type {(viewport: Viewport, band: Band, track: Track) => void} */
  #drawBorders(viewport, { top, height }, track) {
    const [first, last] = viewport.view.map((time) => track.seek(time));
    if ((last - first) * DETAIL_WIDTH > viewport.plotWidth) return;
    for (let index = first; index <= last && index < track.length; index++) {
      const [left, right] = [viewport.x(track.starts[index]), viewport.x(track.ends[index])];
      if (right - left >= DETAIL_WIDTH && track.tags[index + 1] !== track.tags[index])
        this.#box(this.#colours.surface, Math.round(right) - 1, top, 1, height);
    }
  }

  /**
   * Looks only where a wide segment could not be missed, so the narrow ones around it cost nothing.
   * @type {(viewport: Viewport, band: Band, track: Track) => void}
   */
  #drawNames(viewport, { top, height }, track) {
    this.#pen.font = MONO;
    const characterWidth = this.#pen.measureText("m").width;
    for (let x = LABEL_WIDTH, named = -1; x < viewport.width; x += LEAST_LABEL_WIDTH) {
      const index = track.seek(viewport.time(x));
      if (index === named || index === track.length) continue;
      named = index;
      const left = Math.max(LABEL_WIDTH, viewport.x(track.starts[index]));
      const right = Math.min(viewport.width, viewport.x(track.ends[index]));
      if (right - left < LEAST_LABEL_WIDTH) continue;
      const name = this.#nameOf(track, index);
      const room = Math.floor((right - left - 5) / characterWidth);
      if (room < Math.min(name.length, LEAST_LABEL_CHARACTERS + 1)) continue;
      this.#pen.fillStyle = this.#inks[track.paints[index]];
      this.#pen.fillText(
        name.length > room ? `${name.slice(0, room - 1)}…` : name,
        left + 3,
        top + height / 2 + 1,
      );
    }
  }

  /**
   * Idle time, and what has no known instruction, go by the name of their paint.
   * @type {(track: Track, index: number) => string}
   */
  #nameOf({ tags, paints }, index) {
    const { label, family } = this.#scene.paints[paints[index]];
    return (
      (tags[index] !== UNTAGGED && family !== "idle" && this.#scene.subjects?.label(tags[index])) || label
    );
  }

  /** @type {(viewport: Viewport, band: Band, marks: Track) => void} */
  #drawMarks(viewport, { top, height }, marks) {
    const { starts, ends, length } = marks;
    const end = viewport.view[1];
    this.#pen.fillStyle = this.#colours.accent;
    for (let index = marks.seek(viewport.view[0]); index < length && starts[index] < end; index++) {
      const left = Math.floor(Math.max(LABEL_WIDTH, viewport.x(starts[index])));
      // Marks less than a pixel apart are drawn as one.
      while (
        index + 1 < length &&
        starts[index] < end &&
        starts[index + 1] - ends[index] < viewport.timePerPixel
      )
        index++;
      const right = clamp(Math.round(viewport.x(ends[index])), left + 1, viewport.width + 1);
      this.#pen.fillRect(left, top + height, right - left, 3);
    }
  }

  /** @type {(viewport: Viewport, bands: Band[], highlights: Highlights) => void} */
  #drawFocus(viewport, bands, { focus, origin }) {
    /** @type {(part: Focus | undefined, colour: string) => {band: Band, x: number} | undefined} */
    const outline = (part, colour) => {
      const band =
        part && bands.find((one) => tracksOf(one).some((track) => track.holds(part.tag, part.span)));
      if (!band) return undefined;
      const [left, right] = part.span.map((time) =>
        clamp(viewport.x(time), 0, viewport.width + TICK_SPACING),
      );
      this.#outline(colour, left - 1, band.top - 1, right - left + 2, band.height + 2);
      return { band, x: (left + right) / 2 };
    };
    const [from, to] = [outline(focus, this.#colours.text), outline(origin, this.#colours.accent)];
    if (!from || !to) return;
    const side = to.band.top - 2 * ARROW_RISE > viewport.scrolledTop ? -1 : 1;
    /** @param {Band} band */
    const edge = ({ top, height }) => top + height / 2 + side * (height / 2 + 2);
    this.#drawArrow([from.x, edge(from.band)], [to.x, edge(to.band)], side);
  }

  /**
   * An arrow that goes over its lane, or under it, with a rim that sets it off from any paint.
   * @type {(from: number[], to: number[], side: number) => void}
   */
  #drawArrow([tailX, tailY], [x, y], side) {
    const barb = y + side * ARROW_HEAD;
    const arrow = new Path2D(
      `M${tailX} ${tailY}V${y + side * ARROW_RISE}H${x}V${y}M${x - ARROW_HEAD} ${barb}L${x} ${y}L${x + ARROW_HEAD} ${barb}`,
    );
    for (const [strokeStyle, lineWidth] of [
      [this.#colours.surface, 5],
      [this.#colours.accent, 2],
    ]) {
      Object.assign(this.#pen, { strokeStyle, lineWidth });
      this.#pen.stroke(arrow);
    }
  }

  /** @type {(viewport: Viewport, band: Band, chart: Chart) => void} */
  #drawChart(viewport, { top, height }, chart) {
    const { line, text, colour } = this.#colours;
    const { plotWidth, width, timePerPixel } = viewport;
    const [bottom, scale] = [top + height, height / chart.top];
    for (const y of height >= TALL_CHART ? [top, top + (height >> 1), bottom] : [bottom])
      this.#box(line, LABEL_WIDTH, y, plotWidth, 1);
    this.#pen.fillStyle = colour(chart.series.family);
    this.#pen.globalAlpha = 0.55;
    // Columns of one height are filled as one.
    let [before, left, tall] = [chart.integral(viewport.view[0]), LABEL_WIDTH, 0];
    for (let x = LABEL_WIDTH; x <= width; x++) {
      const after = chart.integral(viewport.time(x + 1));
      const pixels = (scale * (after - before)) / timePerPixel;
      const next = pixels > 0.01 ? Math.max(1, Math.round(pixels)) : 0;
      before = after;
      if (next === tall && x < width) continue;
      if (tall > 0) this.#pen.fillRect(left, bottom - tall, x - left, tall);
      [left, tall] = [x, next];
    }
    this.#pen.globalAlpha = 1;
    const { limit } = chart.series;
    if (limit === null) return;
    for (let x = LABEL_WIDTH; x < width; x += 8) this.#box(text, x, Math.round(bottom - scale * limit), 4, 1);
  }

  /** @type {(viewport: Viewport, measure: Span) => void} */
  #drawMeasure(viewport, measure) {
    const { accent, surface } = this.#colours;
    const [left, right] = measure.map((time) => clamp(Math.round(viewport.x(time)), 0, viewport.width + 1));
    if (right < LABEL_WIDTH || left > viewport.width) return;
    this.#box(accent, left, OVERVIEW_HEIGHT, right - left, viewport.height, 0.12);
    for (const x of [left, right]) this.#box(accent, x, OVERVIEW_HEIGHT, 1, viewport.height);
    const label = this.#scene.clock.length(measure[1] - measure[0]);
    this.#pen.font = SANS;
    const width = this.#pen.measureText(label).width + 12;
    const x = clamp((left + right - width) / 2, LABEL_WIDTH, viewport.width - width);
    this.#box(accent, x, OVERVIEW_HEIGHT + 2, width, 18);
    this.#text(label, x + 6, OVERVIEW_HEIGHT + 12, surface);
  }
}
