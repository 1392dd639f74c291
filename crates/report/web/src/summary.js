// The verdict, the bound, the findings and the breakdown by cause.

import { boundMeters } from "./bound.js";
import { factList, html, noteList } from "./dom.js";
import { savingText } from "./inspector.js";
import { compact, largest, percent, whole } from "./numbers.js";
import { costBar, swatch } from "./palette.js";

/** @import { Context } from "./context.js" */

/** Causes with less of the time than this are folded away. */
const MINOR_SHARE = 0.005;

/** @param {Verdict} verdict */
function verdictBox({ complete, notes }) {
  const headline = complete ? "✓ Complete: nothing lost or unmatched" : "⚠ Partial results";
  const attributes = { id: "verdict", class: `verdict ${complete ? "good" : "partial"}` };
  return html("section", attributes, [html("strong", {}, headline), noteList(notes)]);
}

/** @param {string[]} warnings */
export const warningBox = (warnings) =>
  warnings.length > 0 &&
  html("section", "verdict partial", [
    html("strong", {}, "⚠ Not all of the capture could be read"),
    noteList(warnings),
  ]);

/** @type {(context: Context, finding: Finding, index: number) => HTMLElement} */
function findingCard(context, finding, index) {
  const card = html("button", { type: "button", class: "finding" }, [
    html("span", "title", finding.title),
    html("span", "saving", savingText(finding)),
    finding.place && html("span", "place", finding.place),
    html("span", "evidence", finding.evidence),
    html("span", "advice", [
      html("b", {}, "Try: "),
      finding.advice,
      html("span", "muted", ` (${finding.confidence})`),
    ]),
  ]);
  // Without a chosen tab, each pane shows the one that the finding suggests.
  return html("li", {}, context.picker(card, `finding:${index}`, { lanes: "", panel: "", filter: "" }));
}

/** @param {Context} context */
function findings(context) {
  const cards = context.dispatch.findings.map((finding, index) => findingCard(context, finding, index));
  const lack = context.profile.lackOfWaves;
  const none = lack ? `None can be made. ${lack}` : "None: no remedy that fits the evidence would save much.";
  const body = cards.length > 0 ? html("ol", "findings", cards) : html("p", "muted", none);
  const remark = cards.length > 1 && html("small", {}, "savings overlap");
  return html("section", { id: "findings" }, [html("h2", {}, ["Findings", remark]), body]);
}

/**
 * The conclusion in bold, and its figures after it.
 * @param {string} headline
 */
function headlineParts(headline) {
  const [conclusion] = headline.split(" (", 1);
  return [html("strong", {}, conclusion), headline.slice(conclusion.length)];
}

/** @param {Dispatch} dispatch */
const boundBox = ({ headline, bound, remarks }) =>
  (headline !== null || remarks.length > 0) &&
  html("section", { id: "bound" }, [
    headline && html("p", {}, headlineParts(headline)),
    headline && bound && boundMeters(bound),
    noteList(remarks),
  ]);

/** @param {Context} context */
function breakdown(context) {
  const { causes, waveCycles } = context.dispatch;
  const most = largest(causes.map((cause) => cause.cycles));
  const ranked = [...causes.entries()].filter(([, cause]) => cause.cycles > 0);
  ranked.sort(([, a], [, b]) => b.cycles - a.cycles);
  const lines = ranked.map(([index, cause]) => {
    const line = html("button", { type: "button", class: "cause", title: `${whole(cause.cycles)} cycles` }, [
      html("span", "name", [swatch(cause), cause.label]),
      costBar(causes, [[index, cause.cycles]], most),
      html("span", "number", percent(cause.cycles, waveCycles)),
    ]);
    return context.picker(line, `cause:${index}`);
  });
  const minor = lines.splice(ranked.filter(([, cause]) => cause.cycles >= MINOR_SHARE * waveCycles).length);
  return html("section", { id: "breakdown" }, [
    html("h2", {}, ["Where the time went", html("small", {}, `${compact(waveCycles)} cycles`)]),
    ...lines,
    minor.length > 0 &&
      html("details", {}, [html("summary", {}, `${minor.length} more under 0.5%`), ...minor]),
  ]);
}

/** @param {Context} context */
export function summary(context) {
  const { verdict, facts, notes } = context.dispatch;
  const about = html("section", {}, [html("h2", {}, "Dispatch"), factList(facts), noteList(notes)]);
  const hasTime = context.dispatch.waveCycles > 0;
  return [
    verdictBox(verdict),
    boundBox(context.dispatch),
    findings(context),
    hasTime && breakdown(context),
    about,
  ];
}
