// Whatever is picked in one pane comes down to rows of the listing, and every pane shows those.

import { fileName, loopRows } from "./profile.js";
import { parseIndex } from "./store.js";

/** @import { Profile } from "./profile.js" */

/**
 * @typedef {object} Picked
 * @property {string} title
 * @property {boolean} [aboutOccupancy]
 * @property {Set<number>} rows
 * @property {number | undefined} chief the row to scroll to
 * @property {{file: number, line: number} | undefined} source the line to scroll to
 */

/** @typedef {Pick<Picked, "title"> & Partial<Omit<Picked, "rows">> & {rows: number[]}} Choice */

/** @type {<Item>(items: Item[], text: string | undefined) => Item | undefined} */
const itemAt = (items, text) => items[parseIndex(text, items.length) ?? -1];

/** @type {(rows: number[], cost: (row: number) => number) => number | undefined} */
const costliest = (rows, cost) => rows.reduce((best, row) => (cost(row) > cost(best) ? row : best), rows[0]);

/** @type {Record<string, (profile: Profile, fields: string[]) => Choice | undefined>} */
const KINDS = {
  row({ dispatch }, [index]) {
    const row = itemAt(dispatch.rows, index);
    return row && { title: row.text, rows: [Number(index)] };
  },
  finding({ dispatch }, [index]) {
    const finding = itemAt(dispatch.findings, index);
    return finding && { ...finding, chief: finding.rows.at(0) };
  },
  loop({ dispatch }, [index]) {
    const loop = itemAt(dispatch.loops, index);
    return loop && { title: loop.name, rows: loopRows(loop), chief: loop.runs.at(0)?.[0] };
  },
  call({ calls }, [index]) {
    const call = itemAt(calls, index);
    return call && { title: call.name, rows: call.rows };
  },
  cause({ dispatch }, [index]) {
    const cause = itemAt(dispatch.causes, index);
    /** @param {number} row */
    const cost = (row) => dispatch.rows[row].causes.find(([which]) => which === Number(index))?.[1] ?? 0;
    const rows = [...dispatch.rows.keys()].filter(cost);
    return cause && { title: cause.label, rows, chief: costliest(rows, cost) };
  },
  line({ lines, sources }, fields) {
    const [file, line] = fields.map(Number);
    const cost = lines.get(file)?.get(line);
    return (
      cost && { title: `${fileName(sources[file].path)}:${line}`, rows: cost.rows, source: { file, line } }
    );
  },
};

/**
 * What a pick such as `finding:0` or `line:2:40` selects. One that names nothing selects nothing.
 * @param {Profile} profile
 * @param {string} pick
 * @param {string} at the selected execution, whose row then is the chief one
 * @returns {Picked}
 */
export function resolvePick(profile, pick, at) {
  const [kind, ...fields] = pick.split(":");
  const choice = Object.hasOwn(KINDS, kind) ? KINDS[kind](profile, fields) : undefined;
  if (!choice) return { title: "", rows: new Set(), chief: undefined, source: undefined };
  const executed = profile.executions.row[parseIndex(at, profile.executions.length) ?? -1];
  const chief =
    (executed >= 0 ? executed : choice.chief) ??
    costliest(choice.rows, (row) => profile.dispatch.rows[row].cycles);
  const stack = chief === undefined ? [] : profile.stack(chief).filter((frame) => frame.line > 0);
  const readable = stack.find((frame) => profile.sources[frame.file].embedded) ?? stack.at(0);
  return { ...choice, rows: new Set(choice.rows), chief, source: choice.source ?? readable };
}
