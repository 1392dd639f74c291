// What every pane is given. It lasts while one dispatch is shown.

import { html } from "./dom.js";
import { resolvePick } from "./selection.js";
import { parseSpan, spanText } from "./store.js";

/** @import { Profile } from "./profile.js" */
/** @import { Picked } from "./selection.js" */
/** @import { Key, State, Store } from "./store.js" */

/** The share of the view that a wave or an iteration is given, and the least that it may keep. */
const [USUAL_FILL, LEAST_FILL] = [0.7, 0.4];

/** The state, with watchers that end together. */
export class Scope {
  /**
   * @param {Store} store
   * @param {AbortSignal} signal
   */
  constructor(store, signal) {
    this.store = store;
    this.signal = signal;
  }

  get state() {
    return this.store.state;
  }

  /** @type {(keys: Key[], listener: () => void) => void} */
  watch(keys, listener) {
    this.store.watch(keys, listener, this.signal);
  }

  /** @param {string} pick */
  pick(pick) {
    this.store.set({ pick, at: "" });
  }

  /**
   * A field whose text is kept in the state.
   * @type {(key: "search" | "filter", placeholder: string, label: string) => HTMLInputElement}
   */
  searchField(key, placeholder, label) {
    const field = html("input", { id: key, type: "search", placeholder, "aria-label": label });
    field.addEventListener("input", () => this.store.set({ [key]: field.value }));
    this.watch([key], () => (field.value = this.state[key]));
    return field;
  }

  /**
   * Makes a button pick something, and look pressed while that is picked.
   * @param {HTMLButtonElement} element
   * @param {string} pick
   * @param {Partial<State>} [landing] what else must change for the pick to be seen
   */
  picker(element, pick, landing = {}) {
    element.addEventListener("click", () =>
      this.state.pick === pick ? this.pick("") : this.store.set({ pick, at: "", ...landing }),
    );
    this.watch(["pick"], () => element.setAttribute("aria-pressed", String(this.state.pick === pick)));
    return element;
  }
}

/** A scope with a dispatch in it. */
export class Context extends Scope {
  /** @type {{pick: string, at: string, picked: Picked} | undefined} */
  #resolved;

  /**
   * @param {Scope} scope
   * @param {Profile} profile
   */
  constructor(scope, profile) {
    super(scope.store, scope.signal);
    this.profile = profile;
    this.dispatch = profile.dispatch;
  }

  get picked() {
    const { pick, at } = this.state;
    if (this.#resolved?.pick !== pick || this.#resolved.at !== at) {
      this.#resolved = { pick, at, picked: resolvePick(this.profile, pick, at) };
    }
    return this.#resolved.picked;
  }

  /**
   * Picks a wave or an iteration, and frames it in the timeline. The scale stays if it suits.
   * @param {string} pick
   * @param {Partial<State>} [more]
   */
  visit(pick, more = {}) {
    const [from, to] = resolvePick(this.profile, pick, "").focus?.span ?? [0, 0];
    const shown = parseSpan(this.state.view);
    const kept = shown ? shown[1] - shown[0] : 0;
    const length = (to - from) / kept > LEAST_FILL && to - from < kept ? kept : (to - from) / USUAL_FILL;
    const view = spanText([(from + to - length) / 2, (from + to + length) / 2]);
    this.store.set({ pick, at: "", lanes: "", view, ...more });
  }
}
