// Times a page for `cargo bench --bench viewer`. It asserts nothing about time.

const { drawing, pageTest } = require("./harness.cjs");

/**
 * Pans by a key press in each frame, and returns the time between frames.
 * @param {Element} plot
 */
async function panFrames(plot) {
  const lengths = [];
  let before = await new Promise(requestAnimationFrame);
  for (let frame = 0; frame < 120; frame++) {
    plot.dispatchEvent(new KeyboardEvent("keydown", { key: frame & 4 ? "ArrowLeft" : "ArrowRight" }));
    const now = await new Promise(requestAnimationFrame);
    lengths.push(now - before);
    before = now;
  }
  return lengths.sort((a, b) => a - b);
}

pageTest("speed", {}, async (page) => {
  console.log(`open and drawn after ${(await page.evaluate(() => performance.now())).toFixed(0)} ms`);
  await page.locator(".finding").first().click();
  await page.locator("#plot").focus();
  for (let zoom = 2; zoom <= 8192; zoom *= 16) {
    await page.keyboard.press("+");
    await drawing(page);
    const lengths = await page.locator("#plot").evaluate(panFrames);
    const [median, slow] = [0.5, 0.95].map((rank) => lengths[Math.floor(rank * lengths.length)].toFixed(1));
    console.log(`panning at ${zoom}x: median frame ${median} ms, 95th percentile ${slow} ms`);
    for (let press = 0; press < 3; press++) await page.keyboard.press("+");
  }
});
