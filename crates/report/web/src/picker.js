// The name of the dispatch in the bar at the top, and the table from which another is chosen.

import { button, byId, fill, html } from "./dom.js";
import { Grid } from "./grid.js";
import { best, compact, percent, sum, whole } from "./numbers.js";
import { ROW_HEIGHT } from "./rows.js";
import { OF_DISPATCH, matcher, parseIndex } from "./store.js";

/** @import { Column } from "./grid.js" */
/** @import { Store } from "./store.js" */

/**
 * What a page holds several of: dispatches, or pairs of them.
 * @typedef {object} Catalogue
 * @property {string} plural
 * @property {{name: string, kernel: string, label: string}[]} entries
 * @property {(index: number) => number} weight the heaviest is shown first
 * @property {Column<number>[]} figures the table is sorted by the last of them
 */

/** @type {(entries: DispatchEntry[]) => Catalogue} */
export function dispatchCatalogue(entries) {
  const total = sum(entries.map((entry) => entry.waveCycles));
  /** @type {(title: string, help: string, value: (entry: DispatchEntry) => number | null) => Column<number>} */
  const figure = (title, help, value) => ({
    title,
    help,
    style: "number wide",
    order: (index) => value(entries[index]) ?? -1,
    cell: (index) => value(entries[index]) !== null && whole(value(entries[index]) ?? 0),
  });
  /** @param {number} index */
  const weight = (index) => entries[index].waveCycles;
  /** @param {number} index */
  const limit = (index) => entries[index].limit ?? "";
  /** @param {number} index */
  const cost = (index) => {
    const level = html("span");
    level.style.width = `${(100 * weight(index)) / (total || 1)}%`;
    const figures = [compact(weight(index)), percent(weight(index), total)];
    return [...figures.map((text) => html("span", "number", text)), html("span", "meter", level)];
  };
  return {
    plural: "dispatches",
    entries,
    weight,
    figures: [
      { title: "Bound by", style: "where", order: limit, cell: limit },
      figure("Waves", "Traced waves", (entry) => entry.waves),
      figure(
        "Duration",
        "Cycles from the first wave's start to the last one's end",
        (entry) => entry.duration,
      ),
      { title: "Wave cycles", help: "Of all traced waves", style: "cost wide", order: weight, cell: cost },
    ],
  };
}

/**
 * The entry that the state names, or else the heaviest.
 * @type {(catalogue: Catalogue, store: Store) => number | undefined}
 */
export const shownEntry = ({ entries, weight }, store) =>
  parseIndex(store.state.dispatch, entries.length) ?? best(entries.length, weight);

/** @type {(catalogue: Catalogue, store: Store) => HTMLDialogElement} */
function chooser(catalogue, store) {
  const { entries, figures, plural } = catalogue;
  const dialog = html("dialog", { id: "chooser", "aria-label": `All ${plural}` });
  let cursor = -1;
  /** @param {number} index */
  const open = (index) => {
    if (index !== shownEntry(catalogue, store)) store.set({ ...OF_DISPATCH, dispatch: String(index) });
  };
  /** @type {(title: string, style: string, field: "name" | "label", full: "kernel" | "label") => Column<number>} */
  const words = (title, style, field, full) => ({
    title,
    style,
    order: (index) => entries[index][field],
    cell: (index) => html("span", { title: entries[index][full] }, entries[index][field]),
  });
  /** @type {Grid<number>} */
  const grid = new Grid("dispatches", plural, {
    columns: [
      words("Kernel", "name", "name", "kernel"),
      words("Dispatch", "name", "label", "label"),
      ...figures,
    ],
    sorted: figures.at(-1)?.title,
    select(index) {
      cursor = index;
      grid.revealSelected();
    },
    isSelected: (index) => index === cursor,
  });
  const confirm = () => {
    dialog.close();
    open(cursor);
  };
  const search = html("input", { type: "search", placeholder: "Filter", "aria-label": `Filter ${plural}` });
  const tally = html("span", "muted grow");
  const filter = () => {
    const matches = matcher(search.value);
    const found = [...entries.keys()].filter((index) =>
      matches(`${entries[index].kernel} ${entries[index].label}`),
    );
    tally.textContent = `${whole(found.length)} of ${whole(entries.length)}`;
    if (!found.includes(cursor)) cursor = found.at(0) ?? cursor;
    grid.show(found);
  };
  search.addEventListener("input", filter);
  grid.list.onClicked = confirm;
  dialog.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.target instanceof HTMLButtonElement) return;
    event.preventDefault();
    confirm();
  });
  dialog.addEventListener("click", (event) => event.target === dialog && dialog.close());
  store.watch(["dispatch"], () => {
    cursor = shownEntry(catalogue, store) ?? -1;
    search.value = "";
    filter();
  });
  grid.list.element.style.flexBasis = `${entries.length * ROW_HEIGHT}px`;
  const close = button({ class: "control" }, "Close", () => dialog.close());
  return fill(dialog, [html("div", "toolbar", [search, tally, close]), grid.element]);
}

/** @type {(catalogue: Catalogue, store: Store, otherwise: string) => void} */
export function mountPicker(catalogue, store, otherwise) {
  const { entries, plural } = catalogue;
  const [name, label] = [html("strong", { id: "kernel" }), html("span", "muted")];
  const dialog = entries.length > 1 && chooser(catalogue, store);
  const opener =
    dialog &&
    button({ class: "control", id: "choose" }, `${whole(entries.length)} ${plural} ▾`, () =>
      dialog.showModal(),
    );
  fill(byId("pickers"), [opener, name, label, dialog]);
  store.watch(["dispatch"], () => {
    const entry = entries[shownEntry(catalogue, store) ?? -1];
    Object.assign(name, { textContent: entry?.name ?? otherwise, title: entry?.kernel ?? "" });
    Object.assign(label, { textContent: entry?.label ?? "", title: entry?.label ?? "" });
    document.title = `${name.textContent} · wavetap`;
  });
}
