// The table of loops, and of one of them what bounds it and how long its iterations took.

import { boundMeters } from "./bound.js";
import { button, factList, fill, html } from "./dom.js";
import { Grid } from "./grid.js";
import { histogram } from "./histogram.js";
import { mean, percent, whole } from "./numbers.js";
import { costBar } from "./palette.js";
import { ROW_HEIGHT } from "./rows.js";
import { chiefLoop, iterationTour, nearestIterations } from "./tours.js";

/** @import { Context } from "./context.js" */
/** @import { Column } from "./grid.js" */

const MOST_INDENT = 6;

/** @type {(dispatch: Dispatch) => Column<number>[]} */
function columns({ loops, causes, waveCycles }) {
  /** @type {(title: string, help: string, value: (loop: Loop) => number, text: (value: number) => string) => Column<number>} */
  const figure = (title, help, value, text) => ({
    title,
    help,
    style: "number long",
    order: (index) => value(loops[index]),
    cell: (index) => text(value(loops[index])),
  });
  /** @param {number} index */
  const limit = (index) => loops[index].bound?.limits.find(({ decides }) => decides)?.name ?? "";
  return [
    {
      title: "Loop",
      style: "name",
      order: (index) => -index,
      cell: (index) => " ".repeat(Math.min(loops[index].depth, MOST_INDENT)) + loops[index].name,
    },
    { title: "Bound", style: "limit", order: limit, cell: limit },
    {
      ...figure("Trips", "Iterations per entry", (loop) => loop.iterationsPerEntry, mean),
      style: "number short",
    },
    figure("Median", "Cycles of the median iteration", (loop) => loop.median, whole),
    {
      title: "Cost",
      style: "cost",
      order: (index) => loops[index].cycles,
      cell: (index) => [
        html("span", "number", percent(loops[index].cycles, waveCycles)),
        costBar(causes, loops[index].causes, waveCycles),
      ],
    },
  ];
}

/** @type {(context: Context, index: number) => HTMLElement[]} */
function steppers(context, index) {
  /** @type {(text: string, title: string, action: (tour: Tour) => void) => HTMLElement} */
  const control = (text, title, action) =>
    button({ class: "control", title, "aria-label": title }, text, () => {
      context.store.set({ panel: "loops" });
      action((context.picked.loop === index && nearestIterations(context)) || iterationTour(context, index));
    });
  return [
    html("span", "muted", "Iteration"),
    control("‹", "Previous iteration (P)", (tour) => tour.step(-1)),
    control("›", "Next iteration (N)", (tour) => tour.step(1)),
    control("Longest", "Longest iteration (L)", (tour) => tour.longest()),
  ];
}

/** @type {(context: Context, index: number) => {element: HTMLElement, mark: () => void}} */
function loopCard(context, index) {
  const { name, bound, facts, histogram: buckets } = context.dispatch.loops[index];
  const { iterations } = context.profile.executions;
  const [chart, notice] = [html("div"), html("p", "notice")];
  /** @param {Bucket} bucket */
  const visit = ({ from, to }) => {
    const before = context.state.pick;
    iterationTour(context, index, [from, to]).longest();
    const isMissed = context.state.pick === before && context.picked.among?.[0] !== from;
    notice.textContent = isMissed ? "Those iterations are in waves that are not drawn." : "";
  };
  const words = { noun: "iteration", caption: "cycles per iteration" };
  const element = html("section", "loop-card", [
    html("div", "controls", [
      html("strong", "grow", name + (bound ? `: bound by ${bound.limit}` : "")),
      ...(iterations.loop.includes(index) ? steppers(context, index) : []),
    ]),
    bound && boundMeters(bound),
    chart,
    notice,
    factList(facts),
  ]);
  const mark = () => {
    const cycles = iterations.cycles[context.picked.iteration ?? -1];
    fill(chart, [buckets.length > 0 && histogram(buckets, words, visit, cycles)]);
  };
  return { element, mark };
}

/** @param {Context} context */
export function loopsPanel(context) {
  const { dispatch, profile } = context;
  if (dispatch.loops.length === 0)
    return html("p", "empty", profile.lackOfWaves ?? "No traced wave ran a loop.");
  const holder = html("div", "sheet");
  let shown = -1;
  /** @type {ReturnType<typeof loopCard> | undefined} */
  let card;
  const grid = new Grid("loops", "Loops", {
    columns: columns(dispatch),
    select: (index) => context.store.set({ pick: `loop:${index}`, at: "", panel: "loops" }),
    isSelected: (index) => index === shown,
  });
  grid.list.element.style.flexBasis = `${dispatch.loops.length * ROW_HEIGHT}px`;
  grid.show([...dispatch.loops.keys()]);
  context.watch(["pick"], () => {
    const { loop, finding, chief } = context.picked;
    const wanted =
      loop ?? finding?.loop ?? dispatch.rows[chief ?? -1]?.loop ?? (shown < 0 ? chiefLoop(dispatch) : shown);
    if (wanted !== undefined && wanted !== shown) {
      [shown, card] = [wanted, loopCard(context, wanted)];
      fill(holder, [card.element]);
    }
    card?.mark();
    grid.revealSelected();
  });
  return html("div", "stack", [grid.element, holder]);
}
