// The tables of a measured range, of an iteration, and of a wave against the median wave.

import { fill, html, onShown, table } from "./dom.js";
import { causeName, rowLink } from "./inspector.js";
import { counted, percent, signed, whole } from "./numbers.js";
import { cycleClock } from "./scenes.js";
import { parseSpan } from "./store.js";
import { stretchOf } from "./stretch.js";

/** @import { Context } from "./context.js" */
/** @import { Child } from "./dom.js" */

const MOST_ROWS = 30;

/** @type {(title: string, remark: string) => HTMLElement} */
const heading = (title, remark) => html("h2", {}, [title, html("small", {}, remark)]);

/** @type {(context: Context, waves: number[], span: Span) => Child[]} */
function stretchTables(context, waves, span) {
  const { cycles, causes, rows } = stretchOf(context.profile, waves, span);
  if (cycles === 0) return [html("p", "muted", "No drawn wave ran in this time.")];
  const byCause = causes.map(([cause, part]) => [
    html("span", {}, causeName(context, cause)),
    whole(part),
    percent(part, cycles),
  ]);
  const byRow = rows
    .slice(0, MOST_ROWS)
    .map((one) => [
      rowLink(context, one.row),
      whole(one.hits),
      whole(one.cycles),
      percent(one.cycles, cycles),
    ]);
  return [
    table(["Cause", "Cycles", "Share"], byCause, "figures"),
    table(["Instruction", "Hits", "Cycles", "Share"], byRow, "figures"),
    rows.length > MOST_ROWS &&
      html("p", "muted", `and ${whole(rows.length - MOST_ROWS)} cheaper instructions`),
  ];
}

/** @type {(context: Context, span: Span) => Child[]} */
function measured(context, span) {
  const { dispatch, picked } = context;
  const overlaps = (/** @type {Wave} */ wave) => wave.count > 0 && wave.begin < span[1] && wave.end > span[0];
  const all = [...dispatch.waves.keys()].filter((wave) => overlaps(dispatch.waves[wave]));
  const whose =
    picked.wave === undefined ? counted(all.length, "wave") : `wave ${dispatch.waves[picked.wave].id}`;
  return [
    heading(
      `Measured: ${cycleClock(dispatch).length(span[1] - span[0])}`,
      `from ${whole(span[0])}, in ${whose}`,
    ),
    ...stretchTables(context, picked.wave === undefined ? all : [picked.wave], span),
  ];
}

/** @type {(context: Context, wave: Wave) => Child[]} */
function compared(context, wave) {
  const { waves, medianWave } = context.dispatch;
  const median = waves[medianWave ?? -1];
  if (!median || wave.cut) {
    const why = wave.cut ? "It is not drawn whole, so it is" : "No wave was drawn to its end, so it is";
    return [heading(`Wave ${wave.id}`, ""), html("p", "muted", `${why} not compared with the median.`)];
  }
  if (median === wave) {
    const whose = waves.indexOf(wave);
    return [
      heading(`Wave ${wave.id}`, "the median"),
      ...stretchTables(context, [whose], [wave.begin, wave.end]),
    ];
  }
  /** @type {(name: Child, own: number, usual: number) => Child[]} */
  const cells = (name, own, usual) => [name, whole(own), whole(usual), signed(own - usual)];
  const titles = [`Wave ${wave.id}`, "Median", "Gap"];
  const byCause = wave.causeGaps.map(([cause, ...both]) =>
    cells(html("span", {}, causeName(context, cause)), ...both),
  );
  const byRow = wave.rowGaps.map(([row, ...both]) => cells(rowLink(context, row), ...both));
  const lifetime = cells("Lifetime", wave.end - wave.begin, median.end - median.begin);
  return [
    heading(`Wave ${wave.id} against the median`, `wave ${median.id}; cycles`),
    table(["Cause", ...titles], [lifetime, ...byCause], "figures"),
    byRow.length > 0 && table(["Instruction", ...titles], byRow, "figures"),
  ];
}

/** @type {(context: Context) => Child[]} */
function tables(context) {
  const { dispatch, picked, state, profile } = context;
  const measure = parseSpan(state.measure);
  if (profile.executions.length === 0 && picked.wave === undefined)
    return [html("p", "empty", dispatch.selection)];
  if (measure && state.lanes !== "host") return measured(context, measure);
  if (picked.wave === undefined) {
    return [html("p", "empty", "Measure a range of the timeline, or select a wave or an iteration.")];
  }
  const wave = dispatch.waves[picked.wave];
  if (picked.iteration === undefined || !picked.focus) return compared(context, wave);
  return [
    heading(picked.title, `wave ${wave.id}`),
    ...stretchTables(context, [picked.wave], picked.focus.span),
  ];
}

/** @param {Context} context */
export function detailsPanel(context) {
  const element = html("div", { id: "details", class: "sheet", tabindex: 0 });
  const show = () => element.hidden || fill(element, tables(context));
  context.watch(["pick", "measure"], show);
  onShown(element, show);
  return element;
}
