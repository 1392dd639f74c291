// Colours. A hue names a unit and a texture says what the wave did with it, so that eight hues cover
// every cause. The hues start from Okabe and Ito's set for colour-blind readers.

import { html } from "./dom.js";

/** @typedef {[red: number, green: number, blue: number]} Rgb */

/** @type {Record<Family, [light: string, dark: string]>} */
const HUES = {
  matrix: ["#c56fa8", "#d98cc0"],
  vector: ["#008a65", "#0a9670"],
  scalar: ["#e6d835", "#f0e442"],
  smem: ["#56b4e9", "#7ccbf7"],
  vmem: ["#0a62b5", "#2f78dc"],
  lds: ["#e69f00", "#e69f00"],
  barrier: ["#c94a00", "#d65310"],
  other: ["#30353d", "#eef1f5"],
  idle: ["#dfe3e8", "#343a44"],
};

/** How much of the hue each texture has in its ground and in its pattern. */
const STRENGTH = { solid: [1, 1], hatched: [0.5, 0.85], pale: [0.42, 0.42], dotted: [0.22, 0.55] };

/** Textures repeat after this many pixels in both directions. It is a power of two. */
export const TILE = 4;

/** @type {Record<Texture, (x: number, y: number) => boolean>} */
const INKED = {
  solid: () => true,
  hatched: (x, y) => (x + y) % TILE === 0,
  pale: () => false,
  dotted: (x, y) => x === 0 && y === 0,
};

/** @type {(hex: string) => Rgb} */
function parseHex(hex) {
  const value = parseInt(hex.slice(1), 16);
  return [value >> 16, (value >> 8) & 255, value & 255];
}

/**
 * Sets the page's theme, and the CSS variables of the hues.
 * @param {boolean} dark
 */
export function applyTheme(dark) {
  const root = document.documentElement;
  root.dataset.theme = dark ? "dark" : "light";
  for (const [family, hues] of Object.entries(HUES))
    root.style.setProperty(`--${family}`, hues[Number(dark)]);
}

/** The colours of the present theme, for drawing on a canvas. */
export function canvasColours() {
  const style = getComputedStyle(document.documentElement);
  /** @param {string} name */
  const colour = (name) => style.getPropertyValue(`--${name}`).trim();
  const [surface, text, muted, line, accent] = ["surface", "text", "muted", "line", "accent"].map(colour);
  return { surface, text, muted, line, accent, colour };
}

/** @typedef {ReturnType<typeof canvasColours>} Colours */

/** @type {(paint: Paint, colours: Colours, strength: number) => Rgb} */
function blend(paint, colours, strength) {
  const [hue, surface] = [parseHex(colours.colour(paint.family)), parseHex(colours.surface)];
  return /** @type {Rgb} */ (hue.map((part, index) => part * strength + surface[index] * (1 - strength)));
}

/**
 * One tile of each paint's texture, as the pixels of an `ImageData`.
 * @param {Paint[]} paints
 * @param {Colours} colours
 */
export function tiles(paints, colours) {
  const bytes = paints.flatMap((paint) => {
    const [ground, ink] = STRENGTH[paint.texture].map((strength) => blend(paint, colours, strength));
    /** @param {number} pixel */
    const shade = (pixel) => (INKED[paint.texture](pixel % TILE, Math.floor(pixel / TILE)) ? ink : ground);
    return Array.from({ length: TILE * TILE }, (_, pixel) => [...shade(pixel), 255]).flat();
  });
  return new Uint32Array(Uint8ClampedArray.from(bytes).buffer);
}

/**
 * Black or white, whichever reads better on the paint.
 * @type {(paint: Paint, colours: Colours) => string}
 */
export function inkOn(paint, colours) {
  const [red, green, blue] = blend(paint, colours, STRENGTH[paint.texture][0]);
  return 0.3 * red + 0.59 * green + 0.11 * blue > 135 ? "#101318" : "#ffffff";
}

/**
 * A box filled with a paint.
 * @param {Paint} paint
 * @param {number} [share] of the parent's width; without it the box is a legend's square
 */
export function swatch(paint, share) {
  const box = html("span", `paint ${paint.texture} ${share === undefined ? "key" : ""}`);
  const [ground, ink] = STRENGTH[paint.texture].map(
    (strength) => `color-mix(in srgb, var(--${paint.family}) ${100 * strength}%, var(--surface))`,
  );
  box.style.backgroundColor = ground;
  box.style.color = ink;
  box.title = paint.label;
  if (share !== undefined) box.style.width = `${100 * share}%`;
  return box;
}

/**
 * A bar of cycles by cause, which is full at `scale` cycles.
 * @param {Cause[]} causes
 * @param {Iterable<[cause: number, cycles: number]>} parts
 * @param {number} scale
 */
export function costBar(causes, parts, scale) {
  return html(
    "span",
    "bar",
    Array.from(parts, ([cause, cycles]) => swatch(causes[cause], cycles / scale)),
  );
}
