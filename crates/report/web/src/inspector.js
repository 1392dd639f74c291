// The strip at the foot of the page, which gives the figure that was clicked and links to what it depends on.

import { mnemonic } from "./calls.js";
import { button, fill, html } from "./dom.js";
import { counted, percent, signed, whole } from "./numbers.js";
import { swatch } from "./palette.js";
import { seatName } from "./profile.js";
import { cycleClock } from "./scenes.js";
import { cyclesOfCause } from "./selection.js";
import { stretchOf } from "./stretch.js";
import { chooseExecution, chosenExecution, partsOf } from "./subjects.js";
import { iterationAround, visitWave } from "./tours.js";

/** @import { Context } from "./context.js" */
/** @import { Child } from "./dom.js" */

const MOST_ITEMS = 4;

/** @type {(title: string, ...figures: Child[]) => HTMLElement} */
const heading = (title, ...figures) =>
  html("div", "heading", [html("strong", {}, title), ...figures.map((one) => one && html("span", {}, one))]);

/** @type {<Item>(label: string, items: Item[], show: (item: Item) => Child | Child[]) => Child} */
function line(label, items, show) {
  const shown = items.slice(0, MOST_ITEMS).map((item) => html("span", {}, show(item)));
  const more =
    items.length > MOST_ITEMS && html("span", "muted", `and ${whole(items.length - MOST_ITEMS)} more`);
  return (
    items.length > 0 && html("div", "line", [html("span", "muted", label), html("div", {}, [...shown, more])])
  );
}

/** @type {(context: Context, row: number) => HTMLElement} */
export function rowLink(context, row) {
  const found = context.dispatch.rows[row];
  if (!found) return html("span", "muted", "unknown instructions");
  return button({ class: "link", title: found.text }, `${mnemonic(found)} ${found.address}`, () =>
    context.pick(`row:${row}`),
  );
}

/** @type {(context: Context, cause: number) => Child[]} */
export const causeName = ({ dispatch: { causes } }, cause) => [swatch(causes[cause]), causes[cause].label];

/** @type {(context: Context, wave: Wave) => HTMLElement} */
const waveLink = (context, wave) =>
  button({ class: "link" }, `wave ${wave.id}`, () => visitWave(context, wave, "details"));

/** @type {(context: Context, causes: [number, number][], total: number) => Child} */
const causeShares = (context, causes, total) =>
  line(
    "Of which",
    causes.toSorted(([, a], [, b]) => b - a),
    ([cause, cycles]) => [...causeName(context, cause), ` ${percent(cycles, total)}`],
  );

/** @type {(context: Context, row: number) => Child} */
const sourceLine = (context, row) =>
  line("From", context.profile.stack(row), (frame) =>
    button({ class: "link", title: frame.function }, context.profile.place(frame), () =>
      context.store.set({ pick: `line:${frame.file}:${frame.line}`, at: "", panel: "source" }),
    ),
  );

/** @type {(context: Context, row: number) => Child[]} */
function waitLines(context, row) {
  const { profile, dispatch } = context;
  /** @type {(label: string, edges: Wait[] | undefined, end: "wait" | "producer") => Child} */
  const links = (label, edges = [], end) =>
    line(
      label,
      edges.toSorted((a, b) => b.cycles - a.cycles),
      ({ cycles, ambiguous, [end]: other }) => [
        rowLink(context, other),
        cycles > 0 && ` (${percent(cycles, dispatch.waveCycles)}${ambiguous ? ", ambiguous" : ""})`,
      ],
    );
  return [
    links("Waits for", profile.producers.get(row), "producer"),
    links("Waited for at", profile.waiters.get(row), "wait"),
  ];
}

