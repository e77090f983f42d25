// The ranks of a job, however their files are laid out.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { existsSync, rmSync } from 'node:fs';

import {
  browse,
  cardOf,
  clickThrough,
  closeBrowser,
  leading,
  mainText,
  open,
  pasted,
  rowsIn,
  scratch,
  serve,
  tabs,
  tilecheck,
} from './harness.js';
import { gpuTrace, rankTrace } from './samples.js';

after(closeBrowser);

/** Four ranks, of which rank 2 computes for 800 us and the others for 500. */
const job = (pathOf) => [0, 1, 2, 3].map((rank) => scratch(pathOf(rank), rankTrace(rank, 4, rank === 2 ? 800 : 500)));
const onRanks = { at: '#ranks', firstPage: 'ranks' };
const ranksIn = (page) => rowsIn(cardOf(page, 'Time per step'));

test('times are for one step, and the rank for which the others wait is named', () =>
  serve(
    job((rank) => `flat/rank-${rank}.json`),
    async (page) => {
      // Each step takes 1 ms on every rank. Rank 2 waits for 170 us of it, and the others for 470.
      assert.match(
        await mainText(page),
        /Rank 2 is the slowest\. Its own time is 830 us a step, 300 us more .* in 3 of 3 steps/,
      );
      const [first, second] = await ranksIn(page);
      assert.deepEqual(
        [first.Rank, first['Mean step'], first.Exposed, second.Exposed],
        ['Rank 2', '1 ms', '170 us', '470 us'],
      );
      await leading(page, 'ranks', () => page.getByLabel('Step').selectOption('Step 1'));
      assert.equal(await (await pasted(page)).getByLabel('Step').inputValue(), 'Step 1');
    },
    onRanks,
  ));

test('every rank is found in any layout of folders', async () => {
  for (const [folder, pathOf] of [
    ['own', (rank) => `own/rank${rank}/trace.json`],
    ['nodes', (rank) => `nodes/node${rank >> 1}/gpu${rank & 1}.json`],
    ['hosts', (rank) => `hosts/${['ash', 'birch', 'cedar', 'elm'][rank]}/trace.json`],
  ]) {
    job(pathOf);
    await serve([scratch(folder)], async (page) => assert.equal((await ranksIn(page)).length, 4, folder), onRanks);
  }
});

test('ranks are not a before and an after, and two runs compare rank with rank', async () => {
  job((rank) => `runs/old/rank${rank}.json`);
  await serve([scratch('runs')], async (page) => assert.ok(!(await tabs(page)).includes('Compare')));
  job((rank) => `runs/new/rank${rank}.json`);
  await serve([scratch('runs')], async (page) => {
    await leading(page, 'overview', () => page.getByLabel('Report').selectOption('new/rank2.json'));
    await open(page, 'Compare');
    const sides = await Promise.all(['Before', 'After'].map((side) => page.getByLabel(side).inputValue()));
    assert.deepEqual(sides, ['old/rank2.json (measured)', 'new/rank2.json (measured)']);
    await open(page, 'Ranks');
    assert.equal((await ranksIn(page)).length, 4);
  });
});

test('unrelated traces in one folder are not ranks', () => {
  scratch('mixed/resnet.json', { ...rankTrace(), distributedInfo: undefined });
  scratch('mixed/bert.json', { ...gpuTrace(), distributedInfo: undefined });
  return serve([scratch('mixed')], async (page) => assert.ok(!(await tabs(page)).includes('Ranks')));
});

test('a rank that is empty, cut or absent is flagged, and is not judged', async () => {
  const whole = JSON.stringify(rankTrace(2, 4, 800));
  for (const [content, warning] of [
    ['', /A rank is lost, and is not judged: \S*rank2\.json is empty/],
    [whole.slice(0, whole.length / 2), /Rank 2 is not judged/],
    [undefined, /only 3 of 4 ranks\. Missing: 2\./],
  ]) {
    const files = job((rank) => `spoilt/rank${rank}.json`);
    if (content === undefined) rmSync(files[2]);
    else scratch('spoilt/rank2.json', content);
    for (const paths of [[scratch('spoilt')], files.filter(existsSync)]) {
      await serve(
        paths,
        async (page) => {
          assert.match(await mainText(page), warning);
          assert.match(await mainText(page), /No rank of the 3 that can be judged stands out/);
          assert.equal((await ranksIn(page)).filter((row) => row['Own time'] !== '–').length, 3);
        },
        onRanks,
      );
    }
  }
});

test('show --format html carries every rank', async () => {
  job((rank) => `saved/rank${rank}.json`);
  tilecheck('show', scratch('saved'), '--format', 'html', '-o', scratch('ranks.html'));
  await browse(pathToFileURL(scratch('ranks.html')).href, async (page) => {
    assert.match((await clickThrough(page)).Ranks, /Rank 2 is the slowest/);
  });
});
