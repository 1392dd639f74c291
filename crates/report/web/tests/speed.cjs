// Times a page for `cargo bench --bench viewer`. It asserts nothing about time.

const { PAGES, pageTest, settled } = require("./harness.cjs");

/** @import { Page } from "playwright-core" */

const FRAMES = 120;
const OPENINGS = 5;

/**
 * The milliseconds from the start of a navigation to the frame after the first full one.
 * @type {(tab: Page, address: string) => Promise<string>}
 */
async function openingTime(tab, address) {
  await tab.goto("about:blank");
  await tab.goto(address, { waitUntil: "commit" });
  return tab.evaluate(async () => {
    while (document.body?.ariaBusy !== "false") await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return performance.now().toFixed(0);
  });
}

/**
 * Pans by a key press in each frame, and returns the times between frames, in order of length.
 * @param {Element} plot
 * @param {number} frames
 */
async function pan(plot, frames) {
  const lengths = [];
  let before = await new Promise(requestAnimationFrame);
  for (let frame = 0; frame < frames; frame++) {
    const key = frame & 4 ? "ArrowLeft" : "ArrowRight";
    plot.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    const now = await new Promise(requestAnimationFrame);
    lengths.push(now - before);
    before = now;
  }
  return lengths.sort((a, b) => a - b);
}

/**
 * A clock of the milliseconds that the page's main thread has run for, which other programs do not inflate.
 * @param {Page} page
 */
async function threadClock(page) {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  return async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * (metrics.find((metric) => metric.name === "ThreadTime")?.value ?? NaN);
  };
}

/** @param {Page} page */
async function timeOpening(page) {
  const tab = await page.context().browser()?.newPage({ viewport: page.viewportSize() });
  const openings = [];
  while (tab && openings.length < OPENINGS) openings.push(await openingTime(tab, page.url()));
  await tab?.close();
  console.log(`open and drawn, first in a new profile and then again: ${openings.join(", ")} ms`);
}

pageTest("10,000 loops", { file: PAGES[1] }, async (page) => {
  await timeOpening(page);
  console.log(`${await page.locator("*").count()} elements`);
});

pageTest("a million instructions", {}, async (page) => {
  await timeOpening(page);
  const clock = await threadClock(page);

  await page.locator("#breakdown .cause").first().click();
  await page.locator("#plot").focus();
  for (let zoom = 2; zoom <= 8192; zoom *= 16) {
    await page.keyboard.press("+");
    await settled(page);
    const before = await clock();
    const lengths = await page.locator("#plot").evaluate(pan, FRAMES);
    const cpu = (((await clock()) - before) / FRAMES).toFixed(1);
    const [median, slow] = [0.5, 0.95].map((rank) => lengths[Math.floor(rank * FRAMES)].toFixed(1));
    console.log(`frames at ${zoom}x: median ${median} ms, 95th percentile ${slow} ms, ${cpu} ms on the CPU`);
    for (let press = 0; press < 3; press++) await page.keyboard.press("+");
  }
});
