// The units' hues must stay apart for readers who lack one kind of cone.

const assert = require("node:assert/strict");
const { pageTest } = require("./harness.cjs");

const FAMILIES = ["matrix", "vector", "scalar", "smem", "vmem", "lds", "barrier", "other", "idle"];
/** In CIE76 units, of which about 2 can just be seen. */
const LEAST_DISTANCE = 12;

/** Machado, Oliveira and Fernandes (2009) at full severity, on linear RGB. */
// prettier-ignore
const VISIONS = {
  normal: [[1, 0, 0], [0, 1, 0], [0, 0, 1]],
  protanopia: [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
  deuteranopia: [[0.367, 0.861, -0.228], [0.28, 0.673, 0.047], [-0.012, 0.043, 0.969]],
  tritanopia: [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
};

/** Linear RGB to XYZ, as shares of the white point. */
// prettier-ignore
const TO_XYZ = [[0.434, 0.376, 0.19], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]];

/** @type {(matrix: number[][], vector: number[]) => number[]} */
const apply = (matrix, vector) =>
  matrix.map((row) => row.reduce((sum, factor, index) => sum + factor * vector[index], 0));

/** @type {(hex: string, vision: number[][]) => number[]} */
function seenInLab(hex, vision) {
  const encoded = [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16) / 255);
  const linear = encoded.map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4));
  const seen = apply(vision, linear).map((part) => Math.min(1, Math.max(0, part)));
  const [x, y, z] = apply(TO_XYZ, seen).map((part) =>
    part > 0.008856 ? Math.cbrt(part) : 7.787 * part + 16 / 116,
  );
  return [116 * y - 16, 500 * (x - y), 200 * (y - z)];
}

for (const theme of ["light", "dark"]) {
  pageTest(
    `the ${theme} hues are distinct for every kind of vision`,
    { fragment: `#theme=${theme}` },
    async (page) => {
      const hues = await page.evaluate(
        (families) =>
          families.map((family) => document.documentElement.style.getPropertyValue(`--${family}`)),
        FAMILIES,
      );
      for (const [name, vision] of Object.entries(VISIONS)) {
        const seen = hues.map((hue) => seenInLab(hue, vision));
        for (const [first, one] of seen.entries()) {
          for (const [second, other] of seen.slice(0, first).entries()) {
            const distance = Math.hypot(...one.map((part, axis) => part - other[axis]));
            assert.ok(
              distance >= LEAST_DISTANCE,
              `${name}: ${FAMILIES[first]} is ${distance} from ${FAMILIES[second]}`,
            );
          }
        }
      }
    },
  );
}
