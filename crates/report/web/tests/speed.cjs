// Times a page for `cargo bench --bench viewer`. It asserts nothing about time.

const { pageTest, settled } = require("./harness.cjs");

/** @import { Page } from "playwright-core" */

const FRAMES = 120;

/**
 * Pans by a key press in each frame, and returns the times between frames, in order of length.
 * @param {Element} plot
 * @param {number} frames
 */
async function pan(plot, frames) {
  const lengths = [];
  let before = await new Promise(requestAnimationFrame);
  for (let frame = 0; frame < frames; frame++) {
    plot.dispatchEvent(new KeyboardEvent("keydown", { key: frame & 4 ? "ArrowLeft" : "ArrowRight" }));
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

pageTest("speed", {}, async (page) => {
  const opened = await page.evaluate(() => performance.now());
  const clock = await threadClock(page);
  await page.reload();
  await settled(page);
  console.log(
    `open and drawn: ${opened.toFixed(0)} ms; a reload takes ${(await clock()).toFixed(0)} ms on the CPU`,
  );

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
