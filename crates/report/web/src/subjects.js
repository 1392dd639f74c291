// Executions as the things that the timeline names, marks and selects.

import { mnemonic } from "./calls.js";
import { clamp, counted, whole } from "./numbers.js";
import { seatName } from "./profile.js";
import { parseIndex } from "./store.js";
import { nearestIterations, visitWave, waveTour } from "./tours.js";

/** @import { Context } from "./context.js" */
/** @import { Profile } from "./profile.js" */

/**
 * The cycles of one execution by cause, in order of time.
 * @type {(profile: Profile, id: number) => [cause: number, cycles: number][]}
 */
export function partsOf({ executions, idle }, id) {
  /** @type {Map<number, number>} */
  const parts = new Map();
  /** @type {(cause: number, cycles: number) => unknown} */
  const add = (cause, cycles) => cycles > 0 && parts.set(cause, (parts.get(cause) ?? 0) + cycles);
  for (let record = id; record < executions.next(id); record++) {
    add(idle, executions.idle[record]);
    add(executions.stallCause[record], executions.stall[record]);
    add(executions.issueCause[record], executions.issue[record]);
  }
  return [...parts];
}

/** @type {(context: Context, id: number) => string[]} */
function describe({ dispatch, profile }, id) {
  const { executions } = profile;
  const row = executions.row[id];
  const wave = dispatch.waves[executions.waveOf(id)];
  const frame = row < 0 ? undefined : profile.stack(row).at(0);
  return [
    row < 0 ? "Unknown instruction" : dispatch.rows[row].text,
    ...partsOf(profile, id).map(
      ([cause, time]) => `${dispatch.causes[cause].label}: ${counted(time, "cycle")}`,
    ),
    `At cycle ${whole(executions.span(id)[0])} in wave ${wave.id}, on ${seatName(wave)}`,
    frame ? profile.place(frame) : "",
  ].filter(Boolean);
}

/**
 * The selected execution.
 * @param {Context} context
 */
export function chosenExecution({ state, profile: { executions } }) {
  const id = parseIndex(state.at, executions.length);
  return id === undefined ? undefined : executions.head(id);
}

/** @type {(context: Context, id: number, keepPick?: boolean) => void} */
export function chooseExecution(context, id, keepPick) {
  const row = context.profile.executions.row[id];
  context.store.set({ at: String(id), pick: keepPick ? context.state.pick : row < 0 ? "" : `row:${row}` });
}

/** @type {(context: Context) => Subjects} */
export function executionSubjects(context) {
  const { executions, idle } = context.profile;
  const { row, continues, stall, stallCause, issue, issueCause } = executions;
  const opcodes = context.dispatch.rows.map(mnemonic);
  /** @type {(id: number, cause: number) => number} */
  const timeOf = (id, cause) =>
    (cause === idle ? executions.idle[id] : 0) +
    (cause === stallCause[id] ? stall[id] : 0) +
    (cause === issueCause[id] ? issue[id] : 0) +
    (continues[id + 1] ? timeOf(id + 1, cause) : 0);
  return {
    count: executions.length,
    label: (id) => opcodes[row[id]] ?? "",
    describe: (id) => describe(context, id),
    span: (id) => executions.span(id),
    marked() {
      const { rows, cause } = context.picked;
      if (cause !== undefined)
        return (id, paint) =>
          paint === undefined ? !continues[id] && timeOf(id, cause) > 0 : paint === cause;
      if (rows.size === 0) return undefined;
      const selected = Uint8Array.from(opcodes, (_, index) => Number(rows.has(index)));
      return (id) => selected[row[id]] === 1 && !continues[id];
    },
    markedTime(id) {
      const [{ cause }, [from, to]] = [context.picked, executions.span(id)];
      return cause === undefined ? to - from : timeOf(id, cause);
    },
    choose: (id, keepPick) => chooseExecution(context, id, keepPick),
    chooseWhole: (id) => visitWave(context, context.dispatch.waves[executions.waveOf(id)]),
    chosen: () => chosenExecution(context),
    focus: () => context.picked.focus,
    neighbour(id, direction) {
      const wave = executions.waveOf(id);
      const [first, end] = [executions.firsts[wave], executions.firsts[wave + 1]];
      return executions.head(clamp(direction > 0 ? executions.next(id) : id - 1, first, end - 1));
    },
    origin: (id) => executions.producer(id),
    tour() {
      const { loop, wave } = context.picked;
      if (loop !== undefined && executions.iterations.length > 0) return nearestIterations(context);
      return wave === undefined ? undefined : waveTour(context, wave);
    },
    iterations: () => nearestIterations(context),
  };
}
