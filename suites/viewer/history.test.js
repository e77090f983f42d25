import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { test } from 'node:test';

import { open, scratch, serve, tilecheck } from './harness.js';
import { tiledReport } from './samples.js';

const MARKUP = '<img src=x>';
const rows = Array.from({ length: 30 }, (_, night) => [
  `${MARKUP},latency_ms,${10 + (night % 3) / 50},c${night}`,
  `slowed,latency_ms,${(night < 20 ? 10 : 11) + (night % 3) / 50},c${night}`,
]);
writeFileSync(scratch('nights.csv'), ['model,metric,value,commit', ...rows.flat()].join('\n'));
const database = scratch('perf.db');
tilecheck('history', 'add', '--db', database, scratch('nights.csv'));

test('a history opens on its failing series, with the commits of the change', () =>
  serve(
    [database],
    async (page) => {
      assert.match(await page.locator('tbody tr').first().innerText(), /slowed.*regressed/s);
      assert.match(await page.locator('dl').innerText(), /c19\.\.c20\s+\+1 ms, \+10%/);
      await page.locator('tbody tr', { hasText: MARKUP }).click();
      await page.getByText('None.').waitFor();
      assert.equal(await page.locator('main img').count(), 0);
    },
    { firstPage: 'history' },
  ));

test('beside a report, the history is one more tab', () =>
  serve([scratch('report.json', tiledReport()), database], async (page) => {
    await open(page, 'History');
    assert.equal(await page.locator('main canvas').count(), 1);
    await open(page, 'Overview');
  }));
