// The pages of a compiled report follow its data, whatever made it.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';

import {
  browse,
  cardOf,
  clickThrough,
  closeBrowser,
  cutOff,
  leading,
  mainText,
  open,
  rowsIn,
  scratch,
  serve,
  textsOn,
  tilecheck,
} from './harness.js';
import { chained, layeredOps, MARKUP, reportOf, tiledReport } from './samples.js';

after(closeBrowser);

const report = scratch('report.json', tiledReport());
const PAGES = ['Overview', 'Ops', 'Graph', 'Roofline', 'Memory', 'Timeline'];
const KIB = 1024;

test('every page opens, says simulated, and shows markup as text', () =>
  serve([report], async (page) => {
    const texts = await clickThrough(page);
    assert.deepEqual(Object.keys(texts), PAGES);
    for (const title of PAGES) assert.match(texts[title], /\(simulated\)/, title);
    for (const title of PAGES.slice(0, 5)) assert.ok(texts[title].includes(MARKUP), title);
    assert.match(texts.Overview, /5,500/);
  }));

test('show --format html works with no server', async () => {
  tilecheck('show', report, '-o', scratch('report.html'));
  await browse(pathToFileURL(scratch('report.html')).href, async (page) => {
    assert.deepEqual(Object.keys(await clickThrough(page)), PAGES);
  });
});

test('the heat map leads to tensors, and a tensor to its op', () =>
  serve([report], async (page) => {
    await open(page, 'Memory');
    const tensors = page.locator('tbody tr td:first-child');
    assert.match(await mainText(page), /Live on tile 5 at step 3/);
    assert.deepEqual(await tensors.allTextContents(), ['scratch', 'w', MARKUP]);
    await page.locator('.heat-map').click({ position: { x: 5, y: 5 } });
    assert.match(await mainText(page), /Live on tile 0 at step 1/);
    assert.deepEqual(await tensors.allTextContents(), ['w', MARKUP]);

    const liveness = page.getByRole('img', { name: 'Live bytes' });
    await liveness.click({ position: { x: (await liveness.boundingBox()).width - 12, y: 100 } });
    await page.getByText('Live on tile 0 at step 5').waitFor();
    assert.deepEqual(await tensors.allTextContents(), ['w']);
    await leading(page, 'ops', () => tensors.first().click());
    assert.equal(await page.locator('.panel h2').textContent(), 'stem');
  }));

test('tables sort and search', () =>
  serve([report], async (page) => {
    await open(page, 'Ops');
    const names = () => page.locator('td.wide').allTextContents();
    assert.deepEqual(await names(), [MARKUP, 'stem', 'tail']);
    await page.getByRole('button', { name: /^Cycles/ }).click();
    assert.deepEqual(await names(), ['tail', 'stem', MARKUP]);
    await page.getByRole('searchbox').fill('conv');
    assert.deepEqual(await names(), ['stem']);
  }));

test('on four IPUs, each op is under the roof of one, and the IPUs are labelled', () => {
  const onFour = tiledReport();
  Object.assign(onFour.compilation.target, { ipus: 4, tilesPerIPU: 2 });
  onFour.compilation.ops[0].tiles = { first: 4, count: 2 };
  return serve([scratch('four.json', onFour)], async (page) => {
    await open(page, 'Roofline');
    // 128 FLOPs a cycle at 1 GHz. The stem does 64,000 in 1,100 cycles on one IPU, the tail 12,800 in 300 on four.
    assert.ok((await textsOn(page.locator('canvas'))).includes('float16 roof of one IPU: 128 GFLOP/s'));
    const rates = Object.fromEntries((await rowsIn(page)).map((row) => [row.Name, [row.IPU, row.Rate]]));
    assert.deepEqual(
      [rates.stem, rates.tail],
      [
        ['2', '58.18 GFLOP/s'],
        ['0–3', '10.67 GFLOP/s'],
      ],
    );
    await open(page, 'Memory');
    assert.deepEqual(await textsOn(page.locator('.heat-map')), ['IPU 0', 'IPU 1', 'IPU 2', 'IPU 3']);
    assert.equal((await rowsIn(cardOf(page, 'Memories')))[2]['Fullest tile'], 'IPU 2, tile 5');
  });
});

test('a declared metric is a figure, a column, a colour and a comparison', () => {
  const withEnergy = (dearest) =>
    reportOf(
      chained(
        [2, dearest].map((energy, index) => ({ name: `op${index}`, type: 'Conv', cycles: 10, metrics: { energy } })),
      ),
      {},
      { declaredMetrics: [{ name: 'energy', unit: 'other', unitLabel: 'mJ', perOp: true }] },
    );
  return serve([scratch('old.json', withEnergy(6)), scratch('new.json', withEnergy(9))], async (page) => {
    assert.match(await page.locator('.figures').innerText(), /energy\s+8 mJ/);
    await open(page, 'Ops');
    assert.deepEqual(
      (await rowsIn(page)).map((row) => row.energy),
      ['2 mJ', '6 mJ'],
    );
    await open(page, 'Graph');
    await leading(page, 'graph', () => page.getByLabel('Colour').selectOption('energy'));
    assert.ok((await textsOn(page.locator('canvas'))).includes('Conv · 6 mJ'));
    await open(page, 'Compare');
    assert.equal((await rowsIn(cardOf(page, 'What moved energy')))[0].Change, '+3 mJ');
  });
});

