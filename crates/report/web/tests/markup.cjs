// The page's kernel, source file, source line, counter and host event all have MARKUP in their names.

const assert = require("node:assert/strict");
const { laneAt, pageTest, settled, visitTabs } = require("./harness.cjs");

const MARKUP = process.env.MARKUP ?? assert.fail("MARKUP is not set");

pageTest("names stay text in every pane", {}, async (page) => {
  /** @type {(selector: string, expected?: string) => Promise<void>} */
  const shows = async (selector, expected = MARKUP) => {
    const text = await page.locator(selector).first().textContent();
    assert.ok(text?.includes(expected), `${selector} holds ${text}`);
  };
  await page.locator("#choose").click();
  await page.locator("#dispatches .row").first().waitFor();
  await page.keyboard.press("Escape");
  for (const selector of ["#kernel", "#dispatches .row [title]"])
    assert.ok((await page.locator(selector).first().getAttribute("title"))?.includes(MARKUP));
  await page.locator(".finding:has(.place)").first().click();
  await page.locator("#source .cursor").waitFor();
  for (const selector of ["#isa .heading", "#source .cursor"]) await shows(selector);

  await visitTabs(page, async () => assert.equal(await page.locator("#planted, img").count(), 0));
  for (const selector of ["#about", "#host"]) await shows(selector);
  // The markup has a slash, and these show a file's name without its folder.
  for (const selector of ["#inspector", ".source select", "#flame"])
    await shows(selector, MARKUP.slice(MARKUP.lastIndexOf("/") + 1));
  for (const tab of ["Counters", "Host"]) {
    await page.getByRole("tab", { name: tab, exact: true }).click();
    await settled(page);
    await page.mouse.move(...(await laneAt(page, 0.5)));
    await shows(".tip");
  }
  assert.equal(await page.evaluate(() => "planted" in window), false);
});
