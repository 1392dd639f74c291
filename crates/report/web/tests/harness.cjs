// Opens pages in headless Chromium, and fails a test whose page logs an error or makes a request.

const assert = require("node:assert/strict");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

/** @import { Browser, BrowserContextOptions, Page } from "playwright-core" */

const FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"];
/** Only a hang should reach this, however busy the machine is. */
const PATIENCE_MS = 180_000;

/** Places on the timeline's canvas, as layout.js has them. */
const [LABEL_WIDTH, FIRST_LANE] = [164, 76];

/** The pages that the Rust side wrote. */
const PAGES = process.argv.slice(2);

/** @type {Browser} */
let browser;
before(async () => {
  browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: FLAGS,
    timeout: PATIENCE_MS,
  });
});
after(() => browser.close());

/**
 * Waits until the page has loaded its dispatch and drawn it.
 * @param {Page} page
 */
async function settled(page) {
  await page.waitForSelector("body[aria-busy=false]");
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}

/**
 * @param {string} name
 * @param {{file?: string, fragment?: string} & BrowserContextOptions} options
 * @param {(page: Page) => Promise<void>} steps
 */
function pageTest(name, { file = PAGES[0], fragment = "", ...options }, steps) {
  void test(name, async () => {
    const context = await browser.newContext({ viewport: { width: 1500, height: 900 }, ...options });
    context.setDefaultTimeout(PATIENCE_MS);
    const page = await context.newPage();
    const address = pathToFileURL(file).href;
    /** @type {string[]} */
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
    page.on("console", (message) => faults.push(`console: ${message.text()}`));
    page.on(
      "request",
      (request) => request.url().startsWith(address) || faults.push(`request: ${request.url()}`),
    );
    try {
      await page.goto(address + fragment);
      await settled(page);
      await steps(page);
      await settled(page);
    } finally {
      await context.close();
      assert.deepEqual(faults, []);
    }
  });
}

/**
 * Does something, and returns what that makes of a field of the URL's fragment.
 * @type {(page: Page, field: string, action: () => Promise<unknown>) => Promise<string>}
 */
async function fieldAfter(page, field, action) {
  const read = () => page.evaluate((key) => new URLSearchParams(location.hash.slice(1)).get(key), field);
  const old = await read();
  await action();
  await page.waitForFunction(
    ({ key, value }) => new URLSearchParams(location.hash.slice(1)).get(key) !== value,
    { key: field, value: old },
  );
  return (await read()) ?? "";
}

/**
 * The timeline's pixels.
 * @param {Page} page
 */
async function drawing(page) {
  await settled(page);
  return page
    .locator("#plot canvas")
    .evaluate((canvas) => /** @type {HTMLCanvasElement} */ (canvas).toDataURL());
}

/**
 * Where on the screen the timeline's first lane is at a share of its width.
 * @type {(page: Page, share: number) => Promise<[x: number, y: number]>}
 */
async function firstLaneAt(page, share) {
  const box = await page.locator("#plot canvas").boundingBox();
  assert.ok(box);
  return [box.x + LABEL_WIDTH + share * (box.width - LABEL_WIDTH), box.y + FIRST_LANE];
}

/** @type {(page: Page, from: number, to: number) => Promise<void>} */
async function dragLane(page, from, to) {
  await page.mouse.move(...(await firstLaneAt(page, from)));
  await page.mouse.down();
  await page.mouse.move(...(await firstLaneAt(page, to)));
  await page.mouse.up();
}

/**
 * Opens every tab of the timeline and of the panels.
 * @type {(page: Page, look?: () => Promise<void>) => Promise<void>}
 */
async function visitTabs(page, look) {
  for (const tab of await page.getByRole("tab").all()) {
    await tab.click();
    await settled(page);
    await look?.();
  }
}

module.exports = {
  LABEL_WIDTH,
  PAGES,
  dragLane,
  drawing,
  fieldAfter,
  firstLaneAt,
  pageTest,
  settled,
  visitTabs,
};
