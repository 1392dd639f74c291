// Where things are on the timeline's canvas, in CSS pixels.

import { clamp, partitionPoint } from "./numbers.js";

/** @import { Placed } from "./arrangement.js" */

export const LABEL_WIDTH = 188;
export const OVERVIEW_HEIGHT = 26;
/** The lanes start under the overview strip and the axis. */
export const LANES_TOP = OVERVIEW_HEIGHT + 20;
/** The room under each lane, where the selection is marked. */
export const LANE_GAP = 3;
/** The room above a new group. */
export const GROUP_GAP = 3;

const TRACK_HEIGHTS = { least: 13, most: 34 };
const CHART_HEIGHTS = { least: 26, most: 160 };
/** Beside tracks, a chart is as tall as this many of them. */
const TRACKS_PER_CHART = 2;
/** Pinned lanes beyond this share of the room scroll with the others. */
const MOST_PINNED = 0.7;

/** @typedef {Placed & {top: number, height: number, startsGroup: boolean}} Band */
/** @typedef {{pinned: Band[], scrolled: Band[]}} Stack */

/** @param {Band[]} bands */
export function heightOf(bands) {
  const last = bands.at(-1);
  return last ? last.top + last.height + LANE_GAP : 0;
}

/**
 * Stacks the lanes, as tall as they can be while all of them fit in `room`.
 * @type {(lanes: Placed[], room: number) => Stack}
 */
export function stackLanes(lanes, room) {
  const charts = lanes.filter(({ lane }) => lane.chart).length;
  const groups = new Set(lanes.map(({ groupId, pinned }) => `${groupId} ${pinned}`)).size;
  const free = room - groups * GROUP_GAP - lanes.length * LANE_GAP;
  const fitting = Math.floor(free / (lanes.length + charts * (TRACKS_PER_CHART - 1)));
  const track = clamp(fitting, TRACK_HEIGHTS.least, TRACK_HEIGHTS.most);
  const chart = clamp(
    TRACKS_PER_CHART * (charts < lanes.length ? track : fitting),
    CHART_HEIGHTS.least,
    CHART_HEIGHTS.most,
  );
  /** @param {Placed[]} some */
  const stack = (some) => {
    let bottom = 0;
    return some.map((placed, index) => {
      const startsGroup = placed.groupId !== some[index - 1]?.groupId;
      const [top, height] = [bottom + (startsGroup ? GROUP_GAP : 0), placed.lane.chart ? chart : track];
      bottom = top + height + LANE_GAP;
      return { ...placed, top, height, startsGroup };
    });
  };
  const pinned = stack(lanes.filter((placed) => placed.pinned)).filter(
    ({ top, height }) => top + height <= MOST_PINNED * room,
  );
  const held = new Set(pinned.map(({ id }) => id));
  return { pinned, scrolled: stack(lanes.filter(({ id }) => !held.has(id))) };
}

/** One frame's mapping between the canvas and the scene. */
export class Viewport {
  /**
   * @param {{width: number, height: number, scroll: number}} box
   * @param {Span} view
   * @param {Stack} stack
   */
  constructor({ width, height, scroll }, view, { pinned, scrolled }) {
    this.width = width;
    this.height = height;

    this.view = view;
    this.plotWidth = Math.max(1, width - LABEL_WIDTH);
    this.timePerPixel = (view[1] - view[0]) / this.plotWidth;
    /** Where the lanes that scroll begin. */
    this.scrolledTop = LANES_TOP + heightOf(pinned);
    /** @type {(bands: Band[], shift: number) => Band[]} */
    const moved = (bands, shift) => bands.map((band) => ({ ...band, top: band.top + shift }));
    const shift = this.scrolledTop - scroll;
    const first = partitionPoint(scrolled.length, (at) => scrolled[at].top + scrolled[at].height <= scroll);
    const end = partitionPoint(scrolled.length, (at) => scrolled[at].top + shift < height);
    /** The bands in sight, with tops on the canvas. */
    this.pinned = moved(pinned, LANES_TOP);
    this.scrolled = moved(scrolled.slice(first, end), shift);
  }

  /** @param {number} time */
  x(time) {
    return LABEL_WIDTH + (time - this.view[0]) / this.timePerPixel;
  }

  /** @param {number} x */
  time(x) {
    return this.view[0] + (x - LABEL_WIDTH) * this.timePerPixel;
  }

  /** @param {number} y */
  bandAt(y) {
    const bands = y < this.scrolledTop ? this.pinned : this.scrolled;
    return bands.find(({ top, height }) => y >= top && y < top + height + LANE_GAP);
  }
}
