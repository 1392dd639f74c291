// A list that makes elements only for the rows in sight, so that its length does not matter.

import { fill, html, onKeys } from "./dom.js";
import { clamp } from "./numbers.js";

/** As `.row` has it in the style sheet. */
export const ROW_HEIGHT = 20;

/**
 * @typedef {object} RowSource
 * @property {number} length
 * @property {(index: number) => HTMLElement} render
 * @property {(index: number) => boolean} selectable
 * @property {(index: number) => void} select
 * @property {(first: number, end: number) => Element[]} [overlay] drawn over the rows in sight
 */

export class RowList {
  #content = html("div", "row-content");
  /** @type {RowSource | undefined} */
  #source;
  #cursor = -1;
  /** A row to bring into sight once the list has a size. */
  #wanted = -1;

  /**
   * @param {string} id
   * @param {string} label
   */
  constructor(id, label) {
    const attributes = { id, class: "rows", role: "listbox", tabindex: 0, "aria-label": label };
    this.element = html("div", attributes, this.#content);
    this.element.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.element);
    this.#content.addEventListener("click", (event) => {
      const index = Math.floor((event.y - this.#content.getBoundingClientRect().top) / ROW_HEIGHT);
      if (this.#source?.selectable(index)) this.#source.select(index);
    });
    const page = () => Math.floor(this.element.clientHeight / ROW_HEIGHT);
    onKeys(this.element, {
      ArrowDown: () => this.step(1),
      ArrowUp: () => this.step(-1),
      PageDown: () => this.step(page()),
      PageUp: () => this.step(-page()),
      Home: () => this.#selectFrom(0, 1),
      End: () => this.#selectFrom(Infinity, -1),
    });
  }

  /** @param {RowSource} source */
  show(source) {
    this.#source = source;
    this.#cursor = -1;
    this.#content.style.height = `${source.length * ROW_HEIGHT}px`;
    this.element.scrollTop = 0;
    this.draw();
  }

  /**
   * Puts the keyboard's cursor on a row and scrolls to it; -1 is no row.
   * @param {number} index
   */
  reveal(index) {
    this.#cursor = index;
    this.scrollTo(index);
  }

  /** @param {number} index */
  scrollTo(index) {
    this.#wanted = index;
    this.draw();
  }

  /** @param {number} rows */
  step(rows) {
    const from = this.#cursor < 0 ? Math.ceil(this.element.scrollTop / ROW_HEIGHT) : this.#cursor + rows;
    this.#selectFrom(from, Math.sign(rows));
  }

  /** @type {(from: number, direction: number) => void} */
  #selectFrom(from, direction) {
    const source = this.#source;
    if (!source) return;
    for (
      let index = clamp(from, 0, source.length - 1);
      index >= 0 && index < source.length;
      index += direction
    ) {
      if (source.selectable(index)) return source.select(index);
    }
  }

  #scrollToWanted() {
    const { scrollTop, clientHeight } = this.element;
    const top = this.#wanted * ROW_HEIGHT;
    const nearest = clamp(scrollTop, top + ROW_HEIGHT - clientHeight, top);
    const far = Math.abs(nearest - scrollTop) > 2 * ROW_HEIGHT;
    this.element.scrollTop = far ? top - clientHeight / 2 : nearest;
    this.#wanted = -1;
  }

  draw() {
    const source = this.#source;
    if (!source || this.element.clientHeight === 0) return;
    if (this.#wanted >= 0) this.#scrollToWanted();
    const { scrollTop, clientHeight, id } = this.element;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT));
    const end = Math.min(source.length, Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT));
    const rows = Array.from({ length: end - first }, (_, offset) => {
      const row = source.render(first + offset);
      row.id = `${id}-${first + offset}`;
      row.role = "option";
      row.style.top = `${(first + offset) * ROW_HEIGHT}px`;
      row.classList.toggle("cursor", first + offset === this.#cursor);
      return row;
    });
    fill(this.#content, [...rows, ...(source.overlay?.(first, end) ?? [])]);
    this.element.setAttribute("aria-activedescendant", this.#cursor < 0 ? "" : `${id}-${this.#cursor}`);
  }
}