test('a report has only the pages for which it has data', async () => {
  const ops = [{ name: 'a', type: 'Conv', flops: 100, bytes: 10 }];
  const counted = reportOf(ops, { steps: [{ kind: 'compute', op: 'a' }] });
  const timed = reportOf(
    [{ name: 'a', type: 'Conv' }],
    {},
    { execution: { runs: [{ seconds: [1], ops: [{ op: 'a', seconds: 1 }] }] } },
  );
  const bare = { ...reportOf(), compilation: undefined, metrics: { 'cycles.total': 1234 } };
  for (const [content, expected] of [
    [counted, ['Overview', 'Ops']],
    [timed, ['Overview', 'Ops', 'Timeline']],
    [bare, ['Overview']],
  ]) {
    await serve([scratch('some.json', content)], async (page) =>
      assert.deepEqual(Object.keys(await clickThrough(page)), expected),
    );
  }
});

test('memory spaces show with their capacities, and the shortfall in bytes', () => {
  const memorySpaces = [
    { name: 'dram', peak: 512 * KIB, capacity: 2048 * KIB },
    { name: 'sram', peak: 64 * KIB + 1500, capacity: 64 * KIB },
  ];
  const spaced = reportOf([{ name: 'a', type: 'Conv' }], { memorySpaces, fits: false });
  return serve([scratch('spaces.json', spaced)], async (page) => {
    await leading(page, 'memory', () => page.getByRole('link', { name: 'See its memory' }).click());
    assert.deepEqual(
      (await rowsIn(cardOf(page, 'Memories'))).map((row) => [row.Space, row.Capacity, row.Full, row['Over by']]),
      [
        ['dram', '2 MiB', '25%', '–'],
        ['sram', '64 KiB', '102.3%', '1,500 B (1.5 KiB)'],
      ],
    );
  });
});

test("an op's share is of the whole, on every page", () => {
  const withStreams = tiledReport();
  withStreams.compilation.cycles = 11_000;
  withStreams.compilation.steps.push({ kind: 'host', name: 'streams', cycles: 5500 });
  return serve([scratch('streams.json', withStreams)], async (page) => {
    const inOverview = (await rowsIn(cardOf(page, 'Largest parts').first())).find((row) => row.Name === 'stem');
    await leading(page, 'ops', () => page.getByRole('link', { name: 'stem', exact: true }).first().click());
    const inOps = (await rowsIn(page)).find((row) => row.Op === 'stem');
    assert.deepEqual([inOverview.Share, inOps.Share], ['10%', '10%']);
    assert.match(await page.locator('.panel').innerText(), /cycles\.total: 1,100 \(10%\)/);
  });
});

test('figures are rounded as the command rounds them', () => {
  // 1,280 B is 1.25 KiB exactly, which lies between two roundings.
  const path = scratch('half.json', reportOf([{ name: 'a', type: 'Conv', bytes: 1280, flops: 1_234_567 }]));
  return serve([path], async (page) => {
    await open(page, 'Ops');
    const [row] = await rowsIn(page);
    assert.deepEqual([row.Data, row.Work], ['1.2 KiB', '1.23 MFLOP']);
    for (const text of [row.Data, row.Work]) assert.ok(tilecheck('metrics', path).includes(text), text);
  });
});

test('by module there is a row for each layer, which leads to its ops', () =>
  serve([scratch('layers.json', reportOf(layeredOps(12)))], async (page) => {
    await open(page, 'Ops');
    await page.getByRole('button', { name: 'By module' }).click();
    const rows = await rowsIn(page);
    assert.equal(rows.length, 14);
    assert.deepEqual(rows[3], { Module: 'model.encoder.layer.3', Ops: '4', Cycles: '100', Share: '7.7%' });
    await leading(page, 'ops', () => page.getByRole('link', { name: 'model.encoder.layer.3' }).click());
    assert.equal((await rowsIn(page)).length, 4);
  }));

test('long names show the parts that tell them apart', () => {
  const filler = 'very/long/path/'.repeat(20);
  const names = [
    `${filler}query/${filler}MatMul`,
    `${filler}value/${filler}MatMul`,
    `${filler.slice(0, 90)}key/MatMul`,
  ];
  return serve(
    [scratch('long.json', reportOf(names.map((name) => ({ name, type: 'MatMul', cycles: 1 }))))],
    async (page) => {
      await open(page, 'Ops');
      const shown = (await rowsIn(page)).map((row) => /query|value|key/.exec(row.Op)?.[0]);
      assert.deepEqual(shown, ['query', 'value', 'key']);
      assert.deepEqual(await cutOff(page), []);
    },
  );
});

test('the work of nested ops is counted once', () => {
  const ops = [
    { name: 'first', type: 'Relu', cycles: 100 },
    { name: 'choice', type: 'If', cycles: 300 },
    { name: 'cheap', type: 'Relu', cycles: 200, parent: 'choice', branch: 'then' },
    { name: 'dear', type: 'Relu', cycles: 300, parent: 'choice', branch: 'else' },
  ];
  return serve([scratch('nested.json', reportOf(ops))], async (page) => {
    await open(page, 'Ops');
    assert.match(await page.locator('tbody tr', { hasText: 'dear' }).innerText(), /choice\s+300\s+75/);
    await page.getByText('By type').click();
    assert.match(await page.locator('tbody tr', { hasText: 'Relu' }).innerText(), /3\s+400\s+100/);
  });
});
