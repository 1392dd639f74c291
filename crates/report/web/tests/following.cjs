// Follows a wave, an iteration and a wait through the demo, a gfx9 GEMM with 24 waves of 16 iterations.

const assert = require("node:assert/strict");
const {
  LABEL_WIDTH,
  PAGES,
  dragLane,
  drawing,
  fieldAfter,
  jsonOf,
  laneAt,
  open,
  pageTest,
  settled,
  text,
  whole,
} = require("./harness.cjs");

/** @import { Page } from "playwright-core" */

const { explanation, slowest } = jsonOf(PAGES[0]);

/** @type {(page: Page, pattern: RegExp) => Promise<number>} */
async function stripNumber(page, pattern) {
  const strip = await text(page, "#inspector");
  return Number((pattern.exec(strip) ?? assert.fail(`${strip} lacks ${pattern}`))[1].replaceAll(",", ""));
}

/** @param {Page} page */
const lanes = (page) => page.locator(".lane").evaluateAll((all) => all.map((lane) => lane.ariaLabel));

pageTest("the table of waves sorts, and its first row is the slowest wave", {}, async (page) => {
  await page.getByRole("tab", { name: "Waves" }).click();
  await page.locator("#waves .row").first().click();
  assert.equal(await stripNumber(page, /^Wave (\d+)/), slowest.wave.id);
  assert.equal(
    await stripNumber(page, /\+([\d,]+) against the median/),
    slowest.wave.cycles - slowest.median.cycles,
  );
  assert.match(await text(page, "#inspector"), /By cause.*By instruction/s);

  await page.getByRole("button", { name: "Cycles", exact: true }).click();
  assert.ok((await text(page, "#waves .row")).includes(whole(explanation.waves.cycles.min)));
  await page.locator(".chart-holder button").first().click();
  assert.ok(
    (await stripNumber(page, /^Wave \d+\s+([\d,]+) cycles/)) <= explanation.waves.cycles.histogram[0].to,
  );
  await page.keyboard.press("l");
  assert.equal(await stripNumber(page, /^Wave (\d+)/), slowest.wave.id);
});

pageTest("a double click selects a whole wave, and compares it", {}, async (page) => {
  await page.mouse.dblclick(...(await laneAt(page, 0.1)));
  await page.locator("#details h2", { hasText: /^Wave \d+/ }).waitFor();
  assert.match(await text(page, "#inspector"), /^Wave \d+.*SIMD0, slot 0/s);
});

pageTest("one wait shows its own time, and leads to the very load", {}, async (page) => {
  const [wait] = explanation.waits;
  await page.locator("#search").fill(wait.address);
  await page.locator("#isa .row").click();
  const at = Number(
    await fieldAfter(page, "at", () => page.getByRole("button", { name: "Longest" }).click()),
  );
  const cycles = await stripNumber(page, /this execution: ([\d,]+) cycles/);
  assert.ok(cycles >= wait.cycles / wait.hits && cycles < wait.cycles / 10);
  assert.match(
    await text(page, "#inspector"),
    /waiting for global loads [\d,]+.*wave \d+ on SE0.*iteration \d+ of loop 1/s,
  );
  const [wave, issued] = [
    await stripNumber(page, /wave (\d+)/),
    await stripNumber(page, /issued at cycle ([\d,]+)/),
  ];
  assert.ok(issued < (await stripNumber(page, /At\s+cycle ([\d,]+)/)));

  // The arrow runs within the lane, from the middle of the wait to that of the load.
  await page.evaluate(() => {
    const construct = (/** @type {typeof Path2D} */ Path, /** @type {string[]} */ [path]) =>
      new Path((document.body.dataset.path = path));
    window.Path2D = new Proxy(Path2D, { construct });
  });
  const [from, to] = (await fieldAfter(page, "view", () => page.keyboard.press("-"))).split(":").map(Number);
  await settled(page);
  const path = (await page.locator("body").getAttribute("data-path")) ?? "";
  const [tailX, tailY, , headX, headY] = path
    .split(/[MVH ]/)
    .slice(1)
    .map(Number);
  const perPixel =
    (to - from) / (((await page.locator("#plot canvas").boundingBox())?.width ?? 0) - LABEL_WIDTH);
  const [tail, head] = [tailX, headX].map((x) => from + (x - LABEL_WIDTH) * perPixel);
  const begun = await stripNumber(page, /At\s+cycle ([\d,]+)/);
  assert.ok(tailY === headY && Math.abs(tail - begun - cycles / 2) < 1, `${path} starts at ${tail}`);

  const load = page.locator("#inspector button", { hasText: wait.producers[0].address });
  assert.equal(
    Number(await fieldAfter(page, "at", () => load.click())),
    at - wait.producers[0].distance_instructions,
  );
  assert.equal(await stripNumber(page, /wave (\d+)/), wave);
  assert.match(await text(page, "#isa .cursor"), /global_load/);
  const [start, length] = [
    await stripNumber(page, /At\s+cycle ([\d,]+)/),
    await stripNumber(page, /this execution: ([\d,]+)/),
  ];
  assert.ok(Math.abs(head - start - length / 2) < 1, `${path} ends at ${head}`);
});

