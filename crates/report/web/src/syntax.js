// Colour for source text and instructions. It knows no grammar, so it suits every language a little.

import { html } from "./dom.js";

/** @typedef {[text: string, kind?: string]} Token */

const C_LIKE = {
  comment: /\/\/.*|\/\*[^]*?(?:\*\/|$)/,
  keywords: `auto bool break case char class const constexpr continue default do double else enum extern false float
    fn for half if impl inline int let long match mut namespace nullptr pub return short signed sizeof static struct
    switch template true typedef typename unsigned using var void volatile while`,
};
const OTHER_LANGUAGES = [
  {
    files: /\.(py|jl|mojo)$/i,
    comment: /#.*|"""[^]*?"""/,
    keywords: `and as assert break class continue def elif else end False fn for from function if import in lambda
      None not or pass return struct True var while with yield`,
  },
  { files: /\.(s|asm|ll|llir|amdgcn)$/i, comment: /;.*|\/\/.*/, keywords: "call define declare" },
  {
    files: /\.f\d*$/i,
    comment: /!.*/,
    keywords: "call do else end function if integer real subroutine then",
  },
];

/**
 * The tokens of each line of a file.
 * @type {(path: string, text: string) => Token[][]}
 */
export function tokenize(path, text) {
  const { comment, keywords } = OTHER_LANGUAGES.find(({ files }) => files.test(path)) ?? C_LIKE;
  const patterns = {
    comment: comment.source,
    string: /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/.source,
    keyword: `[#@][\\w.]+|\\b(?:__\\w+__|${keywords.replace(/\s+/g, "|")})\\b`,
    literal: /\b\d[\w.]*/.source,
  };
  const kinds = Object.keys(patterns);
  const any = new RegExp(`(${Object.values(patterns).join(")|(")})`, "g");
  /** @type {Token[][]} */
  const lines = [[]];
  /** @type {(part: string, kind?: string) => void} */
  const add = (part, kind) => {
    for (const [index, piece] of part.split(/\r?\n/).entries()) {
      if (index > 0) lines.push([]);
      if (piece) lines[lines.length - 1].push([piece.replace(/\r$/, ""), kind]);
    }
  };
  let done = 0;
  for (const match of text.matchAll(any)) {
    add(text.slice(done, match.index));
    add(match[0], kinds[match.slice(1).findIndex((group) => group !== undefined)]);
    done = match.index + match[0].length;
  }
  add(text.slice(done).replace(/\r?\n$/, ""));
  return lines;
}

/** @param {Token[]} tokens */
export const coloured = (tokens) => tokens.map(([text, kind]) => (kind ? html("span", kind, text) : text));

/**
 * An instruction whose operands are boxes of their own, so that a narrow column drops them whole.
 * @param {string} text
 */
export function instruction(text) {
  const [opcode, ...operands] = text.split(" ");
  return [html("b", {}, opcode), ...operands.flatMap((operand) => [" ", html("span", "operand", operand)])];
}
