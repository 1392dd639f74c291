// The ISA listing: costs, loops and arrows, with search and sort.

import { Gutter } from "./arrows.js";
import { button, fill, html, onKeys } from "./dom.js";
import { compact, counted, groupBy, largest, percent } from "./numbers.js";
import { costBar } from "./palette.js";
import { fileName } from "./profile.js";
import { RowList } from "./rows.js";
import { matcher } from "./store.js";
import { instruction } from "./syntax.js";

/** @import { Context } from "./context.js" */

/** @typedef {{row: number} | {heading: string, pick?: string}} Item */

/** @param {Row} row */
const perHit = (row) => row.cycles / Math.max(1, row.hits);

/** @type {{sort: string, style: string, title: string, help: string, value?: (row: Row) => number}[]} */
const COLUMNS = [
  {
    sort: "cost",
    style: "cost",
    title: "Cost",
    help: "Idle, stall and issue cycles, as a share of all wave cycles",
    value: (row) => row.cycles,
  },
  {
    sort: "exposed",
    style: "number exposed",
    title: "Exposed",
    help: "Cycles that no other wave's work covered, as a share of all wave cycles",
    value: (row) => row.exposed,
  },
  {
    sort: "per-hit",
    style: "number per-hit",
    title: "Cyc/hit",
    help: "Mean cycles of one execution",
    value: perHit,
  },
  {
    sort: "hits",
    style: "number hits",
    title: "Hits",
    help: "Executions in all traced waves",
    value: (row) => row.hits,
  },
  { sort: "", style: "code", title: "Instruction", help: "Program order" },
];

/** The instructions' column is as wide as this share of them needs, so that source places stay near. */
const FITTING_TEXTS = 0.95;
const MOST_BRANCH_LANES = 4;
const MOST_WAIT_LANES = 5;

const DIGIT_WIDTH = 7;
const SHORT_ADDRESS = 5;

/**
 * How many leading characters of long addresses say nothing, because all rows have them.
 * @param {Row[]} rows
 */
function sharedDigits(rows) {
  const [{ address }] = rows;
  for (let length = address.length - SHORT_ADDRESS; length > "0x0".length; length--) {
    if (rows.every((row) => row.address.startsWith(address.slice(0, length)))) return length;
  }
  return 0;
}

class Listing {
  #context;
  #costliest;
  #sharedDigits;
  /** The loops that start at each row, outermost first. */
  #loopsFrom;
  #isLooped;
  /** @type {Item[]} */
  #items = [];
  /** @type {Map<number, number>} Where in the list each shown row is. */
  #positions = new Map();
  list = new RowList("isa", "Instructions");
  tally = html("span", { class: "muted", "aria-live": "polite" });
  body = html("div", "listing");

