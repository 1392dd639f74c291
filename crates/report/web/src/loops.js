// Loops, each with a histogram of the cycles that its iterations took.

import { factList, html } from "./dom.js";
import { counted, largest, percent, sum, whole } from "./numbers.js";
import { costBar } from "./palette.js";
import { loopRows } from "./profile.js";

/** @import { Context } from "./context.js" */

/** @param {Loop["histogram"]} buckets */
function histogram(buckets) {
  const most = largest(buckets.map((bucket) => bucket.count));
  const total = sum(buckets.map((bucket) => bucket.count));
  const columns = buckets.map(({ from, to, count }) => {
    const title = `${whole(from)} to ${whole(to)} cycles: ${counted(count, "iteration")} (${percent(count, total)})`;
    const bar = html("span");
    bar.style.height = count > 0 ? `max(2px, ${(100 * count) / most}%)` : "0";
    return html("span", { title, role: "img", "aria-label": title }, bar);
  });
  const ticks = [buckets[0].from, buckets[buckets.length >> 1].from, buckets[buckets.length - 1].to];
  return html("figure", "histogram", [
    html("div", "columns", columns),
    html(
      "div",
      "ticks",
      ticks.map((cycles) => html("span", {}, whole(cycles))),
    ),
    html(
      "figcaption",
      {},
      `Cycles per iteration, on a log scale; the tallest bar is ${counted(most, "iteration")}`,
    ),
  ]);
}

/** @type {(context: Context, loop: Loop, index: number) => HTMLElement} */
function loopCard(context, loop, index) {
  const { profile, dispatch } = context;
  const rows = loopRows(loop);
  const heading = html("button", { type: "button", class: "cause" }, [
    html("strong", "name", loop.name),
    costBar(dispatch.causes, profile.causesOf(rows), dispatch.waveCycles),
    html("span", "number", percent(profile.cyclesOf(rows), dispatch.waveCycles)),
  ]);
  const chart = loop.histogram.length > 0 && histogram(loop.histogram);
  const card = html("section", "loop-card", [
    context.picker(heading, `loop:${index}`),
    chart,
    factList(loop.facts),
  ]);
  card.style.marginLeft = `${Math.min(loop.depth, 4)}em`;
  return card;
}

/** @param {Context} context */
export function loopsPanel(context) {
  const cards = context.dispatch.loops.map((loop, index) => loopCard(context, loop, index));
  return cards.length > 0 ? html("div", "sheet", cards) : html("p", "empty", "No traced wave ran a loop.");
}
