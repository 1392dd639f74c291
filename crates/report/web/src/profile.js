// One dispatch, with the look-ups that the panes share.

import { groupBy, sum } from "./numbers.js";

/** @import { Executions } from "./executions.js" */

/**
 * What one source line costs.
 * @typedef {object} LineCost
 * @property {number[]} rows its instructions, with those of the calls inlined there
 * @property {number} self
 * @property {number} inclusive
 */

/**
 * A box of the flame graph.
 * @typedef {object} Call
 * @property {number} id
 * @property {string} name
 * @property {number[]} rows
 * @property {number} cycles
 * @property {Map<string, Call>} children
 */

/** @param {string} path */
export const fileName = (path) => path.slice(path.search(/[^/\\]*$/));

/** @param {Row} row */
export const mnemonic = (row) => row.text.split(" ", 1)[0];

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
    /** @type {Loop[][]} The loops around each row, outermost first. */
    this.loopsAt = dispatch.rows.map(() => []);
    for (const loop of dispatch.loops.toSorted((a, b) => a.depth - b.depth)) {
      for (const row of loopRows(loop)) this.loopsAt[row].push(loop);
    }
    this.lines = this.#costLines();
    this.calls = this.#buildCalls();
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

  /** Every box of the flame graph, by id; the first is the root. */
  #buildCalls() {
    /** @type {Call[]} */
    const calls = [];
    /** @param {string} name */
    const create = (name) =>
      calls[calls.push({ id: calls.length, name, rows: [], cycles: 0, children: new Map() }) - 1];
    const root = create(this.entry.kernel);
    for (const [index, { cycles }] of this.dispatch.rows.entries()) {
      if (cycles === 0) continue;
      const path = [root];
      for (const name of this.#callPath(index)) {
        const { children } = path[path.length - 1];
        const call = children.get(name) ?? create(name);
        children.set(name, call);
        path.push(call);
      }
      for (const call of path) {
        call.rows.push(index);
        call.cycles += cycles;
      }
    }
    return calls;
  }

  /**
   * Inlined functions, the source line and the opcode. Loops stand in where there is no line.
   * @param {number} row
   */
  #callPath(row) {
    const stack = this.stack(row);
    const inlined = stack
      .slice(0, -1)
      .map((frame) => frame.function || this.place(frame))
      .reverse();
    const places =
      stack.length > 0 ? [...inlined, this.place(stack[0])] : this.loopsAt[row].map((loop) => loop.name);
    return [...places, mnemonic(this.dispatch.rows[row])];
  }
}
