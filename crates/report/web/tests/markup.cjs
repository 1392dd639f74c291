// The page's kernel, source file, source line, counter and host event all have MARKUP in their names.

const assert = require("node:assert/strict");
const { firstLaneAt, pageTest, settled, visitTabs } = require("./harness.cjs");

const MARKUP = process.env.MARKUP ?? assert.fail("MARKUP is not set");

pageTest("names stay text in every pane", { fragment: "#pick=finding:0" }, async (page) => {
  /** @param {string} selector */
  const shows = async (selector) => {
    const text = await page.locator(selector).first().textContent();
    assert.ok(text?.includes(MARKUP), `${selector} holds ${text}`);
  };
  assert.ok((await page.title()).includes(MARKUP));
  for (const selector of ["#kernel", "#isa .heading", ".source select", "#source .cursor"])
    await shows(selector);

  await visitTabs(page, async () => assert.equal(await page.locator("#planted, img").count(), 0));
  for (const selector of ["#flame", "#about", "#host"]) await shows(selector);
  for (const tab of ["Counters", "Host"]) {
    await page.getByRole("tab", { name: tab, exact: true }).click();
    await settled(page);
    await page.mouse.move(...(await firstLaneAt(page, 0.5)));
    await shows(".tip");
  }
  assert.equal(await page.evaluate(() => "planted" in window), false);
});
