// A capture with host events and no thread trace.

const assert = require("node:assert/strict");
const { fieldAfter, laneAt, pageTest } = require("./harness.cjs");

pageTest("host events have a timeline and totals, with their source lines", {}, async (page) => {
  assert.match(await page.locator("#host").innerText(), /task\s+scale\s+main\.cpp:12\s+1\s+8 µs/);
  await page.mouse.move(...(await laneAt(page, 0.5)));
  assert.match(await page.locator(".tip").innerText(), /^scale\n.*Took 8 µs\nmain\.cpp:12/s);

  await page.locator("#host button").click();
  assert.equal(await fieldAfter(page, "at", () => page.getByRole("button", { name: "Next" }).click()), "0");
});
