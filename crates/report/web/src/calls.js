// The tree behind the flame graph.

/** @import { Profile } from "./profile.js" */

/**
 * A box of the flame graph.
 * @typedef {object} Call
 * @property {number} id
 * @property {string} name
 * @property {number[]} rows
 * @property {number} cycles
 * @property {Map<string, Call>} children
 */

/** Of a deeper nest, the outer levels are left out. */
const DEEPEST = 64;

/** @param {Row} row */
export const mnemonic = (row) => row.text.split(" ", 1)[0];

/**
 * Inlined functions, the source line and the opcode. Loops stand in where there is no line.
 * @type {(profile: Profile, row: number) => string[]}
 */
function callPath(profile, row) {
  const { loops, rows } = profile.dispatch;
  const stack = profile.stack(row);
  const inlined = stack
    .slice(0, -1)
    .map((frame) => frame.function || profile.place(frame))
    .reverse();
  const places =
    stack.length > 0
      ? [...inlined, profile.place(stack[0])]
      : profile.loopsAt(row).map((loop) => loops[loop].name);
  return [...places.slice(-DEEPEST), mnemonic(rows[row])];
}

/**
 * Every box, by id; the first is the root.
 * @type {(profile: Profile) => Call[]}
 */
export function buildCalls(profile) {
  /** @type {Call[]} */
  const calls = [];
  /** @param {string} name */
  const create = (name) =>
    calls[calls.push({ id: calls.length, name, rows: [], cycles: 0, children: new Map() }) - 1];
  const root = create(profile.entry.name);
  for (const [index, { cycles }] of profile.dispatch.rows.entries()) {
    if (cycles === 0) continue;
    const path = [root];
    for (const name of callPath(profile, index)) {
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
