// Opens pages in headless Chromium, and fails a test whose page logs an error or makes a request.

const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const { after, before, test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

/** @import { Browser, BrowserContextOptions, Page } from "playwright-core" */

const FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"];
/** Only a hang should reach this, however busy the machine is. */
const PATIENCE_MS = 180_000;

/** As layout.js has it. */
const LABEL_WIDTH = 188;

/** The pages that the Rust side wrote. */
const PAGES = process.argv.slice(2);

/** @type {Browser} */
let browser;
before(async () => {
  browser = await chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: FLAGS,
    ignoreDefaultArgs: ["--hide-scrollbars"],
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
 * Goes to another state of the page.
 * @type {(page: Page, fragment: string) => Promise<void>}
 */
async function open(page, fragment) {
  await page.evaluate((hash) => {
    const arrived = new Promise((done) => addEventListener("hashchange", done, { once: true }));
    // A field that the page does not know makes it a change, whatever has been written so far.
    location.hash = `${hash}&visit=${performance.now()}`;
    return arrived.then(() => undefined);
  }, fragment);
  await settled(page);
  await settled(page);
}

/** @type {(page: Page, selector: string) => Promise<string>} */
const text = (page, selector) => page.locator(selector).first().innerText();

/**
 * The text of each cell of each row of a list, in sight or not.
 * @type {(page: Page, id: string) => Promise<string[][]>}
 */
async function allRows(page, id) {
  await page.locator(`#${id} .row`).first().waitFor();
  return page.locator(`#${id}`).evaluate((list) => {
    /** @type {string[][]} */
    const rows = [];
    for (let top = 0; top < list.scrollHeight; top += list.clientHeight) {
      list.scrollTop = top;
      list.dispatchEvent(new Event("scroll"));
      for (const row of list.querySelectorAll(".row"))
        rows[Number(row.id.split("-")[1])] = Array.from(row.children, (cell) => cell.textContent ?? "");
    }
    return rows;
  });
}

/**
 * The JSON that the Rust side wrote beside a page.
 * @type {(file: string) => any}
 */
const jsonOf = (file) => JSON.parse(readFileSync(file.replace(/html$/, "json"), "utf8"));

/** @param {number} value */
const whole = (value) => Math.round(value).toLocaleString("en-US");

/** @type {(part: number, total: number) => string} */
const percent = (part, total) =>
  part > 0 && part < total / 2000 ? "<0.1%" : `${((100 * part) / total).toFixed(1)}%`;

/**
 * The words that one frame of the timeline writes.
 * @type {(page: Page) => Promise<string[]>}
 */
const wordsDrawn = (page) =>
  page.locator("#plot").evaluate(async (plot) => {
    /** @type {string[]} */
    const words = [];
    const pen = plot.querySelector("canvas")?.getContext("2d");
    if (pen) pen.fillText = (word) => void words.push(word);
    plot.dispatchEvent(new Event("scroll"));
    await new Promise(requestAnimationFrame);
    return words;
  });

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
async function laneAt(page, share) {
  const box = await page.locator("#plot canvas").boundingBox();
  const lane = await page.locator(".lane").first().boundingBox();
  assert.ok(box && lane);
  return [box.x + LABEL_WIDTH + share * (box.width - LABEL_WIDTH), lane.y + lane.height / 2];
}

/** @type {(page: Page, from: number, to: number) => Promise<void>} */
async function dragLane(page, from, to) {
  await page.mouse.move(...(await laneAt(page, from)));
  await page.mouse.down();
  await page.mouse.move(...(await laneAt(page, to)));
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
  allRows,
  dragLane,
  drawing,
  fieldAfter,
  jsonOf,
  laneAt,
  open,
  pageTest,
  percent,
  settled,
  text,
  visitTabs,
  whole,
  wordsDrawn,
};
