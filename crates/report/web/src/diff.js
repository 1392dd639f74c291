// The page of a comparison: the causes and the paired listings of two dispatches, side by side.

import { byId, factList, fill, html, noteList, table } from "./dom.js";
import { Grid } from "./grid.js";
import { best, counted, largest, mean, signed, whole } from "./numbers.js";
import { costBar, swatch } from "./palette.js";
import { matcher, parseIndex } from "./store.js";
import { instruction } from "./syntax.js";

/** @import { Scope } from "./context.js" */
/** @import { Child } from "./dom.js" */
/** @import { Column } from "./grid.js" */
/** @import { Catalogue } from "./picker.js" */

/** @param {Change} cycles */
function changeCell({ change, isWithinNoise }) {
  const tone = isWithinNoise ? "muted" : change < 0 ? "good" : "bad";
  return change !== 0 && html("span", tone, (isWithinNoise ? "~ " : "") + signed(change, mean));
}

/** @param {Change} cycles */
const noiseCell = ({ noise }) => noise !== null && html("span", "muted", `±${mean(noise)}`);

/** @type {(entries: PairEntry[]) => Catalogue} */
export function pairCatalogue(entries) {
  /** @type {(title: string, side: "before" | "after") => Column<number>} */
  const time = (title, side) => ({
    title,
    help: "Cycles",
    style: "number wide",
    order: (index) => entries[index].time?.[side] ?? -1,
    cell: (index) => entries[index].time && whole(entries[index].time[side]),
  });
  /** @param {number} index */
  const weight = (index) =>
    entries[index].time?.isWithinNoise ? 0 : Math.abs(entries[index].time?.change ?? 0);
  /** @param {number} index */
  const outcome = (index) => html("span", entries[index].tone, entries[index].outcome);
  return {
    plural: "pairs",
    entries,
    weight,
    figures: [
      time("Before", "before"),
      time("After", "after"),
      { title: "Outcome", style: "name", order: weight, cell: outcome },
    ],
  };
}

/** @param {Pair} pair */
function causeTable({ causes, paints }) {
  if (causes.length === 0) return html("p", "empty", "No cause changed, or the causes cannot be compared.");
  const most = largest(causes.flatMap(([, { before, after }]) => [before, after]));
  const rows = causes.map(([cause, cycles]) => [
    html("span", {}, [swatch(paints[cause]), paints[cause].label]),
    ...[cycles.before, cycles.after].flatMap((side) => [mean(side), costBar(paints, [[cause, side]], most)]),
    changeCell(cycles),
    noiseCell(cycles),
  ]);
  const headings = ["Cause", "Before", "", "After", "", "Change", "Noise"];
  return html("div", { id: "causes", class: "sheet", tabindex: 0 }, table(headings, rows, "figures"));
}

/** @type {(rows: PairedRow[]) => Column<number>[]} */
function columns(rows) {
  /** @type {(title: string, side: "before" | "after") => Column<number>[]} */
  const half = (title, side) => [
    {
      title: "Cycles",
      help: `Cycles per wave ${side}`,
      style: `number long ${side}`,
      order: (row) => rows[row].cycles[side],
      cell: (row) => rows[row][side] && mean(rows[row].cycles[side]),
    },
    { title: "", style: `address ${side}`, cell: (row) => rows[row][side]?.address },
    {
      title,
      help: "Program order",
      style: `code ${side}`,
      order: (row) => -row,
      cell: (row) => rows[row][side] && instruction(rows[row][side].text),
    },
  ];
  /** @type {Column<number>} */
  const change = {
    title: "Change",
    help: "In cycles per wave; ~ is within noise",
    style: "number wide change",
    order: (row) => Math.abs(rows[row].cycles.change),
    cell: (row) => changeCell(rows[row].cycles),
  };
  return [...half("Before", "before"), change, ...half("After", "after")];
}