pageTest("a measured range has a table", {}, async (page) => {
  await page.getByRole("button", { name: "Measure", exact: true }).click();
  const [from, to] = (await fieldAfter(page, "measure", () => dragLane(page, 0.2, 0.3)))
    .split(":")
    .map(Number);
  await page.locator("#details h2", { hasText: `Measured: ${whole(to - from)} cycles` }).waitFor();
  const cycles = await page.locator("#details table").first().locator("td:nth-child(2)").allInnerTexts();
  assert.equal(
    cycles.reduce((sum, part) => sum + Number(part.replaceAll(",", "")), 0),
    12 * (to - from),
  );
  await page.locator("#details button").first().click();
  assert.match(await text(page, "#isa .cursor"), /s_waitcnt vmcnt/);
});

pageTest("one key moves by an iteration, and a bar leads to its iterations", {}, async (page) => {
  const number = () => stripNumber(page, /^Loop 1.*, iteration (\d+)/);
  for (const [key, expected] of /** @type {const} */ ([
    ["N", 0],
    ["N", 1],
    ["n", 2],
    ["P", 1],
  ])) {
    await page.keyboard.press(key);
    assert.equal(await number(), expected);
  }
  const { histogram, max } = explanation.loops[0].cycles_per_iteration;
  await page.getByRole("button", { name: "Longest iteration" }).click();
  assert.equal(await stripNumber(page, /iteration \d+\s+([\d,]+) cycles/), max);
  await page.locator(".loop-card .histogram button").first().click();
  assert.ok((await stripNumber(page, /iteration \d+\s+([\d,]+) cycles/)) <= histogram[0].to);
  assert.match(await text(page, ".loop-card"), /bound by/);
});

pageTest("a barrier is one step", { fragment: "#search=s_barrier" }, async (page) => {
  await page.locator("#isa .row").first().click();
  await page.keyboard.press("l");
  const barrier = await text(page, "#inspector");
  assert.match(barrier, /^s_barrier/);
  await page.keyboard.press(".");
  assert.doesNotMatch(await text(page, "#inspector"), /^s_barrier/);
  await page.keyboard.press(",");
  assert.equal(await text(page, "#inspector"), barrier);
});