/** @type {(context: Context, id: number) => Child[]} */
function describeExecution(context, id) {
  const { profile, dispatch } = context;
  const { executions } = profile;
  const [row, [from, to]] = [executions.row[id], executions.span(id)];
  const wave = dispatch.waves[executions.waveOf(id)];
  let exposed = 0;
  for (let record = id; record < executions.next(id); record++) exposed += executions.exposed[record];
  const iteration = iterationAround(context, id);
  const where = [
    [`cycle ${whole(from)}`],
    [waveLink(context, wave), ` on ${seatName(wave)}`],
    ...(iteration === undefined ? [] : [[iterationLink(context, iteration)]]),
  ];
  const producer = executions.producer(id);
  return [
    heading(
      dispatch.rows[row]?.text ?? "Unknown instruction",
      `this execution: ${cycleClock(dispatch).length(to - from)}`,
      `${whole(exposed)} exposed`,
    ),
    line("Of which", partsOf(profile, id), ([cause, cycles]) => [
      ...causeName(context, cause),
      ` ${whole(cycles)}`,
    ]),
    line("At", where, (parts) => parts),
    producer === undefined ? row >= 0 && sourceLine(context, row) : producerLine(context, id, producer),
  ];
}

/** @type {(context: Context, iteration: number) => HTMLElement} */
function iterationLink(context, iteration) {
  const { number, loop } = context.profile.executions.iterations;
  return button({ class: "link" }, `iteration ${number[iteration]} of loop ${loop[iteration] + 1}`, () =>
    context.visit(`iteration:${iteration}`),
  );
}

/** @type {(context: Context, wait: number, producer: number) => Child} */
function producerLine(context, wait, producer) {
  const { executions } = context.profile;
  const row = context.dispatch.rows[executions.row[producer]];
  const issued = executions.start[producer] + executions.stall[producer];
  return line("Waited for", [producer], () => [
    button({ class: "link", title: row?.text }, row ? `${mnemonic(row)} ${row.address}` : "an access", () =>
      chooseExecution(context, producer),
    ),
    ` issued at cycle ${whole(issued)}, ${counted(executions.end(wait) - issued, "cycle")} before the wait ended`,
  ]);
}

/** @type {(context: Context, iteration: number) => Child[]} */
function describeIteration(context, iteration) {
  const { profile, dispatch, picked } = context;
  const { iterations } = profile.executions;
  const [wave, cycles] = [iterations.wave[iteration], iterations.cycles[iteration]];
  const { causes, rows } = stretchOf(profile, [wave], iterations.span(iteration));
  return [
    heading(
      picked.title,
      cycleClock(dispatch).length(cycles),
      `median ${whole(dispatch.loops[iterations.loop[iteration]].median)}`,
      waveLink(context, dispatch.waves[wave]),
      picked.among && `stepping through those of ${picked.among.map(whole).join(" to ")} cycles`,
    ),
    causeShares(context, causes, cycles),
    line("Most at", rows, (one) => [rowLink(context, one.row), ` ${whole(one.cycles)}`]),
  ];
}

/** @type {(context: Context, wave: Wave) => Child[]} */
function describeWave(context, wave) {
  const { dispatch, picked } = context;
  const median = dispatch.waves[dispatch.medianWave ?? -1];
  const cycles = wave.end - wave.begin;
  const gap =
    median && `${signed(cycles - (median.end - median.begin))} against the median, wave ${median.id}`;
  return [
    heading(
      picked.title,
      cycleClock(dispatch).length(cycles) + (wave.complete ? "" : ", unfinished when the trace ended"),
      median === wave ? "the median wave" : gap,
      seatName(wave),
      wave.cut && (wave.count > 0 ? "drawn only in part" : "not drawn"),
    ),
    wave.causeGaps.length === 0 && causeShares(context, wave.causes, cycles),
    line("By cause", wave.causeGaps, ([cause, own, usual]) => [
      ...causeName(context, cause),
      ` ${signed(own - usual)}`,
    ]),
    line("By instruction", wave.rowGaps, ([row, own, usual]) => [
      rowLink(context, row),
      ` ${signed(own - usual)}`,
    ]),
  ];
}

/** @param {Finding} finding */
export const savingText = ({ expected, most }) =>
  most > 0 && `saves about ${(100 * expected).toFixed(0)}%, at most ${(100 * most).toFixed(0)}%`;

