// The IREE capture, which has 8 counters on each of 32 engines.

const assert = require("node:assert/strict");
const { open, pageTest, settled } = require("./harness.cjs");

pageTest(
  "every lane in sight has a name and a scale, however far it is scrolled",
  { fragment: "#lanes=counters" },
  async (page) => {
    assert.equal(await page.locator(".lane [aria-expanded=false]").count(), 8);
    await page.locator(".lane [aria-expanded=false]").nth(1).click();
    await page.locator("#plot").evaluate((plot) => plot.scrollTo(0, 500));
    await page.getByRole("group", { name: "sum of 32 engines" }).first().waitFor({ state: "detached" });
    assert.match((await page.locator(".lane").allInnerTexts()).slice(0, 2).join(), /counter 1/);
    for (const lane of await page.locator(".lane").allInnerTexts())
      assert.match(lane, /SE\d+\n[\d.]+ per cycle/);

    await open(page, "");
    await page.locator("#plot").evaluate((plot) => plot.scrollTo(0, 45));
    await settled(page);
    assert.match((await page.locator(".lane").allInnerTexts()).slice(0, 2).join(), /SE\d+ CU\d+ SIMD\d/);
  },
);
