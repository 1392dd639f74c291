// Works the page of tests/viewer/fixture.rs, whose waves last 8,340 cycles and mostly wait for one load.

const assert = require("node:assert/strict");
const {
  LABEL_WIDTH,
  dragLane,
  drawing,
  fieldAfter,
  laneAt,
  pageTest,
  settled,
  text,
  wordsDrawn,
} = require("./harness.cjs");

const LIFETIME = 8340;
const ABOUT_THE_WAIT = ".finding:has-text('rows.hip:7')";

/** @param {string} span */
const ends = (span) => span.split(":").map(Number);

/** @type {(actual: number, expected: number) => void} */
const near = (actual, expected) =>
  assert.ok(Math.abs(actual - expected) < 15, `${actual} is not ${expected}`);

pageTest("opens on the verdict, findings and breakdown of the heaviest dispatch", {}, async (page) => {
  assert.match(await text(page, "#verdict"), /Complete/);
  assert.match(await text(page, ".finding"), /saves about \d+%, at most \d+%/);
  assert.match(await text(page, "#breakdown .cause"), /waiting for global loads\s+93\.5%/);
  assert.match(await text(page, "#legend"), /VMEM/);
  assert.equal(await page.title(), "sum_rows · wavetap");

  await page.getByRole("button", { name: "2 dispatches" }).click();
  assert.match(await text(page, "#dispatches .row"), /^sum_rows\s+dispatch 2.*8,340\s+16\.7K\s+90\.7%/s);
  await page.keyboard.type("warm");
  await fieldAfter(page, "dispatch", () => page.locator("#dispatches .row").click());
  await settled(page);
  assert.match(await text(page, "#isa .heading"), /warm_up/);
});

pageTest("Back and Forward move between selections, and a zoom is no step", {}, async (page) => {
  await fieldAfter(page, "pick", () => page.locator(".finding").first().click());
  const view = await fieldAfter(page, "view", () => page.keyboard.press("+"));
  await fieldAfter(page, "pick", () => page.locator("#breakdown .cause").first().click());
  assert.equal(await fieldAfter(page, "pick", () => page.goBack()), "finding:0");
  assert.ok(page.url().includes(`view=${view}`));
  await page.locator(".finding[aria-pressed=true]").waitFor();
  await page.goBack();
  await page.locator("#inspector", { hasText: "Select a finding" }).waitFor();
  await page.goForward();
  await page.locator(".finding[aria-pressed=true]").waitFor();
});

pageTest("the timeline's keys work from anywhere but a text field", {}, async (page) => {
  await page.locator("#isa .row", { hasText: "s_waitcnt" }).click();
  assert.equal(await fieldAfter(page, "at", () => page.keyboard.press("n")), "2");
  await page.keyboard.press("/");
  assert.equal(await fieldAfter(page, "search", () => page.keyboard.press("w")), "w");
  assert.doesNotMatch(page.url(), /view=/);
});

pageTest("a wide wait has its name among narrow instructions", { fragment: "#view=0:5000" }, async (page) => {
  assert.ok((await wordsDrawn(page)).filter((word) => word === "s_waitcnt").length >= 2 * 11);
});

pageTest("the page says that it is loading until it has loaded", {}, async (page) => {
  assert.ok(await page.locator("#loading").isHidden());
  await page.addInitScript(() => (Response.prototype.json = () => new Promise(() => {})));
  await page.reload();
  assert.match(await text(page, "#loading"), /Unpacking/);
  await page.evaluate(() => (document.body.ariaBusy = "false"));
});

