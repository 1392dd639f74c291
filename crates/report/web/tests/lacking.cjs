// Pages of captures without code, without a traced wave, cut by the limit, and with 10,000 loops.

const assert = require("node:assert/strict");
const { PAGES, open, pageTest, text, visitTabs, wordsDrawn } = require("./harness.cjs");

const [NO_CODE, NO_WAVE, CUT, MANY_LOOPS] = PAGES;

pageTest("without code, no pane blames the kernel or its flags", { file: NO_CODE }, async (page) => {
  await visitTabs(page, async () => assert.doesNotMatch(await text(page, "main"), /ran a loop|with -g/));
  for (const panel of ["loops", "source"]) {
    await open(page, `panel=${panel}`);
    assert.match(await text(page, "#panels .empty:visible"), /matched to no code/);
  }
});

pageTest("without a traced wave, the findings say so", { file: NO_WAVE }, async (page) => {
  assert.match(await text(page, "#findings"), /None can be made\. No wave was traced/);
  await visitTabs(page);
});

pageTest("a wave that the limit cut does not look finished", { file: CUT }, async (page) => {
  assert.match(await text(page, "#timeline .notice"), /Only 2 of 2 waves drawn, 1 of them cut short/);
  assert.ok((await wordsDrawn(page)).some((word) => word.startsWith("not drawn")));
  await open(page, "panel=waves");
  assert.match(await text(page, "#waves"), /8,340\s+cut short/);
});

pageTest(
  "10,000 loops need few elements, and the last can be reached",
  { file: MANY_LOOPS },
  async (page) => {
    await visitTabs(page);
    await open(page, "pick=loop:9999");
    assert.match(await text(page, "#loops .cursor"), /Loop 10000/);
    assert.match(await text(page, "#isa .cursor"), /Loop 10000/);
    assert.ok((await page.locator("*").count()) < 3000);
  },
);
