// What every pane is given. It lasts while one dispatch is shown.

import { resolvePick } from "./selection.js";

/** @import { Profile } from "./profile.js" */
/** @import { Picked } from "./selection.js" */
/** @import { Key, Store } from "./store.js" */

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
   * Makes a button pick something, and look pressed while that is picked.
   * @param {HTMLButtonElement} element
   * @param {string} pick
   */
  picker(element, pick) {
    element.addEventListener("click", () => this.pick(this.state.pick === pick ? "" : pick));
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
}