pageTest("a finding selects in every pane, and a reload keeps that", {}, async (page) => {
  const plain = await drawing(page);
  assert.match(await fieldAfter(page, "pick", () => page.locator(ABOUT_THE_WAIT).click()), /^finding:\d$/);
  const marked = await drawing(page);
  assert.notEqual(marked, plain);

  await page.reload();
  assert.equal(await drawing(page), marked);
  assert.match(await text(page, "#isa .cursor"), /s_waitcnt vmcnt\(0\)/);
  assert.match(await text(page, "#source .cursor"), /total \+= value/);
  assert.match(await text(page, "#inspector"), /Waits for\s+global_load_dword 0x1004/);
  assert.equal(await page.locator(".gutter.waits .active").count(), 1);
  assert.equal(await page.locator(".gutter.branches .back").count(), 1);
});

pageTest("the timeline zooms about the pointer, pans and measures", {}, async (page) => {
  await page.keyboard.down("Shift");
  const measure = ends(await fieldAfter(page, "measure", () => dragLane(page, 0.25, 0.75)));
  await page.keyboard.up("Shift");
  near(measure[0], LIFETIME * 0.25);
  near(measure[1], LIFETIME * 0.75);

  await page.mouse.move(...(await laneAt(page, 0.5)));
  const [from, to] = ends(await fieldAfter(page, "view", () => page.mouse.wheel(0, -400)));
  assert.ok(to - from < LIFETIME / 2);
  near((from + to) / 2, LIFETIME / 2);

  const panned = ends(await fieldAfter(page, "view", () => dragLane(page, 0.6, 0.35)));
  near(panned[0], from + (to - from) / 4);
  assert.equal(await fieldAfter(page, "view", () => page.getByRole("button", { name: "Fit" }).click()), "");
});

pageTest("a lane has the colour that the breakdown gives its cause", {}, async (page) => {
  const middleOfFirstWait = await laneAt(page, 200 / LIFETIME);
  const [drawn, expected] = await page.locator("#plot canvas").evaluate((canvas, [x, y]) => {
    const pen = /** @type {HTMLCanvasElement} */ (canvas).getContext("2d");
    const key = document.querySelector("#breakdown .key");
    if (!pen || !key) throw new Error("the canvas or the breakdown is missing");
    const box = canvas.getBoundingClientRect();
    pen.fillStyle = getComputedStyle(key).backgroundColor;
    pen.fillRect(x - box.x + 1, y - box.y, 4, 4);
    const pixels = [...pen.getImageData(x - box.x - 1, y - box.y + 1, 4, 1).data];
    return [pixels.slice(0, 4), pixels.slice(-4)];
  }, middleOfFirstWait);
  assert.ok(
    drawn.every((part, index) => Math.abs(part - expected[index]) <= 1),
    `${drawn} is not ${expected}`,
  );
});

pageTest("a pan draws what a fresh page draws there", {}, async (page) => {
  const box = await page.locator("#plot canvas").boundingBox();
  const pixel = 4;
  const length = ((box?.width ?? 0) - LABEL_WIDTH) * pixel;
  for (const from of [1000, 1000 + 400 * pixel, 1000 + 200 * pixel]) {
    await page.evaluate((view) => (location.hash = `#view=${view}`), `${from}:${from + length}`);
    await settled(page);
  }
  const panned = await drawing(page);
  await page.reload();
  assert.ok(panned === (await drawing(page)));
});

pageTest(
  "a click on the timeline selects the instruction at that cycle",
  { fragment: "#view=400:440" },
  async (page) => {
    // The first wait ends at cycle 400, and the add after it stalls for 8 cycles and issues for 4.
    const point = await laneAt(page, 0.1);
    await page.mouse.move(...point);
    assert.match(
      await text(page, ".tip"),
      /v_add_f32.*\nstalled on VALU: 8 cycles\nissuing VALU: 4 cycles\nAt cycle 400/,
    );
    assert.equal(await fieldAfter(page, "at", () => page.mouse.click(...point)), "3");
    assert.match(await text(page, "#isa .cursor"), /v_add_f32/);
  },
);

pageTest("a source line selects its instructions, inlined ones too", {}, async (page) => {
  await page.locator("#source .row", { hasText: "= fetch(" }).click();
  assert.match(await text(page, "#isa [aria-selected=true]"), /global_load_dword/);
  assert.equal(await page.locator("#isa [aria-selected=true]").count(), 1);
});