/** @type {(context: Context, finding: Finding) => Child[]} */
function describeFinding(context, finding) {
  const { dispatch, picked } = context;
  const region = dispatch.loops[finding.loop ?? -1]?.name ?? "the code outside loops";
  return [
    heading(finding.title, savingText(finding), finding.confidence),
    finding.aboutRegion
      ? line("About", [region], (name) => `${name}: ${counted(picked.rows.size, "instruction")}`)
      : line("Names", finding.rows, (row) => rowLink(context, row)),
    ...(finding.aboutRegion || picked.chief === undefined
      ? []
      : [...waitLines(context, picked.chief), sourceLine(context, picked.chief)]),
  ];
}

/** @type {(context: Context, cycles: number) => string[]} */
const totals = ({ dispatch }, cycles) => [
  percent(cycles, dispatch.waveCycles),
  `${whole(cycles)} cycles in all`,
];

/** @type {(context: Context, cause: number) => Child[]} */
function describeCause(context, cause) {
  const { dispatch, picked } = context;
  const { label, cycles } = dispatch.causes[cause];
  const parts = Array.from(picked.rows, (row) => [row, cyclesOfCause(dispatch.rows[row], cause)]);
  parts.sort(([, a], [, b]) => b - a);
  return [
    heading(
      label,
      ...totals(context, cycles),
      parts.length > 0 && `at ${counted(parts.length, "instruction")}`,
    ),
    line("Most at", parts, ([row, part]) => [
      rowLink(context, row),
      ` ${percent(part, dispatch.waveCycles)}`,
    ]),
  ];
}

/** @type {(context: Context, loop: Loop) => Child[]} */
function describeLoop(context, loop) {
  const { name, cycles, causes, median, bound } = loop;
  return [
    heading(
      name,
      ...totals(context, cycles),
      `median iteration ${whole(median)}`,
      bound && `bound by ${bound.limit}`,
    ),
    causeShares(context, causes, cycles),
  ];
}

/** @type {(context: Context, chief: number) => Child[]} */
function describeRows(context, chief) {
  const { picked, profile, dispatch } = context;
  const rows = [...picked.rows];
  const cycles = profile.cyclesOf(rows);
  const size =
    rows.length > 1 ? counted(rows.length, "instruction") : counted(dispatch.rows[chief].hits, "hit");
  const dearest = rows.toSorted((a, b) => dispatch.rows[b].cycles - dispatch.rows[a].cycles);
  return [
    heading(picked.title, ...totals(context, cycles), size),
    causeShares(context, profile.causesOf(rows), cycles),
    ...(rows.length > 1
      ? [
          line("Most at", dearest, (row) => [
            rowLink(context, row),
            ` ${totals(context, dispatch.rows[row].cycles)[0]}`,
          ]),
        ]
      : [...waitLines(context, chief), sourceLine(context, chief)]),
  ];
}

/** @type {(context: Context) => Child[]} */
function describePick(context) {
  const { dispatch, picked, state } = context;
  const chosen = state.pick.startsWith("host:") ? undefined : chosenExecution(context);
  if (chosen !== undefined) return describeExecution(context, chosen);
  if (picked.finding) return describeFinding(context, picked.finding);
  if (picked.iteration !== undefined) return describeIteration(context, picked.iteration);
  if (picked.wave !== undefined) return describeWave(context, dispatch.waves[picked.wave]);
  if (picked.loop !== undefined) return describeLoop(context, dispatch.loops[picked.loop]);
  if (picked.cause !== undefined) return describeCause(context, picked.cause);
  if (picked.chief !== undefined) return describeRows(context, picked.chief);
  return [
    html("p", "muted", "Select a finding, a wave, an instruction or a source line; the other panes follow."),
  ];
}

/** @type {(context: Context, element: HTMLElement) => void} */
export function mountInspector(context, element) {
  context.watch(["pick", "at"], () => fill(element, describePick(context)));
}