/** @type {(scope: Scope, rows: PairedRow[]) => Child[]} */
function pairedListing(scope, rows) {
  if (rows.length === 0)
    return [html("p", "empty", "Instructions cannot be paired unless both sides have code.")];
  const picked = () => parseIndex(scope.state.pick.replace("row:", ""), rows.length);
  const grid = new Grid("paired", "Paired instructions", {
    columns: columns(rows),
    select: (row) => scope.pick(`row:${row}`),
    isSelected: (row) => row === picked(),
    style: (row) => (rows[row].before ? (rows[row].after ? "" : "gone") : "new"),
  });
  const addresses = rows.flatMap(({ before, after }) => [
    before?.address.length ?? 0,
    after?.address.length ?? 0,
  ]);
  grid.element.style.setProperty("--address", `${largest(addresses) + 2}ch`);
  const tally = html("span", "muted");
  scope.watch(["search"], () => {
    const matches = matcher(scope.state.search);
    /** @param {PairedRow} row */
    const words = ({ before, after }) =>
      [before, after].flatMap((side) => Object.values(side ?? {})).join(" ");
    const shown = [...rows.keys()].filter((row) => matches(words(rows[row])));
    tally.textContent = `${counted(shown.length, "instruction")} that ran`;
    grid.show(shown);
  });
  const dearest = best(rows.length, (row) => Math.abs(rows[row].cycles.change));
  if (picked() === undefined && !scope.state.search) grid.list.scrollTo(dearest ?? -1);
  scope.watch(["pick"], () => {
    if (picked() === undefined) grid.list.draw();
    else grid.revealSelected();
    fill(byId("inspector"), describeRow(rows[picked() ?? -1]));
  });
  const search = scope.searchField("search", "Search  /", "Search instructions");
  return [html("div", "toolbar", [html("h2", {}, "Paired listing"), search, tally]), grid.element];
}

/** @param {PairedRow | undefined} row */
function describeRow(row) {
  if (!row)
    return [html("p", "muted", "Select a row to see both instructions in full. Click Change to sort by it.")];
  /** @type {(label: string, parts: Child[]) => HTMLElement} */
  const line = (label, parts) =>
    html("div", "line", [
      html("span", "muted", label),
      html(
        "div",
        {},
        parts.map((part) => part && html("span", {}, part)),
      ),
    ]);
  /** @type {(label: string, side: "before" | "after") => HTMLElement} */
  const half = (label, side) => {
    const site = row[side];
    const cycles = `${mean(row.cycles[side])} cycles per wave`;
    return line(
      label,
      site ? [html("code", {}, `${site.address} ${site.text}`), cycles, site.place] : ["none"],
    );
  };
  return [
    half("Before", "before"),
    half("After", "after"),
    line("Change", [changeCell(row.cycles) || "none", noiseCell(row.cycles)]),
  ];
}

/** @type {(label: string, side: Side) => HTMLElement} */
function sideBox(label, { origin, verdict }) {
  return html("section", `verdict ${verdict.complete ? "good" : "partial"}`, [
    html("strong", {}, `${verdict.complete ? "✓" : "⚠"} ${label}: ${origin}`),
    noteList(verdict.notes),
  ]);
}

/** @type {(scope: Scope, diff: Diff, entry: PairEntry | undefined, pair: Pair | undefined) => void} */
export function mountDiff(scope, { unpaired }, entry, pair) {
  document.body.classList.add("diff");
  const alone =
    unpaired.length > 0 && html("section", {}, [html("h2", {}, "Without a partner"), factList(unpaired)]);
  if (!entry || !pair) {
    fill(byId("summary"), [alone]);
    fill(byId("listing"), [html("p", "empty", "No dispatch is in both captures.")]);
    return;
  }
  fill(byId("summary"), [
    html("section", {}, [html("p", `outcome ${entry.tone}`, entry.outcome), factList(pair.facts)]),
    sideBox("Before", pair.before),
    sideBox("After", pair.after),
    alone,
  ]);
  const title = [html("h2", {}, "Causes"), html("span", "muted", "cycles per wave; ~ is within noise")];
  fill(byId("timeline"), [html("div", "toolbar", title), causeTable(pair)]);
  fill(byId("listing"), pairedListing(scope, pair.rows));
}
