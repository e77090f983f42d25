// A history's series, branches and changes.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import {
  cardOf,
  closeBrowser,
  cutOff,
  leading,
  mainText,
  open,
  pasted,
  rowsIn,
  scratch,
  serve,
  tilecheck,
} from './harness.js';
import { MARKUP, tiledReport } from './samples.js';

after(closeBrowser);

const onHistory = { firstPage: 'history' };

/** A history of rows of model, metric, value and commit. */
function historyOf(name, rows, ...flags) {
  const database = scratch(name);
  tilecheck(
    'history',
    'add',
    '--db',
    database,
    scratch('nights.csv', ['model,metric,value,commit', ...rows].join('\n')),
    ...flags,
  );
  return database;
}

const nights = (count, row) => Array.from({ length: count }, (_, night) => row(night, (night % 3) / 50)).flat();
const twoModels = nights(30, (night, noise) => [
  `${MARKUP},latency_ms,${900 + noise},c${night}`,
  `slowed,latency_ms,${(night < 20 ? 1000 : 1100) + noise},c${night}`,
]);
const database = historyOf('project/perf.db', twoModels, '--branch', 'main');

test('a history opens on its failing series, with the commits of the change', () =>
  serve(
    [database],
    async (page) => {
      assert.match(await page.locator('tbody tr').first().innerText(), /regressed\s+slowed/);
      assert.match(await page.locator('dl').innerText(), /c19\.\.c20\s+1 s → 1\.1 s \(\+100 ms, \+10%\)/);
      await page.locator('tbody tr', { hasText: MARKUP }).click();
      await page.getByText('None.').waitFor();
      assert.equal(await page.locator('main img').count(), 0);
      await (await pasted(page)).getByText('None.').waitFor();
    },
    onHistory,
  ));

test('a history in a folder is found, and beside a report it is one more tab', () => {
  scratch('project/report.json', tiledReport());
  return serve([scratch('project')], async (page) => {
    await open(page, 'History');
    assert.equal(await page.locator('main canvas').count(), 1);
    await open(page, 'Overview');
  });
});

test('Latest sorts by value, and every column is in view', () =>
  serve(
    [database],
    async (page) => {
      await page.getByRole('button', { name: 'Latest' }).click();
      // As text, "900.04 ms" would come after "1.1 s".
      assert.deepEqual(
        (await rowsIn(page)).map((row) => row.Latest),
        ['1.1 s', '900.04 ms'],
      );
      assert.deepEqual(await cutOff(page), []);
    },
    onHistory,
  ));

test('main still shows after a run on another branch, which can be chosen', () => {
  const branched = historyOf('branched.db', twoModels, '--branch', 'main');
  return serve(
    [branched],
    async (page) => {
      historyOf('branched.db', ['slowed,latency_ms,700,f1'], '--branch', 'faster');
      await leading(page, 'history', () => page.reload());
      assert.match(await page.locator('.figures').innerText(), /on main\s+Newest\s+c29/);
      await leading(page, 'history', () => page.getByLabel('Branch').selectOption('faster'));
      assert.match(await (await pasted(page)).locator('.figures').innerText(), /on faster\s+Newest\s+f1/);
    },
    onHistory,
  );
});

test('a jump that fails the gate on its first night is among the changes, as it is for the command', () => {
  const jumped = historyOf(
    'jumped.db',
    nights(21, (night, noise) => `net,latency_ms,${night < 20 ? 10 + noise : 20},c${night}`),
  );
  assert.match(tilecheck('history', 'changes', '--db', jumped), /c19\.\.c20/);
  return serve(
    [jumped],
    async (page) => assert.match(await page.locator('dl').innerText(), /c19\.\.c20\s+10\.02 ms → 20 ms/),
    onHistory,
  );
});

test('a blank value fails once', () =>
  serve(
    [historyOf('blank.db', ['net,latency_ms,10,c0', 'net,latency_ms,10,c1', 'net,latency_ms,,c2'])],
    async (page) => {
      assert.match(await page.locator('.figures').innerText(), /Failing\s+1\s[^]*Series\s+1\s/);
      assert.match(await page.locator('.notice').innerText(), /It failed at c2[^]*is missing from c2/);
    },
    onHistory,
  ));

test('sizes that differ a little have digits enough to tell them apart', () =>
  serve(
    [
      historyOf(
        'sizes.db',
        nights(9, (night) => `net,size_bytes,${2 ** 30 + (night < 8 ? 0 : 4096)},c${night}`),
      ),
    ],
    async (page) => {
      assert.match(await mainText(page), /is 1,073,745,920 B, worse than 1,073,741,824 B/);
      assert.match(await page.locator('dl').innerText(), /1,073,741,824 B → 1,073,745,920 B \(\+4 KiB\)/);
    },
    onHistory,
  ));

test("a change leads to the comparison of its two runs' reports", () => {
  for (const [night, slowdown] of [1, 1, 2].entries())
    tilecheck(
      'history',
      'add',
      '--db',
      scratch('reports.db'),
      scratch('night.json', tiledReport(slowdown)),
      '--commit',
      `c${night}`,
    );
  return serve(
    [scratch('reports.db')],
    async (page) => {
      await page.getByTitle('cycles.total', { exact: true }).click();
      await cardOf(page, 'cycles.total of').waitFor();
      await leading(page, 'history', () => page.getByRole('link', { name: 'Compare the two reports' }).click());
      const other = await pasted(page);
      assert.match(await mainText(other), /Before: c1 .* After: c2/);
      assert.equal((await rowsIn(cardOf(other, 'What moved cycles.total')))[0].Change, '+4,000 cycles');
    },
    onHistory,
  );
});

test('any two runs can be compared, and a report that was kept opens from a link', () => {
  const kept = scratch('kept.db');
  for (const [night, slowdown] of [1, 2, 2].entries()) {
    const report = scratch('night.json', tiledReport(slowdown));
    tilecheck('history', 'add', '--db', kept, report, '--commit', `c${night}`, '--keep-reports');
  }
  return serve(
    [kept],
    async (page) => {
      await page.getByLabel('Before').selectOption({ index: 2 });
      await leading(page, 'history', () => page.getByRole('link', { name: 'Compare these runs' }).click());
      assert.match(await mainText(page), /Before: c0 .* After: c2/);
      await leading(page, 'history', () => page.getByRole('link', { name: 'Back to the series' }).click());
      await leading(page, 'overview', () => page.getByRole('link', { name: 'Open the report of c2' }).click());
      await open(page, 'Ops');
      assert.match(await (await pasted(page)).locator('header.top').innerText(), /kept\.db@run3/);
    },
    onHistory,
  );
});
