// A list that makes elements only for the rows in sight, so that its length does not matter.

import { html, onKeys } from "./dom.js";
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
  #wantedLeads = false;
  /** @type {Map<number, HTMLElement>} A row stays while it is in sight, so that text selected in it does. */
  #made = new Map();
  /** @type {Element[]} */
  #overlay = [];
  /** @type {(() => void) | undefined} Called after a click, but not a key, has selected a row. */
  onClicked;

  /**
   * @param {string} id
   * @param {string} label
   */
  constructor(id, label) {
    const attributes = { id, class: "rows", role: "listbox", tabindex: 0, "aria-label": label };
    this.element = html("div", attributes, this.#content);
    this.element.addEventListener("scroll", () => this.#update());
    new ResizeObserver(() => this.#update()).observe(this.element);
    this.#content.addEventListener("click", (event) => {
      if (!getSelection()?.isCollapsed && this.#content.contains(getSelection()?.anchorNode ?? null)) return;
      const index = Math.floor((event.y - this.#content.getBoundingClientRect().top) / ROW_HEIGHT);
      if (index >= 0 && this.#source?.selectable(index)) this.#click(this.#source, index);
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

  /** @type {(source: RowSource, index: number) => void} */
  #click(source, index) {
    source.select(index);
    this.onClicked?.();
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
   * @param {boolean} [leads] whether what follows it matters, so that it goes to the top
   */
  reveal(index, leads = false) {
    this.#cursor = index;
    this.#wantedLeads = leads;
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
    this.element.scrollTop = far ? top - (this.#wantedLeads ? ROW_HEIGHT : clientHeight / 2) : nearest;
    this.#wanted = -1;
  }

  /** Makes the rows in sight anew. */
  draw() {
    this.#made.clear();
    this.#content.replaceChildren();
    this.#update();
  }

  #update() {
    const source = this.#source;
    if (!source || this.element.clientHeight === 0) return;
    if (this.#wanted >= 0) this.#scrollToWanted();
    const { scrollTop, clientHeight, id } = this.element;
    const first = Math.max(0, Math.floor(scrollTop / ROW_HEIGHT));
    const end = Math.min(source.length, Math.ceil((scrollTop + clientHeight) / ROW_HEIGHT));
    for (const [index, row] of this.#made) {
      if (index >= first && index < end) continue;
      row.remove();
      this.#made.delete(index);
    }
    for (const drawing of this.#overlay) drawing.remove();
    for (let index = end - 1; index >= first; index--) {
      if (this.#made.has(index)) continue;
      const row = this.#render(source, index);
      this.#content.insertBefore(row, this.#made.get(index + 1) ?? null);
      this.#made.set(index, row);
    }
    this.#overlay = source.overlay?.(first, end) ?? [];
    this.#content.append(...this.#overlay);
    this.element.setAttribute("aria-activedescendant", this.#cursor < 0 ? "" : `${id}-${this.#cursor}`);
  }

  /** @type {(source: RowSource, index: number) => HTMLElement} */
  #render(source, index) {
    const row = source.render(index);
    row.id = `${this.element.id}-${index}`;
    row.role = "option";
    row.style.top = `${index * ROW_HEIGHT}px`;
    row.classList.toggle("cursor", index === this.#cursor);
    return row;
  }
}
