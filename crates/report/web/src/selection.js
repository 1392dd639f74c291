// What a pick means: rows of the listing, which every pane shows, or one wave or iteration of the timeline.

import { fileName, loopRows } from "./profile.js";
import { parseIndex, parseSpan } from "./store.js";
import { stretchOf } from "./stretch.js";

/** @import { Profile } from "./profile.js" */

/**
 * @typedef {object} Picked
 * @property {string} title
 * @property {Set<number>} rows
 * @property {number} [chief] the row to scroll to
 * @property {{file: number, line: number}} [source] the line to scroll to
 * @property {Finding} [finding]
 * @property {number} [cause] only the rows' cycles of this cause are meant
 * @property {number} [loop]
 * @property {number} [wave]
 * @property {number} [iteration]
 * @property {Span} [among] the lengths of the iterations that are stepped through
 * @property {Focus} [focus]
 */

/** @typedef {Omit<Picked, "rows"> & {rows: number[]}} Choice */

/** @type {<Item>(items: Item[], text: string | undefined) => Item | undefined} */
const itemAt = (items, text) => items[parseIndex(text, items.length) ?? -1];

/** @type {(rows: number[], cost: (row: number) => number) => number | undefined} */
const costliest = (rows, cost) => rows.reduce((best, row) => (cost(row) > cost(best) ? row : best), rows[0]);

/** @type {(row: Row, cause: number) => number} */
export const cyclesOfCause = (row, cause) => row.causes.find(([which]) => which === cause)?.[1] ?? 0;

/** @type {Record<string, (profile: Profile, fields: string[]) => Choice | undefined>} */
const KINDS = {
  row({ dispatch }, [index]) {
    const row = itemAt(dispatch.rows, index);
    return row && { title: row.text, rows: [Number(index)] };
  },
  finding({ dispatch }, [index]) {
    const finding = itemAt(dispatch.findings, index);
    if (!finding) return undefined;
    const { title, rows, loop } = finding;
    if (!finding.aboutRegion) return { title, finding, rows, chief: rows.at(0) };
    if (loop !== null) {
      const inLoop = loopRows(dispatch.loops[loop]);
      return { title, finding, loop, rows: inLoop, chief: inLoop.at(0) };
    }
    const outside = (/** @type {number} */ row) =>
      dispatch.rows[row].hits > 0 && dispatch.rows[row].loop === undefined;
    return { title, finding, rows: [...dispatch.rows.keys()].filter(outside) };
  },
  loop({ dispatch }, [index]) {
    const loop = itemAt(dispatch.loops, index);
    return (
      loop && { title: loop.name, loop: Number(index), rows: loopRows(loop), chief: loop.runs.at(0)?.[0] }
    );
  },
  call({ calls }, [index]) {
    const call = itemAt(calls(), index);
    return call && { title: call.name, rows: call.rows };
  },
  cause({ dispatch }, [index]) {
    const cause = itemAt(dispatch.causes, index);
    /** @param {number} row */
    const cost = (row) => cyclesOfCause(dispatch.rows[row], Number(index));
    const rows = [...dispatch.rows.keys()].filter(cost);
    return cause && { title: cause.label, cause: Number(index), rows, chief: costliest(rows, cost) };
  },
  line({ lines, sources }, fields) {
    const [file, line] = fields.map(Number);
    const cost = lines.get(file)?.get(line);
    return (
      cost && { title: `${fileName(sources[file].path)}:${line}`, rows: cost.rows, source: { file, line } }
    );
  },
  wave({ dispatch, executions, waveWithId }, [id]) {
    const wave = waveWithId.get(parseIndex(id, Infinity) ?? -1);
    if (wave === undefined) return undefined;
    const { begin, end, count, rowGaps } = dispatch.waves[wave];
    /** @type {Focus | undefined} */
    const focus = count > 0 ? { tag: executions.firsts[wave], span: [begin, end] } : undefined;
    return { title: `Wave ${id}`, wave, focus, rows: [], chief: rowGaps.at(0)?.[0] };
  },
  iteration(profile, [id, ...among]) {
    const { dispatch, executions } = profile;
    const { iterations } = executions;
    const iteration = parseIndex(id, iterations.length);
    if (iteration === undefined) return undefined;
    const [wave, loop] = [iterations.wave[iteration], iterations.loop[iteration]];
    const span = iterations.span(iteration);
    return {
      title: `${dispatch.loops[loop].name}, iteration ${iterations.number[iteration]}`,
      wave,
      loop,
      iteration,
      among: parseSpan(among.join(":")),
      focus: { tag: executions.head(executions.seek(wave, span[0])), span },
      rows: [],
      chief: stretchOf(profile, [wave], span).rows.find(({ row }) => row >= 0)?.row,
    };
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
  if (!choice) return { title: "", rows: new Set() };
  const executed = profile.executions.row[parseIndex(at, profile.executions.length) ?? -1];
  const chief =
    (executed >= 0 ? executed : choice.chief) ??
    costliest(choice.rows, (row) => profile.dispatch.rows[row].cycles);
  const stack = chief === undefined ? [] : profile.stack(chief);
  const readable = stack.find((frame) => profile.sources[frame.file].embedded) ?? stack.at(0);
  return { ...choice, rows: new Set(choice.rows), chief, source: choice.source ?? readable };
}
