// Uses every part of pages of any content; the harness watches for errors and requests.

const assert = require("node:assert/strict");
const { PAGES, drawing, fieldAfter, pageTest, visitTabs } = require("./harness.cjs");

for (const file of PAGES) {
  pageTest(`a tour of ${file}`, { file }, async (page) => {
    assert.match(await page.locator("#verdict").innerText(), /Complete|Partial/);
    if (await page.locator("#legend").isVisible()) {
      const whole = await drawing(page);
      for (const finding of await page.locator(".finding").all()) {
        await finding.click();
        // A finding about a loop selects the loop, and not the instruction that happens to start it.
        const about = /About\s+(Loop \d+)/.exec(await page.locator("#inspector").innerText());
        if (about) await page.locator("#isa .cursor", { hasText: about[1] }).waitFor();
      }
      await page.locator("#breakdown .cause").first().click();
      await page.getByRole("tab", { name: "By wave" }).click();
      await fieldAfter(page, "view", () => page.keyboard.press("+"));
      await fieldAfter(page, "at", () => page.keyboard.press("."));
      assert.notEqual(await drawing(page), whole);
      for (const key of "lLNnP") await page.keyboard.press(key);
    }
    await visitTabs(page);
  });
}
