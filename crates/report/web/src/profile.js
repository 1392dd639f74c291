// One dispatch, with the look-ups that the panes share.

import { buildCalls } from "./calls.js";
import { groupBy, lazy, sum } from "./numbers.js";

/** @import { Executions } from "./executions.js" */

/**
 * What one source line costs.
 * @typedef {object} LineCost
 * @property {number[]} rows its instructions, with those of the calls inlined there
 * @property {number} self
 * @property {number} inclusive
 */

const NO_CODE = "The trace was matched to no code, so its instructions, loops and lines are not known.";

/** @param {string} path */
export const fileName = (path) => path.slice(path.search(/[^/\\]*$/));

/** @param {Wave} wave */
export const simdName = (wave) => `SE${wave.engine} CU${wave.cu} SIMD${wave.simd}`;

/** @param {Wave} wave */
export const seatName = (wave) => `${simdName(wave)}, slot ${wave.slot}`;

/** @type {(loop: Loop) => number[]} */
export const loopRows = (loop) =>
  loop.runs.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, index) => first + index));

export class Profile {
  /**
   * @param {Page} page
   * @param {DispatchEntry} entry
   * @param {Dispatch} dispatch
   * @param {Executions} executions
   */
  constructor(page, entry, dispatch, executions) {
    this.sources = entry.sources.map((index) => page.sources[index]);
    this.entry = entry;
    this.dispatch = dispatch;
    this.executions = executions;
    this.producers = groupBy(dispatch.waits, (wait) => wait.wait);
    this.waiters = groupBy(dispatch.waits, (wait) => wait.producer);
    this.lines = this.#costLines();
    this.calls = lazy(() => buildCalls(this));
    this.idle = dispatch.causes.findIndex((cause) => cause.family === "idle");
    this.waveWithId = new Map(dispatch.waves.map((wave, index) => [wave.id, index]));
    /** Why the page can say nothing about the code, if that is so. */
    this.lack = dispatch.rows.length > 0 ? undefined : entry.waves > 0 ? NO_CODE : dispatch.selection;
    /** Why it can say nothing about what the waves did in the code. */
    this.lackOfWaves = entry.waves > 0 ? this.lack : dispatch.selection;
  }

  /**
   * The loops around a row, outermost first.
   * @param {number} row
   */
  loopsAt(row) {
    const loops = [];
    for (let next = this.dispatch.rows[row].loop ?? null; next !== null;) {
      loops.push(next);
      next = this.dispatch.loops[next].parent;
    }
    return loops.reverse();
  }

  /**
   * The frames of a row, innermost first.
   * @param {number} row
   */
  stack(row) {
    const frames = [];
    for (let next = this.dispatch.rows[row].frame ?? null; next !== null;) {
      frames.push(this.dispatch.frames[next]);
      next = this.dispatch.frames[next].parent;
    }
    return frames;
  }

  /** @param {Frame} frame */
  place(frame) {
    return `${fileName(this.sources[frame.file].path)}:${frame.line}`;
  }

  /** @param {number[]} rows */
  cyclesOf(rows) {
    return sum(rows.map((row) => this.dispatch.rows[row].cycles));
  }

  /**
   * The cycles of some rows by cause, in the order of the causes.
   * @param {number[]} rows
   * @returns {[cause: number, cycles: number][]}
   */
  causesOf(rows) {
    const totals = this.dispatch.causes.map(() => 0);
    for (const row of rows)
      for (const [cause, cycles] of this.dispatch.rows[row].causes) totals[cause] += cycles;
    return [...totals.entries()].filter(([, cycles]) => cycles > 0);
  }

  #costLines() {
    /** @type {Map<number, Map<number, LineCost>>} By file, then by line. */
    const files = new Map();
    for (const [index, { cycles }] of this.dispatch.rows.entries()) {
      for (const [depth, { file, line }] of this.stack(index).entries()) {
        const lines = files.get(file) ?? /** @type {Map<number, LineCost>} */ (new Map());
        const cost = lines.get(line) ?? { rows: [], self: 0, inclusive: 0 };
        files.set(file, lines.set(line, cost));
        // A line that is inlined into itself counts once.
        if (cost.rows.at(-1) === index) continue;
        cost.rows.push(index);
        cost.inclusive += cycles;
        if (depth === 0) cost.self += cycles;
      }
    }
    return files;
  }
}
