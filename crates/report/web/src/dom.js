// Making elements. Strings only ever become text nodes, so no name in a capture can become markup.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) element.setAttribute(name, String(value));
  }
  return fill(element, children);
}

/**
 * Replaces an element's children.
 * @template {Element} E
 * @param {E} element
 * @param {Child[]} children
 */
export function fill(element, children) {
  const fragment = document.createDocumentFragment();
  for (const child of children) if (child) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | string} [attributes] or the classes alone
 * @param {Child | Child[]} [children]
 */
export function html(tag, attributes = {}, children = []) {
  const named = typeof attributes === "string" ? { class: attributes } : attributes;
  return furnish(document.createElement(tag), named, [children].flat());
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} [children]
 */
export function svg(tag, attributes, children = []) {
  return furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {Attributes} attributes
 * @param {Child | Child[]} children
 * @param {() => void} action
 */
export function button(attributes, children, action) {
  const element = html("button", { type: "button", ...attributes }, children);
  element.addEventListener("click", action);
  return element;
}

/**
 * @param {string} label
 * @param {[value: string, text: string][]} choices
 * @param {string} chosen
 * @param {(value: string) => void} choose
 */
export function dropdown(label, choices, chosen, choose) {
  const options = choices.map(([value, text]) => html("option", { value }, text));
  const element = html("select", { "aria-label": label }, options);
  element.value = chosen;
  element.addEventListener("change", () => choose(element.value));
  return element;
}

/** @param {string[]} notes */
export const noteList = (notes) =>
  notes.length > 0 &&
  html(
    "ul",
    "notes",
    notes.map((note) => html("li", {}, note)),
  );

/** @param {[name: string, value: string][]} facts */
export function factList(facts) {
  const pairs = facts.map(([name, value]) => html("div", {}, [html("dt", {}, name), html("dd", {}, value)]));
  return html("dl", "facts", pairs);
}

/**
 * @param {string[]} headings
 * @param {Child[][]} rows
 * @param {string} [style] its class; in `figures`, all columns but the first hold numbers
 */
export function table(headings, rows, style = "") {
  /** @type {(tag: "th" | "td", cells: Child[]) => HTMLElement} */
  const line = (tag, cells) =>
    html(
      "tr",
      {},
      cells.map((cell) => html(tag, {}, cell)),
    );
  return html("table", style, [line("th", headings), ...rows.map((cells) => line("td", cells))]);
}

/** @param {string} id */
export function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no element ${id}`);
  return element;
}

/**
 * Runs the action for a plain key press, and leaves the browser's own shortcuts alone.
 * @param {HTMLElement} element
 * @param {Record<string, () => void>} actions
 */
export function onKeys(element, actions) {
  element.addEventListener("keydown", (event) => runKey(event, actions));
}

/**
 * Keys that work wherever the focus is, unless that has a use of its own for them.
 * @type {(actions: Record<string, () => void>, signal?: AbortSignal) => void}
 */
export function onShortcuts(actions, signal) {
  /** @param {KeyboardEvent} event */
  const listener = (event) => {
    const owners = event.key.startsWith("Arrow") ? "input, select, dialog, .rows" : "input, select, dialog";
    if (!(event.target instanceof Element && event.target.closest(owners))) runKey(event, actions);
  };
  document.addEventListener("keydown", listener, { signal });
}

/** @type {(event: KeyboardEvent, actions: Record<string, () => void>) => void} */
function runKey(event, actions) {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!Object.hasOwn(actions, event.key)) return;
  event.preventDefault();
  actions[event.key]();
}

/**
 * Calls `listener` each time that an element comes into sight.
 * @type {(element: HTMLElement, listener: () => void) => void}
 */
export function onShown(element, listener) {
  let wasShown = false;
  new ResizeObserver(() => {
    const isShown = element.clientWidth > 0;
    if (isShown && !wasShown) requestAnimationFrame(listener);
    wasShown = isShown;
  }).observe(element);
}

/**
 * Follows the pointer from a press until its release.
 * @param {HTMLElement} element
 * @param {PointerEvent} press
 * @param {(event: PointerEvent) => void} move
 * @param {() => void} [release]
 */
export function drag(element, press, move, release) {
  const dragging = new AbortController();
  const { signal } = dragging;
  element.setPointerCapture(press.pointerId);
  element.addEventListener("pointermove", move, { signal });
  element.addEventListener("pointerup", () => release?.(), { signal });
  element.addEventListener("lostpointercapture", () => dragging.abort(), { signal });
}
