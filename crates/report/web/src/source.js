// Source files, with the cost of each line.

import { blobText } from "./blobs.js";
import { dropdown, html } from "./dom.js";
import { counted, groupBy, largest, percent, sum } from "./numbers.js";
import { costBar } from "./palette.js";
import { fileName } from "./profile.js";
import { RowList } from "./rows.js";
import { coloured, tokenize } from "./syntax.js";

/** @import { Context } from "./context.js" */
/** @import { LineCost } from "./profile.js" */
/** @import { Token } from "./syntax.js" */

class SourceView {
  #context;
  #list = new RowList("source", "Source lines");
  #notice = html("p", "notice");
  #chooser;
  #file = -1;
  /** @type {number[]} The line number of each row of the list. */
  #numbers = [];

  /** @param {Context} context */
  constructor(context) {
    this.#context = context;
    const { lines, sources } = context.profile;
    const files = Array.from(lines, ([file, costs]) => ({
      file,
      self: sum([...costs.values()].map((cost) => cost.self)),
    }));
    files.sort((a, b) => b.self - a.self);
    const namesakes = groupBy(sources, ({ path }) => fileName(path));
    /** @type {[string, string][]} */
    const choices = files.map(({ file, self }) => {
      const { path } = sources[file];
      const name = namesakes.get(fileName(path))?.length === 1 ? fileName(path) : path;
      return [String(file), `${name} · ${percent(self, context.dispatch.waveCycles)}`];
    });
    this.#chooser = dropdown("Source file", choices, "", (file) => void this.#open(Number(file)));
    const titles = [
      html("span", { class: "number self", title: "The cost of the line's own instructions" }, "Self"),
      html(
        "span",
        { class: "cost", title: "With the calls that were inlined there" },
        html("span", "number", "Cost"),
      ),
      html("span", "line", "Line"),
      this.#chooser,
    ];
    const header = html("div", "row-header", titles);
    this.element = html("div", "source", [header, this.#notice, this.#list.element]);

    const first = files.find(({ file }) => sources[file].embedded) ?? files[0];
    context.watch(
      ["pick", "at"],
      () => void this.#open(context.picked.source?.file ?? (this.#file < 0 ? first.file : this.#file)),
    );
  }

  /** @param {number} file */
  async #open(file) {
    if (file !== this.#file) {
      this.#file = file;
      this.#numbers = [];
      const { embedded, path } = this.#context.profile.sources[file];
      const text = embedded && (await blobText(embedded.blob));
      if (file !== this.#file) return;
      this.#show(file, text ? tokenize(path, text) : []);
    }
    const { source } = this.#context.picked;
    if (source?.file === file) this.#list.reveal(this.#numbers.indexOf(source.line));
    else this.#list.draw();
  }

  /** @type {(file: number, text: Token[][]) => void} */
  #show(file, text) {
    const { profile } = this.#context;
    const costs = profile.lines.get(file) ?? /** @type {Map<number, LineCost>} */ (new Map());
    const { absence, path } = profile.sources[file];
    const beyond = [...costs.keys()].filter((line) => line > text.length && costs.get(line)?.inclusive);
    const stale = beyond.length > 0 && "The file is shorter than the one that was compiled.";
    Object.assign(this.#chooser, { value: String(file), title: path });
    this.element.style.setProperty("--digits", String(String(largest([text.length, ...beyond])).length));
    const hasInlined = [...costs.values()].some((cost) => cost.self !== cost.inclusive);
    this.element.classList.toggle("flat", !hasInlined);
    this.#notice.textContent = absence ? `The text is not in this page: ${absence}.` : stale || "";
    const numbers = [...text.map((_, index) => index + 1), ...beyond].sort((a, b) => a - b);
    this.#numbers = numbers;

    const most = largest([...costs.values()].map((cost) => cost.inclusive));
    this.#list.show({
      length: numbers.length,
      render: (index) =>
        this.#render(numbers[index], text[numbers[index] - 1], costs.get(numbers[index]), most),
      selectable: (index) => costs.has(numbers[index]),
      select: (index) => this.#context.pick(`line:${file}:${numbers[index]}`),
    });
    if (this.#context.picked.source?.file !== file) {
      this.#list.scrollTo(numbers.findIndex((line) => costs.get(line)?.inclusive === most));
    }
  }

  /** @type {(line: number, text: Token[] | undefined, cost: LineCost | undefined, most: number) => HTMLElement} */
  #render(line, text, cost, most) {
    const { dispatch, profile, picked, state } = this.#context;
    /** @type {(style: string, cycles: number | undefined) => HTMLElement} */
    const share = (style, cycles) => html("span", style, cycles ? percent(cycles, dispatch.waveCycles) : "");
    const selected = state.pick.startsWith("line:")
      ? state.pick === `line:${this.#file}:${line}`
      : cost?.rows.some((row) => picked.rows.has(row));
    const standIn = cost && `(${counted(cost.rows.length, "instruction")})`;
    return html("div", { class: `row ${cost ? "" : "plain"}`, "aria-selected": selected ?? false }, [
      share("number self", cost?.self),
      html("span", "cost", [
        share("number", cost?.inclusive),
        cost && costBar(dispatch.causes, profile.causesOf(cost.rows), most),
      ]),
      html("span", "line", String(line)),
      text ? html("span", "text", coloured(text)) : html("span", "text muted", standIn),
    ]);
  }
}

/** @param {Context} context */
export function sourcePanel(context) {
  if (context.profile.lines.size > 0) return new SourceView(context).element;
  const noLines = "The code has no line information. Compile it with -g or -gline-tables-only.";
  return html("p", "empty", context.profile.lack ?? noLines);
}
