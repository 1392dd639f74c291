// The table of waves, and the histogram of their lifetimes.

import { fill, html } from "./dom.js";
import { Grid } from "./grid.js";
import { histogram } from "./histogram.js";
import { best, largest, whole } from "./numbers.js";
import { costBar } from "./palette.js";
import { simdName } from "./profile.js";
import { visitWave } from "./tours.js";

/** @import { Context } from "./context.js" */
/** @import { Column } from "./grid.js" */

/** @param {Wave} wave */
const lifetime = (wave) => wave.end - wave.begin;

/** @type {(dispatch: Dispatch) => Column<Wave>[]} */
function columns({ waves, causes, medianWave }) {
  const longest = largest(waves.map(lifetime));
  /** @param {Wave} wave */
  const remark = (wave) =>
    (!wave.complete && "unfinished") ||
    (wave.cut && (wave.count > 0 ? "cut short" : "not drawn")) ||
    (wave === waves[medianWave ?? -1] && "median");
  return [
    { title: "Wave", style: "number short", order: (wave) => -wave.id, cell: (wave) => String(wave.id) },
    { title: "Where", style: "where", order: simdName, cell: simdName },
    { title: "Start", style: "number long", order: (wave) => -wave.begin, cell: (wave) => whole(wave.begin) },
    {
      title: "Instr.",
      style: "number long optional",
      help: "Executed instructions",
      order: (wave) => wave.instructions,
      cell: (wave) => whole(wave.instructions),
    },
    { title: "Cycles", style: "number long", order: lifetime, cell: (wave) => whole(lifetime(wave)) },
    {
      title: "By cause",
      style: "share",
      cell: (wave) => [costBar(causes, wave.causes, longest), remark(wave) && html("em", {}, remark(wave))],
    },
  ];
}

/** @param {Context} context */
export function wavesPanel(context) {
  const { dispatch, profile } = context;
  const { waves, lifetimes } = dispatch;
  if (waves.length === 0) return html("p", "empty", dispatch.selection);
  const picked = () => waves[context.picked.wave ?? -1];
  /** @param {Wave} wave */
  const select = (wave) => visitWave(context, wave, "waves");
  const grid = new Grid("waves", "Waves", {
    columns: columns(dispatch),
    sorted: "Cycles",
    select,
    isSelected: (wave) => wave === picked(),
  });
  grid.show(waves);

  /** @param {Bucket} bucket */
  const selectLongest = ({ from, to }) => {
    /** @param {Wave} wave */
    const isIn = (wave) => wave.complete && lifetime(wave) >= from && lifetime(wave) <= to;
    const found = best(waves.length, (index) => (isIn(waves[index]) ? lifetime(waves[index]) : -Infinity));
    if (found !== undefined) select(waves[found]);
  };
  const chart = html("div", "chart-holder");
  const words = { noun: "wave", caption: "lifetime in cycles" };
  context.watch(["pick"], () => {
    grid.revealSelected();
    fill(chart, [
      lifetimes.length > 0 && histogram(lifetimes, words, selectLongest, picked() && lifetime(picked())),
    ]);
  });
  const unlisted = profile.entry.waves - waves.length;
  const notice = unlisted > 0 && html("p", "notice", `${whole(unlisted)} shorter waves are not listed.`);
  return html("div", "stack", [chart, notice, grid.element]);
}