  /** @param {Context} context */
  constructor(context) {
    this.#context = context;
    this.#costliest = largest(context.dispatch.rows.map((row) => row.cycles));
    const { rows } = context.dispatch;
    this.#sharedDigits = sharedDigits(rows);
    const addressLength = largest(rows.map((row) => this.#address(row).length));
    this.body.style.setProperty("--address", `${(addressLength + 1) * DIGIT_WIDTH}px`);
    const lengths = Uint32Array.from(rows, (row) => row.text.length).sort();
    this.body.style.setProperty(
      "--code",
      `${(lengths[Math.floor(FITTING_TEXTS * rows.length)] + 2) * DIGIT_WIDTH}px`,
    );
    const { loops } = context.dispatch;
    this.#loopsFrom = groupBy(loops.keys(), (loop) => loops[loop].runs.at(0)?.[0]);
    this.#isLooped = new Uint8Array(rows.length);
    for (const [first, last] of loops.flatMap(({ depth, runs }) => (depth === 0 ? runs : [])))
      this.#isLooped.fill(1, first, last + 1);
    fill(this.body, [this.#header(), this.list.element]);
    context.watch(["search", "sort"], () => this.#arrange());
    let isNew = false;
    context.watch(["pick", "at"], () => {
      const isHidden = context.picked.chief !== undefined && this.#chiefPosition() < 0;
      if (isNew && isHidden && !context.store.isRestoring) context.store.set({ search: "" });
      this.#revealPick();
      isNew = true;
    });
    if (context.picked.chief === undefined && !context.state.sort) {
      const hottest = rows.findIndex((row) => row.cycles === this.#costliest);
      this.list.scrollTo(this.#positions.get(hottest) ?? -1);
    }
  }

  /** @param {Row} row */
  #address({ address }) {
    return this.#sharedDigits > 0 ? `…${address.slice(this.#sharedDigits)}` : address;
  }

  #header() {
    const context = this.#context;
    /** @type {HTMLElement[]} */
    const cells = COLUMNS.map(({ sort, style, title, help }) => {
      const cell = button({ class: style, title: `${help}. Click to sort.` }, title, () =>
        context.store.set({ sort: context.state.sort === sort ? "" : sort }),
      );
      context.watch(["sort"], () => cell.setAttribute("aria-pressed", String(context.state.sort === sort)));
      return cell;
    });
    cells.splice(-1, 0, html("span", "address", "Address"));
    return html("div", "row-header", [...cells, html("span", "place", "Source")]);
  }

  /** @param {number} row */
  #place(row) {
    const { profile, dispatch } = this.#context;
    const { frame } = dispatch.rows[row];
    return frame === undefined ? "" : profile.place(dispatch.frames[frame]);
  }

  #arrange() {
    const { dispatch, state } = this.#context;
    const [matches, isSearching] = [matcher(state.search), state.search.trim() !== ""];
    const shown = [...dispatch.rows.keys()].filter((index) => {
      const { address, text } = dispatch.rows[index];
      return !isSearching || matches(`${address} ${text} ${this.#place(index)}`);
    });
    const value = COLUMNS.find((column) => column.sort === state.sort)?.value;
    if (value) shown.sort((a, b) => value(dispatch.rows[b]) - value(dispatch.rows[a]));
    const inOrder = !value && !isSearching;

    this.#items = shown.flatMap((row) => [...(inOrder ? this.#headings(row) : []), { row }]);
    this.#positions = new Map();
    for (const [position, item] of this.#items.entries())
      if ("row" in item) this.#positions.set(item.row, position);
    const share = percent(this.#context.profile.cyclesOf(shown), dispatch.waveCycles);
    this.tally.textContent =
      counted(shown.length, "instruction") + (isSearching ? `, ${share} of cycles` : "");
    this.#show(inOrder ? [this.#branchGutter(), this.#waitGutter()] : []);
  }

  /** @param {Gutter[]} gutters */
  #show(gutters) {
    for (const name of ["branches", "waits"]) {
      const width = gutters.find((gutter) => gutter.name === name)?.width ?? 0;
      this.body.style.setProperty(`--${name}`, `${width}px`);
    }
    const pickOf = (/** @type {Item | undefined} */ item) =>
      item && "row" in item ? `row:${item.row}` : item?.pick;
    this.list.show({
      length: this.#items.length,
      render: (position) => this.#render(this.#items[position]),
      selectable: (position) => pickOf(this.#items[position]) !== undefined,
      select: (position) => {
        this.#context.pick(pickOf(this.#items[position]) ?? "");
        this.list.reveal(position);
      },
      overlay: (first, end) => gutters.map((gutter) => gutter.draw(first, end, this.#chiefPosition())),
    });
    this.#revealPick();
  }

  #chiefPosition() {
    return this.#positions.get(this.#context.picked.chief ?? -1) ?? -1;
  }

  #revealPick() {
    const { loop, iteration } = this.#context.picked;
    const isWholeLoop = loop !== undefined && iteration === undefined && !this.#context.state.at;
    const heading = isWholeLoop
      ? this.#items.findIndex((item) => "pick" in item && item.pick === `loop:${loop}`)
      : -1;
    if (heading >= 0) return this.list.reveal(heading, true);
    this.list.reveal(this.#chiefPosition());
  }

  /** @type {(row: number) => Item[]} */
  #headings(row) {
    const { dispatch } = this.#context;
    const { heading } = dispatch.rows[row];
    const loops = (this.#loopsFrom.get(row) ?? []).map((loop) => {
      const { name, cycles } = dispatch.loops[loop];
      return {
        heading: `↻ ${name} · ${percent(cycles, dispatch.waveCycles)} of cycles`,
        pick: `loop:${loop}`,
      };
    });
    return heading ? [{ heading: `${heading}:` }, ...loops] : loops;
  }

  /** @param {number} row */
  #position(row) {
    return this.#positions.get(row) ?? 0;
  }

  #branchGutter() {
    const arrows = this.#context.dispatch.rows.flatMap(({ target, hits }, row) => {
      if (target === undefined || hits === 0) return [];
      return {
        from: this.#position(row),
        targets: [this.#position(target)],
        kind: target <= row ? "back" : "forward",
      };
    });
    return new Gutter("branches", arrows, MOST_BRANCH_LANES);
  }

  #waitGutter() {
    const arrows = Array.from(this.#context.profile.producers, ([wait, edges]) => ({
      from: this.#position(wait),
      targets: edges.map((edge) => this.#position(edge.producer)),
      kind: edges.every((edge) => edge.ambiguous) ? "wait ambiguous" : "wait",
    }));
    return new Gutter("waits", arrows, MOST_WAIT_LANES);
  }

  /** @param {Item} item */
  #render(item) {
    if ("heading" in item) return html("div", `row heading ${item.pick ? "loop" : ""}`, item.heading);
    const { dispatch, profile, picked } = this.#context;
    const row = dispatch.rows[item.row];
    /** @param {number} cycles */
    const share = (cycles) => (cycles > 0 ? percent(cycles, dispatch.waveCycles) : "");
    const style = `row ${row.hits === 0 ? "cold" : ""} ${this.#isLooped[item.row] ? "looped" : ""}`;
    const frame = dispatch.frames[row.frame ?? -1];
    return html("div", { class: style, "aria-selected": picked.rows.has(item.row) }, [
      html("span", "cost", [
        html("span", "number", share(row.cycles)),
        costBar(dispatch.causes, row.causes, this.#costliest),
      ]),
      html("span", "number exposed", share(row.exposed)),
      html(
        "span",
        "number per-hit",
        row.hits > 0 && (perHit(row) < 9.95 ? perHit(row).toFixed(1) : compact(perHit(row))),
      ),
      html("span", "number hits", row.hits > 0 && compact(row.hits)),
      html("span", { class: "address", title: row.address }, this.#address(row)),
      html("span", { class: "code", title: row.text }, instruction(row.text)),
      frame &&
        html("span", { class: "place", title: profile.place(frame) }, [
          html("span", {}, fileName(profile.sources[frame.file].path)),
          `:${frame.line}`,
        ]),
    ]);
  }
}

/**
 * With no text marked, copying takes the selected instructions, however many are out of sight.
 * @type {(context: Context, event: ClipboardEvent) => void}
 */
function copyPicked({ picked, dispatch }, event) {
  if (!getSelection()?.isCollapsed || picked.rows.size === 0 || event.target instanceof HTMLInputElement)
    return;
  const rows = [...picked.rows].sort((a, b) => a - b).map((row) => dispatch.rows[row]);
  event.clipboardData?.setData(
    "text/plain",
    rows.map(({ address, text }) => `${address}  ${text}\n`).join(""),
  );
  event.preventDefault();
}

/** @param {Context} context */
export function listing(context) {
  if (context.profile.lack) return [html("p", "empty", context.profile.lack)];
  const { list, tally, body } = new Listing(context);
  body.classList.toggle("placeless", context.dispatch.frames.length === 0);
  const search = context.searchField("search", "Search  /", "Search instructions");
  onKeys(search, { Enter: () => list.step(1) });
  document.addEventListener("copy", (event) => copyPicked(context, event), { signal: context.signal });
  return [html("div", "toolbar", [html("h2", {}, "ISA"), search, tally]), body];
}
