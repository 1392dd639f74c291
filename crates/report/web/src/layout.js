// Where things are on the timeline's canvas, in CSS pixels.

import { clamp, partitionPoint, sum } from "./numbers.js";

export const LABEL_WIDTH = 164;
export const OVERVIEW_HEIGHT = 30;
/** The lanes start under the overview strip and the axis. */
export const LANES_TOP = OVERVIEW_HEIGHT + 22;
const GROUP_HEIGHTS = { compact: 4, headed: 17 };
/** The room under each lane, where the selection is marked. */
export const LANE_GAP = 4;

const TRACK_HEIGHTS = { least: 13, most: 34 };
const SERIES_HEIGHTS = { least: 28, most: 120 };

/** @typedef {{lane: Lane, top: number, height: number, above: number}} Band `above` is the room for a new group */

/**
 * Stacks the lanes, as tall as they can be while all of them fit in `room`.
 * @param {Lane[]} lanes
 * @param {number} room
 * @returns {Band[]}
 */
export function stackLanes(lanes, room) {
  const above = lanes.map(({ group, compact }, index) =>
    group === lanes[index - 1]?.group ? 0 : GROUP_HEIGHTS[compact ? "compact" : "headed"],
  );
  const { least, most } = lanes.some((lane) => lane.series) ? SERIES_HEIGHTS : TRACK_HEIGHTS;
  const fitting = (room - sum(above)) / lanes.length - LANE_GAP;
  const height = clamp(Math.floor(fitting), least, most);
  let bottom = 0;
  return lanes.map((lane, index) => {
    const top = bottom + above[index];
    bottom = top + height + LANE_GAP;
    return { lane, top, height, above: above[index] };
  });
}

/** One frame's mapping between the canvas and the scene. */
export class Viewport {
  /**
   * @param {{width: number, height: number, scroll: number}} box
   * @param {Span} view
   * @param {Band[]} bands
   */
  constructor({ width, height, scroll }, view, bands) {
    this.width = width;
    this.height = height;

    this.view = view;
    this.plotWidth = Math.max(1, width - LABEL_WIDTH);
    this.timePerPixel = (view[1] - view[0]) / this.plotWidth;
    const first = partitionPoint(
      bands.length,
      (index) => bands[index].top + bands[index].height + LANE_GAP < scroll,
    );
    const end = partitionPoint(
      bands.length,
      (index) => bands[index].top - bands[index].above < scroll + height - LANES_TOP,
    );
    /** The bands in sight, with tops on the canvas. */
    this.bands = bands.slice(first, end).map((band) => ({ ...band, top: band.top - scroll + LANES_TOP }));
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
    return y < LANES_TOP
      ? undefined
      : this.bands.find(({ top, height }) => y >= top && y < top + height + LANE_GAP);
  }
}
