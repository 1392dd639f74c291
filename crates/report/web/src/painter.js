// Draws one frame of the timeline.

import { LABEL_WIDTH, LANES_TOP, OVERVIEW_HEIGHT } from "./layout.js";
import { clamp, decimal, partitionPoint, roundStep } from "./numbers.js";
import { canvasColours, inkOn, tiles } from "./palette.js";
import { Raster } from "./raster.js";
import { UNTAGGED } from "./track.js";

/** @import { Band, Viewport } from "./layout.js" */

const SANS = "11px system-ui, sans-serif";
const MONO = "11px ui-monospace, Menlo, Consolas, monospace";
const TICK_SPACING = 100;
/** Instructions get borders and names once they are this wide on average, in pixels. */
const DETAIL_WIDTH = 4;
const LEAST_LABEL_CHARACTERS = 4;

/**
 * What is drawn over the lanes.
 * @typedef {object} Highlights
 * @property {((track: Track) => Track) | undefined} marks the selected part of a track
 * @property {number | undefined} chosen
 * @property {Span | undefined} measure
 */

/** Paints one scene in one theme. */
export class Painter {
  #pen;
  #scene;
  #colours = canvasColours();
  #inks;
  #lanes;
  #overview;

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Scene} scene
   */
  constructor(pen, scene) {
    this.#pen = pen;
    this.#scene = scene;
    const textures = tiles(scene.paints, this.#colours);
    this.#lanes = new Raster(textures);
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
    this.#clipped(LABEL_WIDTH, LANES_TOP, viewport, () => this.#drawLanes(viewport, highlights));
    this.#clipped(0, LANES_TOP, viewport, () =>
      viewport.bands.forEach((band) => this.#drawLabel(band, viewport)),
    );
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
    const step = roundStep(TICK_SPACING * viewport.timePerPixel);
    for (let tick = 0; tick <= (to - from) / step + 1; tick++) {
      const time = (Math.floor(from / step) + tick) * step;
      const x = Math.round(viewport.x(time));
      this.#box(this.#colours.line, x, OVERVIEW_HEIGHT + 4, 1, viewport.height);
      this.#text(this.#scene.clock.tick(time, step), x + 4, LANES_TOP - 10, this.#colours.muted);
    }
  }

  /** @type {(band: Band, viewport: Viewport) => void} */
  #drawLabel({ lane, top, height, above }, { width }) {
    const { text, muted, line } = this.#colours;
    const middle = top + height / 2 + 1;
    if (above > 0) {
      this.#box(line, 0, top - above, width, 1);
      const scale = lane.series ? `, 0 to ${decimal(lane.series.peak)} ${lane.series.unit}` : "";
      this.#text(lane.group + scale, 10, lane.compact ? middle : top - above / 2 + 1, text);
    }
    this.#pen.textAlign = "right";
    this.#text(lane.label, LABEL_WIDTH - 6, middle, muted);
    this.#pen.textAlign = "left";
  }

  /** @type {(viewport: Viewport, highlights: Highlights) => void} */
  #drawLanes(viewport, highlights) {
    const strips = viewport.bands.flatMap(({ lane, top, height }) =>
      lane.track ? { tracks: [lane.track()], top, height } : [],
    );
    this.#lanes.update(strips, viewport.view, { width: viewport.plotWidth, height: viewport.height });
    this.#lanes.copyTo(this.#pen, LABEL_WIDTH, 0);
    for (const band of viewport.bands) {
      const { series, track, ticks } = band.lane;
      if (series) this.#drawSeries(viewport, band, series);
      if (ticks) this.#drawTicks(viewport, band, ticks);
      if (!track) continue;
      this.#drawDetail(viewport, band, track());
      if (highlights.marks) this.#drawMarks(viewport, band, highlights.marks(track()));
      if (highlights.chosen !== undefined) this.#drawChosen(viewport, band, track(), highlights.chosen);
    }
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
  #drawDetail(viewport, { top, height }, track) {
    const [first, last] = viewport.view.map((time) => track.seek(time));
    if ((last - first) * DETAIL_WIDTH > viewport.plotWidth) return;
    this.#pen.font = MONO;
    const characterWidth = this.#pen.measureText("m").width;
    for (let index = first; index <= last && index < track.length; index++) {
      const tag = track.tags[index];
      const left = Math.max(LABEL_WIDTH, viewport.x(track.starts[index]));
      const right = Math.min(viewport.width + 1, viewport.x(track.ends[index]));
      if (tag === UNTAGGED || right - left < DETAIL_WIDTH) continue;
      if (track.tags[index + 1] !== tag)
        this.#box(this.#colours.surface, Math.round(right) - 1, top, 1, height);
      const room = Math.floor((right - left - 6) / characterWidth);
      if (room < LEAST_LABEL_CHARACTERS) continue;
      const label = this.#scene.subjects?.label(tag) ?? "";
      this.#pen.fillStyle = this.#inks[track.paints[index]];
      this.#pen.fillText(
        label.length > room ? `${label.slice(0, room - 1)}…` : label,
        left + 3,
        top + height / 2 + 1,
      );
    }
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

  /** @type {(viewport: Viewport, band: Band, track: Track, tag: number) => void} */
  #drawChosen(viewport, { top, height }, track, tag) {
    const span = this.#scene.subjects?.span(tag);
    if (!span || !track.holds(tag, span)) return;
    const [left, right] = span.map((time) => clamp(viewport.x(time), 0, viewport.width + 4));
    this.#outline(this.#colours.text, left - 1, top - 1, right - left + 2, height + 2);
  }

  /** @type {(viewport: Viewport, band: Band, series: Series & {peak: number}) => void} */
  #drawSeries(viewport, { top, height }, { times, values, peak }) {
    const [first, end] = viewport.view.map((time) =>
      partitionPoint(times.length, (index) => times[index] <= time),
    );
    const bottom = top + height;
    const outline = new Path2D();
    let y = bottom;
    outline.moveTo(0, bottom);
    for (let index = Math.max(0, first - 1); index < end; index++) {
      const x = Math.max(0, viewport.x(times[index]));
      outline.lineTo(x, y);
      y = bottom - (height * values[index]) / (peak || 1);
      outline.lineTo(x, y);
    }
    outline.lineTo(viewport.width + 1, y);
    outline.lineTo(viewport.width + 1, bottom);
    Object.assign(this.#pen, {
      fillStyle: this.#colours.colour("vmem"),
      strokeStyle: this.#colours.colour("vmem"),
      lineWidth: 1,
    });
    this.#pen.stroke(outline);
    this.#pen.globalAlpha = 0.35;
    this.#pen.fill(outline);
    this.#pen.globalAlpha = 1;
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
