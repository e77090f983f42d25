// Compare says what `diff` says, and leads to each op.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';

import {
  browse,
  cardOf,
  closeBrowser,
  leading,
  mainText,
  open,
  rowsIn,
  scratch,
  serve,
  textsOn,
  tilecheck,
} from './harness.js';
import { gpuTrace, MARKUP, tiledReport, traceOf } from './samples.js';

after(closeBrowser);

const [before, later] = [scratch('pair/before.json', tiledReport()), scratch('pair/after.json', tiledReport(2))];
const moved = (page) => cardOf(page, 'What moved');
const totals = async (page) =>
  Object.fromEntries((await rowsIn(cardOf(page, /^Metrics/))).map((row) => [row.Metric, row]));

/** A step in which a product takes `gemm` us, a copying kernel `copy` us, and aten::item waits for both. */
function waitingTrace(gemm, copy) {
  return traceOf([
    ['user_annotation', 'ProfilerStep#0', 0, gemm + copy + 100],
    ['cpu_op', 'aten::mm', 10, 20],
    ['cuda_runtime', 'cudaLaunchKernel', 15, 5, 1],
    ['cpu_op', 'aten::copy_', 30, 10],
    ['cuda_runtime', 'cudaLaunchKernel', 32, 5, 2],
    ['cpu_op', 'aten::item', 40, gemm + copy + 10],
    ['cuda_runtime', 'cudaStreamSynchronize', 42, gemm + copy + 5, 3],
    ['kernel', 'sgemm', 40, gemm, 1],
    ['kernel', 'copy_kernel', 40 + gemm, copy, 2],
  ]);
}

test("a row has its op's module and type, and opens that op", () =>
  serve([before, later], async (page) => {
    await open(page, 'Compare');
    assert.deepEqual(await rowsIn(moved(page)), [
      {
        Name: MARKUP,
        Type: 'MatMul',
        Module: 'net.matmul',
        Before: '4,100 cycles',
        After: '8,100 cycles',
        Change: '+4,000 cycles',
      },
    ]);
    await leading(page, 'ops', () => moved(page).getByRole('cell', { name: 'MatMul', exact: true }).click());
    assert.match(await page.locator('.panel').innerText(), /cycles\.total: 8,100/);
  }));

test('before comes before after, however they are served', async () => {
  for (const paths of [[later, before], [scratch('pair')]]) {
    await serve(paths, async (page) => {
      await open(page, 'Compare');
      assert.equal((await totals(page))['cycles.total'].Change, '+4,000 cycles, +72.7%');
    });
  }
});

test('a higher balance is better, and so is the op that stopped leaving tiles idle', () => {
  const onTiles = (count) => {
    const report = tiledReport();
    report.compilation.ops[1].tiles = { first: 0, count };
    report.compilation.tiles.computeCycles = Array.from({ length: 8 }, (_, tile) => (tile < count ? 5200 : 1200));
    return scratch(`on${count}.json`, report);
  };
  const pair = [onTiles(4), onTiles(8)];
  // Half of the tiles idle for 4,000 of 5,200 cycles.
  assert.match(
    tilecheck('diff', ...pair, '--metric', 'tiles.balance'),
    /\+38\.5 points\s+better[^]*from:\s+\+38\.5 points/,
  );
  return serve(pair, async (page) => {
    await open(page, 'Compare');
    await leading(page, 'compare', () => page.getByLabel('Metric').selectOption('tiles.balance'));
    assert.equal((await totals(page))['tiles.balance'].Effect, 'better');
    assert.equal(await moved(page).locator('td.better').textContent(), '+38.5 points');
  });
});

test('a model that stopped fitting is the first thing said', () => {
  const tooLarge = tiledReport();
  tooLarge.compilation.target.bytesPerTile = 48 * 1024;
  Object.assign(tooLarge.compilation, {
    fits: false,
    remedies: [{ change: '--ipus 2', fits: true, outcome: 'fullest tile 30 KiB' }],
  });
  const pair = [before, scratch('large.json', tooLarge)];
  const sentence =
    'The model no longer fits (simulated): it needs 50 KiB on tile 5 and has 48 KiB, which is 2,048 B too little.';
  assert.equal(tilecheck('diff', ...pair).split('\n')[0], sentence);
  return serve(pair, async (page) => {
    await open(page, 'Compare');
    assert.ok((await mainText(page)).startsWith(sentence));
    await leading(page, 'memory', () => page.getByRole('link', { name: 'See its memory' }).click());
    assert.match(await mainText(page), /2,048 B \(2 KiB\) over its 48 KiB[^]*--ipus 2\s+fits/);
    assert.ok((await textsOn(page.getByRole('img', { name: 'Live bytes' }))).includes('capacity 48 KiB'));
  });
});

test('the kernel that slowed comes first, gains are listed, and waiting stands apart', () => {
  const pair = [
    scratch('gpu/before.json', waitingTrace(1000, 600)),
    scratch('gpu/after.json', waitingTrace(2000, 200)),
  ];
  assert.match(
    tilecheck('diff', ...pair),
    /^kernels\.time\[per=step\]: .*\nThe change comes from:\n\s+\+1 ms\s+sgemm[^]*^time\.total: /m,
  );
  return serve(pair, async (page) => {
    await open(page, 'Compare');
    const changes = async () => (await rowsIn(moved(page))).map((row) => [row.Name, row.Change]);
    assert.deepEqual(await changes(), [
      ['sgemm in aten::mm', '+1 ms'],
      ['copy_kernel in aten::copy_', '-400 us'],
    ]);
    await leading(page, 'compare', () => page.getByLabel('Metric').selectOption('time.total'));
    assert.deepEqual(await moved(page).locator('h3').allTextContents(), [
      'Waiting for the device, which follows from the work',
    ]);
    assert.deepEqual(await changes(), [['aten::item (waiting)', '+600 us']]);
    await leading(page, 'operators', () => moved(page).getByRole('link', { name: 'aten::item' }).click());
    assert.equal(await page.locator('.panel h2').textContent(), 'aten::item');
  });
});

test('a fraction moves by points, as in diff', () => {
  const pair = [scratch('overlap/old.json', gpuTrace()), scratch('overlap/new.json', gpuTrace({ gemm: 350 }))];
  assert.match(tilecheck('diff', ...pair), /communication\.overlap\s+50%\s+75%\s+\+25 points/);
  return serve(pair, async (page) => {
    await open(page, 'Compare');
    assert.equal((await totals(page))['communication.overlap'].Change, '+25 points');
  });
});

test('diff --html is one file that opens on the comparison, and whose rows lead to ops', async () => {
  tilecheck('diff', before, later, '--html', scratch('diff.html'));
  await browse(
    pathToFileURL(scratch('diff.html')).href,
    async (page) => {
      assert.equal((await rowsIn(moved(page)))[0].Change, '+4,000 cycles');
      await leading(page, 'graph', () => page.getByRole('link', { name: 'On the graph' }).click());
      assert.match(await page.locator('.side').innerText(), /^1 op differs/);
      await open(page, 'Compare');
      await leading(page, 'ops', () => moved(page).locator('td a').click());
      assert.match(await page.locator('.panel').innerText(), /cycles\.total: 8,100/);
    },
    { firstPage: 'compare' },
  );
});
