// Nothing overflows, is cut or lies far from its figures, on a laptop and on a wide screen.

const assert = require("node:assert/strict");
const { PAGES, open, pageTest, visitTabs } = require("./harness.cjs");

/** @import { Page } from "playwright-core" */

/** What must be seen whole, or wrap. */
const UNCUT =
  ".number, .line, .address, .place, .tabs, .toolbar, .cause .name, #inspector, #inspector div, #summary, header";

/** @param {Page} page */
async function checkFit(page) {
  const cut = await page
    .locator(`html, ${UNCUT}`)
    .evaluateAll((parts) =>
      parts
        .filter((part) => part.scrollWidth > part.clientWidth + 1 && part.clientWidth > 0)
        .map((part) => `${part.id || part.className}: ${part.textContent?.slice(0, 60)}`),
    );
  assert.deepEqual(cut, []);
  const { scrollHeight, clientHeight } = await page.locator("html").evaluate((root) => ({
    scrollHeight: root.scrollHeight,
    clientHeight: root.clientHeight,
  }));
  assert.equal(scrollHeight, clientHeight);
}

for (const file of PAGES) {
  pageTest(
    `${file} fits a laptop`,
    { file, viewport: { width: 1366, height: 768 }, fragment: "#pick=finding:0&panel=source" },
    async (page) => {
      const list = page.locator("#source");
      assert.ok(
        await list.evaluate((/** @type {HTMLElement} */ part) => part.offsetWidth > part.clientWidth),
        "scrollbars show",
      );
      const [pane, line] = [
        await list.boundingBox(),
        await page.locator("#source .text").first().boundingBox(),
      ];
      assert.ok(pane && line && pane.x + pane.width - line.x > 45 * 7, "source shows 45 characters");
      await visitTabs(page, () => checkFit(page));

      await open(page, "panel=flame");
      const widths = await page
        .locator("#flame .name")
        .evaluateAll((names) =>
          names
            .filter((name) => getComputedStyle(name).visibility === "visible")
            .map((name) => name.clientWidth),
        );
      assert.ok(widths.length > 0 && widths.every((width) => width >= 8 * 7));
    },
  );

  pageTest(
    `${file} keeps figures beside instructions on a wide screen`,
    { file, viewport: { width: 2560, height: 1440 } },
    async (page) => {
      const row = page.locator("#isa .row:not(.heading)").first();
      const [hits, code] = [
        await row.locator(".hits").boundingBox(),
        await row.locator(".code").boundingBox(),
      ];
      assert.ok(hits && code && Math.abs(code.x - hits.x) < 200);
      await checkFit(page);
    },
  );
}
