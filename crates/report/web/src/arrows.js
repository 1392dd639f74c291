// Arrows in a gutter beside the listing.

import { svg } from "./dom.js";
import { largest } from "./numbers.js";
import { ROW_HEIGHT } from "./rows.js";

const LANE_WIDTH = 6;
const HEAD = 4;

/**
 * One stem with a head at each target. Ends are positions in the list.
 * @typedef {object} Arrow
 * @property {number} from
 * @property {number[]} targets
 * @property {string} kind its CSS class
 */

/** @typedef {Arrow & {top: number, bottom: number, lane: number}} PlacedArrow */

export class Gutter {
  /** @type {PlacedArrow[]} */
  #arrows;

  /**
   * @param {string} name
   * @param {Arrow[]} arrows
   * @param {number} mostLanes arrows share the outermost lane when more would be needed
   */
  constructor(name, arrows, mostLanes) {
    this.name = name;
    this.#arrows = arrows.map((arrow) => {
      const ends = [arrow.from, ...arrow.targets].sort((a, b) => a - b);
      return { ...arrow, top: ends[0], bottom: ends[ends.length - 1], lane: 0 };
    });
    // Short arrows choose first, so that long ones go around them.
    this.#arrows.sort((a, b) => a.bottom - a.top - (b.bottom - b.top));
    /** @type {Uint8Array[]} Which rows of each lane are taken. */
    const lanes = [];
    const length = largest(this.#arrows.map((arrow) => arrow.bottom)) + 1;
    for (const arrow of this.#arrows) {
      const free = lanes.findIndex((lane) => !lane.subarray(arrow.top, arrow.bottom + 1).includes(1));
      arrow.lane = Math.min(free < 0 ? lanes.length : free, mostLanes - 1);
      (lanes[arrow.lane] ??= new Uint8Array(length)).fill(1, arrow.top, arrow.bottom + 1);
    }
    this.width = lanes.length === 0 ? 0 : (lanes.length + 1) * LANE_WIDTH + HEAD;
  }

  /**
   * The arrows that cross the rows from `first` to before `end`.
   * @param {number} first
   * @param {number} end
   * @param {number} cursor the row whose arrows stand out
   */
  draw(first, end, cursor) {
    /** @param {PlacedArrow} arrow */
    const active = (arrow) => arrow.from === cursor || arrow.targets.includes(cursor);
    const paths = this.#arrows
      .filter((arrow) => arrow.bottom >= first && arrow.top < end)
      .sort((a, b) => Number(active(a)) - Number(active(b)))
      .map((arrow) =>
        svg("path", { class: `${arrow.kind} ${active(arrow) ? "active" : ""}`, d: this.#path(arrow, first) }),
      );
    const height = (end - first) * ROW_HEIGHT;
    const drawing = svg(
      "svg",
      { class: `gutter ${this.name}`, width: this.width, height, "aria-hidden": true },
      paths,
    );
    drawing.style.top = `${first * ROW_HEIGHT}px`;
    return drawing;
  }

  /** @type {(arrow: PlacedArrow, first: number) => string} */
  #path(arrow, first) {
    const tip = this.width - 1.5;
    const stem = tip - HEAD - (arrow.lane + 0.5) * LANE_WIDTH;
    /** @param {number} position */
    const y = (position) => (position - first + 0.5) * ROW_HEIGHT + 0.5;
    const heads = arrow.targets.map(
      (target) => `M${stem} ${y(target)}H${tip}m${-HEAD} -3l${HEAD} 3l${-HEAD} 3`,
    );
    return `M${tip} ${y(arrow.from)}H${stem}M${stem} ${y(arrow.top)}V${y(arrow.bottom)}${heads.join("")}`;
  }
}