pageTest(
  "lanes fold, pin and filter, and charts have a scale",
  { viewport: { width: 1500, height: 1100 } },
  async (page) => {
    await page.locator(".lane").first().waitFor();
    for (const [name, scale] of [
      ["loads in flight", /KiB/],
      ["matrix unit busy", /100%/],
    ])
      assert.match(await page.getByRole("group", { name: String(name) }).innerText(), new RegExp(scale));
    const before = await drawing(page);
    await page.getByRole("button", { name: "SE0 CU1 SIMD0", exact: true }).click();
    assert.deepEqual((await lanes(page)).slice(0, 2), ["SE0 CU1 SIMD0, all 3", "SE0 CU1 SIMD1, slot 0"]);
    assert.notEqual(await drawing(page), before);

    await page.getByRole("button", { name: "Pin SE0 CU1, loads in flight" }).click();
    await fieldAfter(page, "filter", () => page.getByLabel("Filter lanes").fill("simd3 slot 2"));
    await page.reload();
    await settled(page);
    assert.deepEqual(await lanes(page), ["SE0 CU1, loads in flight", "SE0 CU1 SIMD3, slot 2"]);

    await open(page, "lanes=occupancy");
    assert.match(await text(page, ".lane .axis"), /^\d+ waves, the limit/);
    await open(page, "lanes=units&filter=simd0%20matrix");
    await page.mouse.move(...(await laneAt(page, -0.05)));
    assert.match(await text(page, ".tip"), /matrix unit busy: \d/);
  },
);

pageTest(
  "a link opens with its lane in sight and its flame graph zoomed",
  { viewport: { width: 1366, height: 600 } },
  async (page) => {
    await page.getByRole("tab", { name: "Flame graph" }).click();
    await fieldAfter(page, "flame", () => page.locator("#flame .call .call > button").first().dblclick());
    const root = await text(page, "#flame button");
    const last = jsonOf(PAGES[0]).table.waves.findLast(
      (/** @type {any} */ wave) => wave.simd === 3 && wave.slot === 2,
    );
    assert.ok(!(await lanes(page)).includes("SE0 CU1 SIMD3, slot 2"));
    const link = page.url().replace(/pick=[^&]*/, `pick=wave:${last.id}`);
    await page.goto("about:blank");
    await page.goto(link);
    await settled(page);
    assert.equal(await text(page, "#flame button"), root);
    assert.ok((await lanes(page)).includes("SE0 CU1 SIMD3, slot 2"));
  },
);

pageTest(
  "a finding lands through a search and other tabs",
  { fragment: "#search=s_endpgm&lanes=counters&panel=about" },
  async (page) => {
    await page.locator(".finding").first().click();
    const [finding] = explanation.findings;
    await page.locator("#isa .cursor", { hasText: finding.sites[0].address }).waitFor();
    await page.locator("#source .cursor").waitFor();
    assert.equal(await text(page, "#timeline [aria-selected=true]"), "By wave");
    assert.equal(await text(page, "#inspector .heading span"), await text(page, ".finding .saving"));
  },
);

pageTest(
  "instructions can be copied, and source has colour",
  { permissions: ["clipboard-read"], viewport: { width: 2000, height: 900 } },
  async (page) => {
    const [first, second] = [page.locator("#isa .code").nth(3), page.locator("#isa .code").nth(4)];
    const [from, to] = [await first.boundingBox(), await second.boundingBox()];
    assert.ok(from && to);
    await page.mouse.move(from.x + 1, from.y + 10);
    await page.mouse.down();
    await page.mouse.move(to.x + to.width - 2, to.y + 10, { steps: 3 });
    await page.mouse.up();
    const copied = async () => {
      await page.keyboard.press("Control+c");
      return (await page.evaluate(() => navigator.clipboard.readText())).trim().split(/\n+/);
    };
    assert.deepEqual(await copied(), [await first.textContent(), await second.textContent()]);

    await page.evaluate(() => getSelection()?.removeAllRanges());
    await open(page, "pick=loop:0&panel=source");
    const { instructions, iterations } = explanation.loops[0];
    assert.equal((await copied()).length, instructions / iterations);

    /** @param {string} selector */
    const colour = (selector) =>
      page
        .locator(selector)
        .first()
        .evaluate((part) => getComputedStyle(part).color);
    assert.notEqual(await colour("#source .keyword"), await colour("#source .text"));
  },
);
