// What the reader has chosen. It lives in the URL's fragment, so that a link or Back brings it back.

const DEFAULTS = {
  /** The index of the dispatch. */
  dispatch: "",
  /** What is selected, such as `finding:0` or `row:12`; see selection.js. */
  pick: "",
  /** The selected execution. */
  at: "",
  lanes: "",
  panel: "",
  view: "",
  measure: "",
  search: "",
  sort: "",
  /** The box that the flame graph is zoomed to. */
  flame: "",
  /** Words that a lane's name must hold. */
  filter: "",
  /** The groups of lanes that were folded or unfolded, and the lanes that were pinned; see arrangement.js. */
  fold: "",
  pin: "",
  theme: "",
};

/** @typedef {typeof DEFAULTS} State */
/** @typedef {keyof State} Key */

const KEYS = /** @type {Key[]} */ (Object.keys(DEFAULTS));

/** @type {Key[]} A change of one of these is a step in the browser's history. */
const PLACES = ["dispatch", "pick", "at", "lanes", "panel", "flame"];

/** What means nothing in another dispatch. */
export const OF_DISPATCH = { pick: "", at: "", view: "", measure: "", flame: "", fold: "", pin: "" };

/** Browsers limit how often a page may rewrite its address, and a pan changes the view every frame. */
const WRITE_DELAY_MS = 150;

function readFragment() {
  const fields = new URLSearchParams(location.hash.slice(1));
  return /** @type {State} */ (Object.fromEntries(KEYS.map((key) => [key, fields.get(key) ?? ""])));
}

export class Store {
  state = readFragment();
  /** @type {Set<{keys: Key[], listener: () => void}>} */
  #watchers = new Set();
  #pendingWrite = 0;
  #isNewPlace = false;
  /** The fragment that was last read or written. */
  #known = location.hash;
  /** Whether the watchers are being told of a state from the history, which they must not alter. */
  isRestoring = false;

  constructor() {
    addEventListener("hashchange", () => {
      clearTimeout(this.#pendingWrite);
      this.#isNewPlace = false;
      this.#known = location.hash;
      this.isRestoring = true;
      this.#apply(readFragment());
      this.isRestoring = false;
    });
  }

  /** @param {Partial<State>} changes */
  set(changes) {
    this.#isNewPlace ||= PLACES.some((key) => (changes[key] ?? this.state[key]) !== this.state[key]);
    this.#apply({ ...this.state, ...changes });
    clearTimeout(this.#pendingWrite);
    this.#pendingWrite = setTimeout(() => this.#writeFragment(), WRITE_DELAY_MS);
  }

  /**
   * Calls `listener` now, and whenever one of `keys` changes until `signal` aborts.
   * @param {Key[]} keys
   * @param {() => void} listener
   * @param {AbortSignal} [signal]
   */
  watch(keys, listener, signal) {
    const watcher = { keys, listener };
    this.#watchers.add(watcher);
    signal?.addEventListener("abort", () => this.#watchers.delete(watcher));
    listener();
  }

  /**
   * Tells the watchers of keys whose meaning has changed.
   * @param {Key[]} changed
   */
  notify(changed) {
    for (const watcher of [...this.#watchers]) {
      if (this.#watchers.has(watcher) && watcher.keys.some((key) => changed.includes(key)))
        watcher.listener();
    }
  }

  /** @param {State} next */
  #apply(next) {
    const changed = KEYS.filter((key) => next[key] !== this.state[key]);
    this.state = next;
    this.notify(changed);
  }

  #writeFragment() {
    // The reader has just gone elsewhere, and the event that says so is on its way.
    if (location.hash !== this.#known) return;
    const chosen = KEYS.filter((key) => this.state[key]);
    const fields = chosen.map(
      (key) => `${key}=${encodeURIComponent(this.state[key]).replaceAll("%3A", ":")}`,
    );
    history[this.#isNewPlace ? "pushState" : "replaceState"](null, "", `#${fields.join("&")}`);
    this.#isNewPlace = false;
    this.#known = location.hash;
  }
}

/**
 * The index that `text` names, if it is one below `length`.
 * @param {string | undefined} text
 * @param {number} length
 */
export function parseIndex(text, length) {
  return text && /^\d+$/.test(text) && Number(text) < length ? Number(text) : undefined;
}

/**
 * A test of whether a text holds all the words of a search.
 * @param {string} search
 */
export function matcher(search) {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  return (/** @type {string} */ text) => words.every((word) => text.toLowerCase().includes(word));
}

/** @type {(text: string) => Span | undefined} */
export function parseSpan(text) {
  const [from, to] = text.split(":").map(Number);
  return Number.isFinite(from) && Number.isFinite(to) && from <= to ? [from, to] : undefined;
}

/** @param {Span} span */
export const spanText = (span) => span.map((time) => Math.round(time * 100) / 100).join(":");
