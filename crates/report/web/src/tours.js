// Moving from iteration to iteration, and from wave to wave.

import { best } from "./numbers.js";
import { parseIndex, parseSpan } from "./store.js";

/** @import { Context } from "./context.js" */

/**
 * The innermost iteration around an execution.
 * @type {(context: Context, id: number) => number | undefined}
 */
export function iterationAround({ profile: { executions } }, id) {
  const { length, wave, start, cycles } = executions.iterations;
  const [own, [time]] = [executions.waveOf(id), executions.span(id)];
  return best(length, (at) =>
    wave[at] === own && start[at] <= time && time < start[at] + cycles[at] ? -cycles[at] : -Infinity,
  );
}

/**
 * The way through a loop's iterations, wave by wave.
 * @param {Context} context
 * @param {number} loop
 * @param {Span} [among] the least and the most cycles of the iterations to visit
 * @param {number} [current] the iteration to go on from
 * @returns {Tour}
 */
export function iterationTour(context, loop, among, current) {
  const { iterations } = context.profile.executions;
  const { length, cycles, start, wave } = iterations;
  /** @param {number} id */
  const belongs = (id) =>
    iterations.loop[id] === loop && (!among || (cycles[id] >= among[0] && cycles[id] <= among[1]));
  /** @param {(id: number) => number} score */
  const go = (score) => {
    const found = best(length, (id) => (belongs(id) ? score(id) : -Infinity));
    if (found !== undefined) context.visit(["iteration", found, ...(among ?? [])].join(":"));
  };
  const [shownFrom] = parseSpan(context.state.view) ?? [0];
  const pickedWave = context.picked.wave;
  /** @param {number} id */
  const nearness = (id) =>
    pickedWave === undefined || wave[id] === pickedWave
      ? -Math.abs(start[id] - shownFrom)
      : -Number.MAX_VALUE;
  return {
    noun: "iteration",
    step: (direction) =>
      go(
        current === undefined
          ? nearness
          : (id) => (direction * (id - current) > 0 ? -direction * id : -Infinity),
      ),
    longest: () => go((id) => cycles[id]),
  };
}

/**
 * The way through the iterations of the loop that the selection is in, or else of the dearest loop.
 * @type {(context: Context) => Tour | undefined}
 */
export function nearestIterations(context) {
  const { picked, profile, dispatch, state } = context;
  const at = parseIndex(state.at, profile.executions.length);
  const current = picked.iteration ?? (at === undefined ? undefined : iterationAround(context, at));
  const loop =
    current === undefined
      ? (picked.loop ?? dispatch.rows[picked.chief ?? -1]?.loop ?? chiefLoop(dispatch))
      : profile.executions.iterations.loop[current];
  return loop === undefined ? undefined : iterationTour(context, loop, picked.among, current);
}

/** @param {Dispatch} dispatch */
export const chiefLoop = ({ mainLoop, loops }) =>
  mainLoop ?? best(loops.length, (loop) => loops[loop].cycles);

/**
 * Picks a wave, and frames it if it is drawn.
 * @type {(context: Context, wave: Wave, panel?: string) => void}
 */
export function visitWave(context, { id, count }, panel = context.state.panel) {
  if (count > 0) context.visit(`wave:${id}`, { panel });
  else context.store.set({ pick: `wave:${id}`, at: "", panel });
}

/** @type {(context: Context, current: number) => Tour} */
export function waveTour(context, current) {
  const { waves } = context.dispatch;
  /** @param {(wave: Wave) => number} score */
  const go = (score) => {
    const found = best(waves.length, (index) => score(waves[index]));
    if (found !== undefined) visitWave(context, waves[found]);
  };
  return {
    noun: "wave",
    step: (direction) =>
      go(({ id }) => (direction * (id - waves[current].id) > 0 ? -direction * id : -Infinity)),
    longest: () => go((wave) => (wave.complete ? wave.end - wave.begin : 0)),
  };
}
