// Reads every figure off pages, and holds it against the JSON of `explain` and `wave` that lies beside each.

const assert = require("node:assert/strict");
const { PAGES, allRows, jsonOf, open, pageTest, percent, text, whole } = require("./harness.cjs");

/** @import { Page } from "playwright-core" */

/** @param {number} value */
const mean = (value) => (value < 9.95 ? String(Number(value.toFixed(1))) : whole(value));

/** @param {number} value */
const compact = (value) =>
  value < 10_000
    ? whole(value)
    : value.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 });

/** @type {(page: Page, selector: string) => Promise<string[]>} */
const texts = (page, selector) => page.locator(selector).allTextContents();

/** @type {(page: Page, holder: string) => Promise<Record<string, string>>} */
async function facts(page, holder) {
  const [names, values] = [await texts(page, `${holder} dt`), await texts(page, `${holder} dd`)];
  return Object.fromEntries(names.map((name, index) => [name, values[index]]));
}

/** @param {any} cycles */
const spread = ({ median, min, max }) =>
  `median ${whole(median)} cycles, from ${whole(min)} to ${whole(max)}`;

/** @param {any} bound */
const shares = (bound) =>
  ["matrix", "issue", "memory", "lds", "latency"].map((name) => percent(bound[name], 1));

/** @type {(page: Page, holder: string, cycles: any) => Promise<void>} */
async function checkHistogram(page, holder, { histogram }) {
  const titles = await page
    .locator(`${holder} .histogram button`)
    .evaluateAll((bars) => bars.map((bar) => bar.ariaLabel ?? ""));
  assert.deepEqual(
    titles.map((title) => title.replace(/ [a-z]+ \(.*/, "")),
    histogram.map(
      (/** @type {any} */ bar) => `${whole(bar.from)} to ${whole(bar.to)} cycles: ${whole(bar.count)}`,
    ),
  );
}

for (const file of PAGES) {
  const { explanation, labels, headline, table, slowest } = jsonOf(file);
  /** @type {Record<string, any[]>} */
  const { findings, instructions, loops, lines, waits } = explanation;
  /** @type {any[]} */
  const causes = explanation.causes.filter((/** @type {any} */ { cause }) => cause !== "untraced");
  const total = causes.reduce((sum, { cycles }) => sum + cycles, 0);
  /** @param {number} cycles */
  const share = (cycles) => (cycles > 0 ? percent(cycles, total) : "");

  /** @param {Page} page */
  async function checkSummary(page) {
    assert.deepEqual(await texts(page, "#bound p"), [headline]);
    const { bound } = [...loops.map((loop) => loop.measures), explanation.measures].find(
      (measures) =>
        headline.includes(`(${percent(measures.bound.share, 1)} `) ||
        headline.includes(`(${Math.round(100 * measures.bound.share)}% `),
    );
    assert.deepEqual(await texts(page, "#bound .meters .number"), shares(bound));
    for (const [part, expected] of Object.entries({
      title: findings.map(({ title }) => title),
      evidence: findings.map(({ evidence }) => evidence),
      advice: findings.map(({ advice, confidence }) => `Try: ${advice} (${confidence})`),
      saving: findings.map(
        (one) =>
          `saves about ${(100 * one.expected_saving).toFixed(0)}%, at most ${(100 * one.max_saving).toFixed(0)}%`,
      ),
    }))
      assert.deepEqual(await texts(page, `.finding .${part}`), expected);
    assert.deepEqual(
      (await texts(page, "#breakdown .cause")).sort(),
      causes.map(({ cause, cycles }) => labels[cause] + share(cycles)).sort(),
    );
    const about = await facts(page, "#summary");
    const { waves, occupancy, verdict, matrix } = explanation;
    assert.equal(about["Wave lifetime"], spread(waves.cycles));
    assert.equal(about.Instructions, `${whole(waves.instructions)} executed`);
    assert.ok(about.Duration.startsWith(`${whole(occupancy.duration_cycles)} cycles`));
    assert.ok(about.Waves.startsWith(`${whole(waves.traced)} of ${whole(verdict.waves_seen)} traced`));
    assert.equal(
      about.Occupancy,
      `${occupancy.mean_waves_per_simd.toFixed(1)} waves per SIMD, peak ${occupancy.peak_waves_per_simd}`,
    );
    assert.equal(
      about["Matrix unit"],
      matrix
        ? `busy ${percent(matrix.efficiency_per_simd, 1)} per SIMD, ${percent(matrix.efficiency_per_wave, 1)} per wave`
        : undefined,
    );
  }

  /** @param {Page} page */
  async function checkCauses(page) {
    for (const { cause, cycles } of causes) {
      await page
        .locator("#breakdown .cause", { has: page.getByText(labels[cause], { exact: true }) })
        .dispatchEvent("click");
      const strip = await texts(page, "#inspector .heading > *");
      assert.deepEqual(strip.slice(0, 3), [labels[cause], share(cycles), `${whole(cycles)} cycles in all`]);
    }
    await open(page, "measure=0:1000000000000&panel=details");
    const measured = await page.locator("#details table").first().locator("tr").allInnerTexts();
    assert.deepEqual(
      measured.slice(1).sort(),
      causes.map(({ cause, cycles }) => [labels[cause], whole(cycles), share(cycles)].join("\t")).sort(),
    );
  }

  /** @param {Page} page */
  async function checkListing(page) {
    const ran = (await allRows(page, "isa")).filter((cells) => cells[3]);
    assert.deepEqual(
      ran.map((cells) => cells.slice(0, 4)),
      instructions.map(({ cycles, exposed_cycles: exposed, hits }) => [
        share(cycles),
        share(exposed),
        cycles / hits < 9.95 ? (cycles / hits).toFixed(1) : compact(cycles / hits),
        compact(hits),
      ]),
    );
    const [wait] = waits;
    await open(page, `search=${wait.address}`);
    await page.locator("#isa .row").first().click();
    const strip = await text(page, "#inspector");
    assert.ok(
      strip.includes(
        `${whole(instructions.find(({ address }) => address === wait.address).cycles)} cycles in all`,
      ),
    );
    assert.ok(strip.includes(`${wait.producers[0].address} (${share(wait.producers[0].cycles)}`), strip);
  }

  /** @param {Page} page */
  async function checkSource(page) {
    if (lines.length === 0) return;
    await open(page, "panel=source");
    await page.locator("#source .row").first().waitFor();
    const path = await page.getByLabel("Source file").getAttribute("title");
    const costly = (await allRows(page, "source")).filter(([, inclusive, line]) => inclusive && line);
    assert.deepEqual(
      costly.map((cells) => cells.slice(0, 3)),
      lines
        .filter((line) => line.file === path && line.inclusive_cycles > 0)
        .sort((a, b) => a.line - b.line)
        .map((line) => [share(line.self_cycles), share(line.inclusive_cycles), String(line.line)]),
    );
  }

  /** @param {Page} page */
  async function checkLoops(page) {
    for (const [index, loop] of loops.entries()) {
      const { cycles_per_iteration: cycles, iterations, entries, phases, measures } = loop;
      await open(page, `pick=loop:${index}`);
      assert.deepEqual((await allRows(page, "loops"))[index].slice(2), [
        mean(iterations / entries),
        whole(cycles.median),
        share(phases.loop),
      ]);
      assert.equal((await texts(page, "#inspector .heading > *"))[1], share(phases.loop));
      assert.deepEqual(await texts(page, ".loop-card .meters .number"), shares(measures.bound));
      assert.equal((await facts(page, ".loop-card"))["One iteration"], spread(cycles));
      await checkHistogram(page, ".loop-card", cycles);
      await page.keyboard.press("L");
      assert.ok((await texts(page, "#inspector .heading > *"))[1].startsWith(`${whole(cycles.max)} cycles`));
    }
  }

  /** @param {Page} page */
  async function checkWaves(page) {
    await open(page, "panel=waves");
    await checkHistogram(page, "#panels .chart-holder", explanation.waves.cycles);
    const listed = (await allRows(page, "waves")).sort((a, b) => Number(a[0]) - Number(b[0]));
    assert.deepEqual(
      listed.map(([id, where, , executed, cycles]) => [id, where, executed, cycles]),
      table.waves.map((/** @type {any} */ wave) => [
        String(wave.id),
        `SE${wave.engine} CU${wave.cu} SIMD${wave.simd}`,
        whole(wave.instructions),
        whole(wave.cycles),
      ]),
    );
    await open(page, `pick=wave:${slowest.wave.id}`);
    await page.locator("#details h2", { hasText: `wave ${slowest.median.id};` }).waitFor();
    /** @param {number} which */
    const rows = async (which) =>
      (await page.locator("#details table").nth(which).locator("tr").allInnerTexts()).slice(1);
    /** @type {(name: string, gap: any) => string} */
    const line = (name, { cycles, median_cycles: usual }) =>
      [
        name,
        whole(cycles),
        whole(usual),
        (cycles > usual ? "+" : "−") + whole(Math.abs(cycles - usual)),
      ].join("\t");
    assert.deepEqual(await rows(0), [
      line("Lifetime", { cycles: slowest.wave.cycles, median_cycles: slowest.median.cycles }),
      ...slowest.causes.flatMap((/** @type {any} */ gap) =>
        gap.difference === 0 ? [] : line(labels[gap.cause], gap),
      ),
    ]);
    assert.deepEqual(
      (await rows(1)).map((row) => row.replace(/^\S+ /, "")),
      slowest.instructions.slice(0, 12).map((/** @type {any} */ gap) => line(gap.address, gap)),
    );
  }

  pageTest(`every figure of ${file} equals the JSON`, { file }, async (page) => {
    for (const check of [checkSummary, checkCauses, checkListing, checkSource, checkLoops, checkWaves])
      await check(page);
  });
}
