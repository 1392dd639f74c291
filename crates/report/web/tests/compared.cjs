// The page of a comparison, against the JSON of `diff` that lies beside it.

const assert = require("node:assert/strict");
const { PAGES, allRows, jsonOf, pageTest, text, whole } = require("./harness.cjs");

/** @param {number} value */
const mean = (value) => (value < 9.95 ? String(Number(value.toFixed(1))) : whole(value));

for (const file of PAGES) {
  const { diff, labels } = jsonOf(file);
  pageTest(
    `${file} has both listings and the causes side by side`,
    { file, viewport: { width: 1366, height: 768 } },
    async (page) => {
      assert.match(await text(page, ".outcome"), /time/);
      const causes = await page.locator("#causes tr").allInnerTexts();
      /** @type {[string, any][]} */
      const expected = diff.causes
        .filter((/** @type {any} */ { cause }) => !cause.endsWith("_matrix"))
        .map((/** @type {any} */ { cause, cycles }) => [labels[cause], cycles]);
      if (diff.matrix) expected.push(["matrix issue and stall", diff.matrix]);
      assert.deepEqual(
        causes
          .slice(1)
          .map((row) => row.split(/\s*\t\s*/).slice(0, 3))
          .sort(),
        expected.map(([label, { before, after }]) => [label, mean(before), mean(after)]).sort(),
      );

      const rows = await allRows(page, "paired");
      assert.equal(
        rows.length,
        diff.paired_instructions + diff.removed_instructions + diff.added_instructions,
      );
      const shown = new Set(rows.map(([before, from, , , after, to]) => [from, before, to, after].join()));
      for (const { before, after, cycles } of diff.instructions) {
        const row = [
          before?.address,
          before && mean(cycles.before),
          after?.address,
          after && mean(cycles.after),
        ];
        assert.ok(shown.has(row.join()), row.join());
      }
      const addresses = rows.flatMap((cells) => (cells[5] ? Number(cells[5]) : []));
      assert.deepEqual(
        addresses,
        addresses.toSorted((a, b) => a - b),
      );

      await page.getByRole("button", { name: "Change" }).click();
      await page.locator("#paired .row").first().click();
      const most = Math.max(
        ...diff.instructions.map((/** @type {any} */ { cycles }) => Math.abs(cycles.change)),
      );
      assert.match(await text(page, "#inspector"), new RegExp(`Change\\s+(~ )?[+−]${mean(most)}`));
      assert.ok(await page.locator("html").evaluate((root) => root.scrollHeight === root.clientHeight));
    },
  );
}
