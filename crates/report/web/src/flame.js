// A flame graph over inlined frames, drawn from the top down.

import { button, fill, html } from "./dom.js";
import { percent, whole } from "./numbers.js";
import { costBar } from "./palette.js";
import { parseIndex } from "./store.js";

/** @import { Context } from "./context.js" */
/** @import { Call } from "./calls.js" */

/** Boxes narrower than this share of the graph could not be seen or clicked. */
const LEAST_SHARE = 0.003;

/** @type {(context: Context, call: Call, root: Call, zoom: (call: Call) => void) => HTMLElement} */
function branch(context, call, root, zoom) {
  const { dispatch, profile } = context;
  const share = percent(call.cycles, dispatch.waveCycles);
  const title = `${call.name}\n${whole(call.cycles)} cycles, ${share}`;
  const label = [
    html("span", "name", [call.name, html("span", "muted", ` ${share}`)]),
    costBar(dispatch.causes, profile.causesOf(call.rows), call.cycles),
  ];
  const box = button({ title, "aria-label": title, "data-call": call.id }, label, () =>
    context.pick(`call:${call.id}`),
  );
  box.addEventListener("dblclick", () => zoom(call));

  const visible = [...call.children.values()].filter((child) => child.cycles >= LEAST_SHARE * root.cycles);
  const children = visible
    .sort((a, b) => b.cycles - a.cycles)
    .map((child) => {
      const element = branch(context, child, root, zoom);
      element.style.width = `${(100 * child.cycles) / call.cycles}%`;
      return element;
    });
  return html("div", "call", [box, html("div", "callees", children)]);
}

/** @param {Context} context */
export function flamePanel(context) {
  const calls = context.profile.calls();
  if (calls[0].cycles === 0)
    return html("p", "empty", context.profile.lack ?? "No instruction took any time.");
  const graph = html("div", { id: "flame" });

  const markPick = () => {
    const { picked, state } = context;
    for (const box of graph.querySelectorAll("button")) {
      const call = calls[Number(box.dataset.call)];
      box.setAttribute("aria-pressed", String(state.pick === `call:${call.id}`));
      box.classList.toggle(
        "related",
        call.rows.some((row) => picked.rows.has(row)),
      );
    }
  };
  /** @param {Call} root */
  const zoom = (root) => context.store.set({ flame: root.id > 0 ? String(root.id) : "", panel: "flame" });
  const zoomToPick = () => {
    const picked = calls.find((call) => context.state.pick === `call:${call.id}`);
    if (picked) zoom(picked);
  };
  context.watch(["flame"], () => {
    const root = calls[parseIndex(context.state.flame, calls.length) ?? 0];
    fill(graph, [branch(context, root, root, zoom)]);
    markPick();
  });
  context.watch(["pick"], markPick);

  const levels = context.dispatch.frames.length > 0 ? "Functions, lines, opcodes" : "Loops and opcodes";
  const controls = html("div", "toolbar", [
    html("span", "muted grow", levels),
    button({ class: "control" }, "Zoom to selection", zoomToPick),
    button({ class: "control" }, "Show all", () => zoom(calls[0])),
  ]);
  return html("div", "stack", [controls, html("div", "sheet", graph)]);
}
