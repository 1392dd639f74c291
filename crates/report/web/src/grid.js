// A table that sorts by any column, and whose length does not matter.

import { button, html } from "./dom.js";
import { RowList } from "./rows.js";

/** @import { Child } from "./dom.js" */

/**
 * @template Item
 * @typedef {object} Column
 * @property {string} title
 * @property {string} style its CSS classes, which give its width
 * @property {(item: Item) => Child | Child[]} cell
 * @property {(item: Item) => number | string} [order] the first click sorts numbers down and text up
 * @property {string} [help]
 */

/**
 * @template Item
 * @typedef {object} GridSource
 * @property {Column<Item>[]} columns
 * @property {string} [sorted] the title of the column to sort by at first
 * @property {(item: Item) => void} select
 * @property {(item: Item) => boolean} isSelected
 * @property {(item: Item) => string} [style] the classes of its row
 */

const WORDS = new Intl.Collator("en-US", { numeric: true });

/** @type {(a: number | string, b: number | string) => number} */
const compare = (a, b) =>
  typeof a === "number" && typeof b === "number" ? b - a : WORDS.compare(String(a), String(b));

/** @template Item */
export class Grid {
  #source;
  #titles;
  /** @type {Item[]} */
  #given = [];
  /** @type {Item[]} */
  #shown = [];
  #sort;

  /**
   * @param {string} id
   * @param {string} label
   * @param {GridSource<Item>} source
   */
  constructor(id, label, source) {
    this.#source = source;
    this.#sort = { column: source.columns.findIndex(({ title }) => title === source.sorted), sign: 1 };
    this.#titles = source.columns.map(({ title, style, order, help }, column) =>
      order
        ? button({ class: style, title: `${help ?? title}. Click to sort.` }, title, () =>
            this.#sortBy(column),
          )
        : html("span", { class: style, title: help }, title),
    );
    this.list = new RowList(id, label);
    this.element = html("div", `grid ${id}`, [html("div", "row-header", this.#titles), this.list.element]);
  }

  /** @param {number} column */
  #sortBy(column) {
    this.#sort = { column, sign: column === this.#sort.column ? -this.#sort.sign : 1 };
    this.#arrange();
  }

  /** @param {Item[]} items */
  show(items) {
    this.#given = items;
    this.#arrange();
    this.revealSelected();
  }

  #arrange() {
    const { columns, select, isSelected, style } = this.#source;
    const { column, sign } = this.#sort;
    const order = columns[column]?.order;
    const shown = order ? this.#given.toSorted((a, b) => sign * compare(order(a), order(b))) : this.#given;
    this.#shown = shown;
    for (const [index, title] of this.#titles.entries()) {
      if (columns[index].order) title.ariaPressed = String(index === column);
      title.classList.toggle("reversed", sign < 0);
    }
    this.list.show({
      length: shown.length,
      render: (index) =>
        html(
          "div",
          { class: `row ${style?.(shown[index]) ?? ""}`, "aria-selected": isSelected(shown[index]) },
          columns.map((one) => html("span", one.style, one.cell(shown[index]))),
        ),
      selectable: () => true,
      select: (index) => select(shown[index]),
    });
  }

  revealSelected() {
    this.list.reveal(this.#shown.findIndex(this.#source.isSelected));
  }
}
