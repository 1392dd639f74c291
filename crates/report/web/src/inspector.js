// The strip under the listing that explains the selection and links to what it depends on.

import { button, fill, html } from "./dom.js";
import { counted, percent, whole } from "./numbers.js";
import { swatch } from "./palette.js";
import { mnemonic } from "./profile.js";

/** @import { Context } from "./context.js" */

const MOST_LINKS = 6;

/** @type {(label: string, items: HTMLElement[]) => HTMLElement | false} */
function line(label, items) {
  const more = items.length > MOST_LINKS && html("span", "muted", `and ${items.length - MOST_LINKS} more`);
  return (
    items.length > 0 && html("div", {}, [html("span", "muted", label), ...items.slice(0, MOST_LINKS), more])
  );
}

/** @type {(context: Context, edges: Wait[] | undefined, end: "wait" | "producer") => HTMLElement[]} */
function waitLinks(context, edges, end) {
  const { rows, waveCycles } = context.dispatch;
  return (edges ?? [])
    .toSorted((a, b) => b.cycles - a.cycles)
    .map((edge) => {
      const row = rows[edge[end]];
      const blame =
        edge.cycles > 0 ? ` (${percent(edge.cycles, waveCycles)}${edge.ambiguous ? ", ambiguous" : ""})` : "";
      return button({ class: "link" }, `${mnemonic(row)} ${row.address}${blame}`, () =>
        context.pick(`row:${edge[end]}`),
      );
    });
}

/** @type {(context: Context, row: number) => (HTMLElement | false)[]} */
function dependencies(context, row) {
  const { profile } = context;
  const frames = profile
    .stack(row)
    .map((frame) =>
      button({ class: "link", title: frame.function }, profile.place(frame), () =>
        context.store.set({ pick: `line:${frame.file}:${frame.line}`, at: "", panel: "source" }),
      ),
    );
  return [
    line("Waits for", waitLinks(context, profile.producers.get(row), "producer")),
    line("Waited for at", waitLinks(context, profile.waiters.get(row), "wait")),
    line("From", frames),
  ];
}

/** @param {Context} context */
function describePick(context) {
  const { picked, profile, dispatch } = context;
  if (picked.chief === undefined) {
    return [html("p", "muted", "Select an instruction, a finding or a source line; the other panes follow.")];
  }
  const rows = [...picked.rows];
  const cycles = profile.cyclesOf(rows);
  const size =
    rows.length > 1 ? counted(rows.length, "instruction") : counted(dispatch.rows[picked.chief].hits, "hit");
  const totals = `${size} · ${whole(cycles)} cycles in all · ${percent(cycles, dispatch.waveCycles)}`;
  const causes = profile
    .causesOf(rows)
    .sort(([, a], [, b]) => b - a)
    .map(([index, part]) => {
      const cause = dispatch.causes[index];
      return html("span", {}, [swatch(cause), `${cause.label} ${percent(part, cycles)}`]);
    });
  return [
    html("div", {}, [html("strong", {}, picked.title), html("span", "muted", totals)]),
    line("Of which", causes),
    ...dependencies(context, picked.chief),
  ];
}

/** @param {Context} context */
export function inspector(context) {
  const element = html("div", { id: "inspector", "aria-live": "polite" });
  context.watch(["pick", "at"], () => fill(element, describePick(context)));
  return element;
}
