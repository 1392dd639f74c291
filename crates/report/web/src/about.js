// What the page holds and leaves out, and how to work it.

import { factList, html, noteList, table } from "./dom.js";
import { whole } from "./numbers.js";

/** @type {[string, string][]} */
const CONTROLS = [
  ["Wheel, + and −", "zoom the timeline; 0 shows all of it"],
  ["Drag, arrow keys", "pan"],
  ["Shift and drag", "measure; [ and ] set its ends at the selected instruction"],
  ["Click, double click", "select an execution, or its whole wave"],
  ["n and p", "next and previous execution, iteration or wave of the selection; l goes to the longest"],
  ["N and P", "next and previous iteration; L goes to the longest"],
  [". and ,", "next and previous instruction of the wave"],
  ["/", "search the listing"],
  ["Ctrl and C", "copy the marked text, or else the selected instructions"],
  ["Back", "return to the selection before"],
  ["Escape", "clear the selection and the measurement"],
];

/** @param {Page} page */
export function aboutPanel(page) {
  const files = page.sources.map(({ path, embedded, absence }) => [
    path,
    embedded ? `${whole(embedded.bytes)} bytes from ${embedded.from}` : `no: ${absence}`,
  ]);
  return html("div", { id: "about", class: "sheet", tabindex: 0 }, [
    html("h2", {}, "Controls"),
    factList(CONTROLS),
    html("h2", {}, "This page"),
    noteList([`Written by wavetap ${page.version}.`, ...page.limits]),
    files.length > 0 && table(["Source file", "Embedded"], files),
  ]);
}
