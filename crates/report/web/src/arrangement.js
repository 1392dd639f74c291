// Which lanes of a scene are shown, once the reader has filtered, folded and pinned them.

import { groupBy } from "./numbers.js";
import { matcher } from "./store.js";

/** @import { State } from "./store.js" */

/**
 * A lane as it is shown.
 * @typedef {object} Placed
 * @property {Lane} lane
 * @property {Lane[]} members the lanes that it stands for, which are several if its group is folded
 * @property {string} id
 * @property {string} groupId
 * @property {boolean} foldable
 * @property {boolean} folded
 * @property {boolean} pinned
 */

/** @param {string} list */
const idsIn = (list) => list.split(":").filter(Boolean);

/**
 * The state's list with `id` added, or taken out if it is there.
 * @type {(list: string, id: string) => string}
 */
export function toggled(list, id) {
  const others = idsIn(list).filter((other) => other !== id);
  return (others.length < idsIn(list).length ? others : [...others, id]).join(":");
}

/** @type {(placed: Placed) => Track[]} */
export const tracksOf = ({ members }) => members.flatMap((lane) => lane.track?.() ?? []);

/**
 * A pinned lane is shown whatever the filter and the folds are. An id is the scene's name and a position.
 * @type {(scene: Scene, name: string, state: State) => Placed[]}
 */
export function arrange({ lanes, startsFolded = false }, name, state) {
  const [pins, folds, matches] = [idsIn(state.pin), idsIn(state.fold), matcher(state.filter)];
  return [...groupBy(lanes.keys(), (index) => lanes[index].group).values()].flatMap((group) => {
    const groupId = name + group[0];
    const all = group.map((index) => {
      const [lane, id] = [lanes[index], name + index];
      return {
        lane,
        members: [lane],
        id,
        groupId,
        foldable: false,
        folded: false,
        pinned: pins.includes(id),
      };
    });
    const free = all.filter(({ lane, pinned }) => !pinned && matches(`${lane.group} ${lane.label}`));
    const folded = free.length > 1 && folds.includes(groupId) !== startsFolded;
    const shown = folded ? [foldedGroup(free)] : free.map((one) => ({ ...one, foldable: free.length > 1 }));
    return [...all.filter(({ pinned }) => pinned), ...shown];
  });
}

/**
 * Folded tracks show their mean, and folded charts their first.
 * @type {(group: Placed[]) => Placed}
 */
function foldedGroup(group) {
  const first = { ...group[0], foldable: true, folded: true };
  if (first.lane.chart) return first;
  const lane = { group: first.lane.group, label: `all ${group.length}` };
  return { ...first, lane, members: group.map((placed) => placed.lane) };
}
