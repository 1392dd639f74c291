// A histogram of cycles, whose bars can be clicked.

import { button, html } from "./dom.js";
import { counted, largest, percent, sum, whole } from "./numbers.js";

/**
 * @param {Bucket[]} buckets
 * @param {{noun: string, caption: string}} words
 * @param {(bucket: Bucket) => void} choose
 * @param {number} [marked] a number of cycles whose bar stands out
 */
export function histogram(buckets, { noun, caption }, choose, marked = -1) {
  const most = largest(buckets.map((bucket) => bucket.count));
  const total = sum(buckets.map((bucket) => bucket.count));
  const columns = buckets.map((bucket) => {
    const { from, to, count } = bucket;
    const title = `${whole(from)} to ${whole(to)} cycles: ${counted(count, noun)} (${percent(count, total)})`;
    const bar = html("span");
    bar.style.height = count > 0 ? `max(2px, ${(100 * count) / most}%)` : "0";
    const attributes = { title, "aria-label": title, "aria-pressed": from <= marked && marked <= to };
    return Object.assign(
      button(attributes, bar, () => choose(bucket)),
      { disabled: count === 0 },
    );
  });
  /** @type {(style: string, texts: string[]) => HTMLElement} */
  const axis = (style, texts) =>
    html(
      "div",
      style,
      texts.map((text) => html("span", {}, text)),
    );
  return html("figure", "histogram", [
    axis("counts", [whole(most), "0"]),
    html("div", "columns", columns),
    axis("ticks", [whole(buckets[0].from), `${caption}, log scale`, whole(buckets[buckets.length - 1].to)]),
  ]);
}
