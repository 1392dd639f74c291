// Uses every part of pages of any content; the harness watches for errors and requests.

const assert = require("node:assert/strict");
const { PAGES, drawing, fieldAfter, pageTest, visitTabs } = require("./harness.cjs");

for (const file of PAGES) {
  pageTest(`a tour of ${file}`, { file }, async (page) => {
    assert.match(await page.locator("#verdict").innerText(), /Complete|Partial/);
    if (await page.locator("#plot").isVisible()) {
      const whole = await drawing(page);
      for (const finding of await page.locator(".finding").all()) await finding.click();
      await page.locator("#breakdown .cause").first().click();
      await page.locator("#plot").focus();
      await fieldAfter(page, "view", () => page.keyboard.press("+"));
      await fieldAfter(page, "at", () => page.keyboard.press("."));
      assert.notEqual(await drawing(page), whole);
      await page.keyboard.press("l");
    }
    await visitTabs(page);
  });
}