pageTest("the listing searches and sorts", {}, async (page) => {
  await page.keyboard.press("/");
  await page.keyboard.type("V_ADD v1");
  assert.deepEqual(await page.locator("#isa .code").allInnerTexts(), ["v_add_f32 v2, v2, v1"]);
  await page.locator("#search").clear();
  await page.getByRole("button", { name: "Cost" }).click();
  assert.match(await text(page, "#isa .row"), /^93\.5%.*s_waitcnt/s);
});

pageTest("the charts show the planted figures", {}, async (page) => {
  for (const [tab, expected] of [
    ["Occupancy", /^2 waves/],
    ["Counters", /^0\.5 per cycle\nSQ_INSTS/],
  ]) {
    await page.getByRole("tab", { name: String(tab) }).click();
    await settled(page);
    await page.mouse.move(...(await laneAt(page, 0.5)));
    assert.match(await text(page, ".tip"), new RegExp(expected));
  }
  await page.getByRole("tab", { name: "By unit" }).click();
  await settled(page);
  await page.mouse.move(...(await laneAt(page, -0.03)));
  assert.match(await text(page, ".tip"), /^VALU.*\nissuing VALU: 1\.0%/);

  await page.getByRole("tab", { name: "Loops" }).click();
  assert.match(await text(page, ".loop-card"), /20 per entry; 40 in 2 waves/);
  assert.match(
    (await page.locator(".loop-card .histogram button").first().getAttribute("title")) ?? "",
    /416.* 40 iterations/,
  );

  await page.getByRole("tab", { name: "Flame graph" }).click();
  await page.locator("#flame .call .call .call button", { hasText: "rows.hip:2" }).click();
  assert.match(await text(page, "#isa .cursor"), /global_load_dword/);
});

pageTest("the keyboard alone reaches a finding, its executions and the listing", {}, async (page) => {
  /** @param {string} selector */
  const tabTo = async (selector) => {
    for (let presses = 0; (await page.locator(`${selector}:focus`).count()) === 0; presses++) {
      assert.ok(presses < 50, `the Tab key never reaches ${selector}`);
      await page.keyboard.press("Tab");
    }
  };
  /** @type {(key: string, field: string) => Promise<string>} */
  const press = (key, field) => fieldAfter(page, field, () => page.keyboard.press(key));

  await tabTo(ABOUT_THE_WAIT);
  const pick = await press("Enter", "pick");
  assert.equal(await press("n", "at"), "1");
  assert.equal(await press(".", "at"), "2");
  assert.ok(page.url().includes(`pick=${pick}`));
  assert.match(await text(page, "#isa .cursor"), /s_waitcnt/);
  assert.equal(await press("[", "measure"), "10:400");
  assert.notEqual(await press("+", "view"), "");
  await tabTo("#isa");
  assert.equal(await press("ArrowDown", "pick"), "row:3");
  assert.equal(await press("Escape", "pick"), "");
});

pageTest("the theme follows the system until the reader chooses", { colorScheme: "dark" }, async (page) => {
  const dark = await drawing(page);
  assert.equal(await page.locator("html").getAttribute("data-theme"), "dark");
  assert.equal(await fieldAfter(page, "theme", () => page.locator("#theme").click()), "light");
  assert.notEqual(await drawing(page), dark);
});

const NONSENSE = "#dispatch=99&pick=constructor:1&at=1e9&view=9:NaN&measure=x&lanes=%&panel=__proto__&sort=z";
pageTest("a fragment that names nothing shows the default view", { fragment: NONSENSE }, async (page) => {
  assert.equal(await page.locator("[aria-selected=true]:not([role=tab])").count(), 0);
  assert.equal(await text(page, "[role=tab][aria-selected=true]"), "By wave");
});
