import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';

import {
  browse,
  clickThrough,
  hasCommand,
  needsShared,
  open,
  scratch,
  serve,
  settled,
  shared,
  tilecheck,
} from './harness.js';
import { MARKUP, tiledReport } from './samples.js';

const report = scratch('before.json', tiledReport());
const PAGES = ['Overview', 'Ops', 'Roofline', 'Memory', 'Timeline'];

test('every page of a compiled report opens, says simulated, and shows markup as text', () =>
  serve([report], async (page) => {
    const texts = await clickThrough(page);
    assert.deepEqual(Object.keys(texts), PAGES);
    for (const title of PAGES) assert.match(texts[title], /\(simulated\)/, title);
    for (const title of PAGES.slice(0, 4)) assert.ok(texts[title].includes(MARKUP), title);
    assert.match(texts.Overview, /5,500/);
  }));

test('the heat map leads to tensors, and a tensor to its op', () =>
  serve([report], async (page) => {
    await open(page, 'Memory');
    const tensors = page.locator('tbody tr td:first-child');
    assert.match(await page.locator('main').innerText(), /Live on tile 5 at step 3/);
    assert.deepEqual(await tensors.allTextContents(), ['scratch', 'w', MARKUP]);
    await page.locator('.heat-map').click({ position: { x: 5, y: 5 } });
    assert.match(await page.locator('main').innerText(), /Live on tile 0 at step 1/);
    assert.deepEqual(await tensors.allTextContents(), ['w', MARKUP]);

    const liveness = page.getByRole('img', { name: 'Live bytes' });
    await liveness.click({ position: { x: (await liveness.boundingBox()).width - 12, y: 100 } });
    await page.getByText('Live on tile 0 at step 5').waitFor();
    assert.deepEqual(await tensors.allTextContents(), ['w']);
    await tensors.first().click();
    await settled(page, 'ops');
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

test('two reports compare, and the op that slowed is named', () =>
  serve([report, scratch('after.json', tiledReport(2))], async (page) => {
    await open(page, 'Compare');
    const blamed = page.locator('.card', { hasText: 'What moved cycles.total' }).locator('tbody td');
    assert.deepEqual(await blamed.allTextContents(), [MARKUP, '4,100 cycles', '8,100 cycles', '+4,000 cycles']);
  }));

test('the theme follows the system and can be switched', () =>
  serve(
    [report],
    async (page) => {
      const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      assert.equal(await background(), 'rgb(14, 18, 24)');
      await page.getByRole('button', { name: 'Light' }).click();
      assert.equal(await background(), 'rgb(245, 246, 248)');
    },
    { colorScheme: 'dark' },
  ));

test('show --format html works with no server', async () => {
  tilecheck('show', report, '-o', scratch('report.html'));
  await browse(pathToFileURL(scratch('report.html')).href, async (page) => {
    assert.deepEqual(Object.keys(await clickThrough(page)), PAGES);
  });
});

test('a report with nothing but a metric has an overview', () => {
  const bare = {
    format: 'tilecheck-report',
    version: 1,
    device: { name: 'toy', figures: 'measured' },
    metrics: { 'cycles.total': 1234 },
  };
  return serve([scratch('bare.json', bare)], async (page) =>
    assert.match((await clickThrough(page)).Overview, /1,234/),
  );
});

const MODEL = 'data/models/resnet50.onnx';
const canSimulate = () => hasCommand('devices') && tilecheck('devices').includes('ipu-model');
const withSimulator =
  canSimulate() || process.env.TILECHECK_REQUIRE_ALL
    ? needsShared(MODEL)
    : { skip: 'this build has no ipu-model device' };

test('every page of ResNet-50 on the simulated IPU opens', withSimulator, async () => {
  const compiled = scratch('resnet50.cbor');
  tilecheck('compile', shared(MODEL), '--dim', 'batch=1', '--report', compiled);
  const fullest = /on tile ([\d,]+)/.exec(tilecheck('show', compiled))[1].replace(',', '');
  await serve([compiled], async (page) => {
    const texts = await clickThrough(page);
    assert.deepEqual(Object.keys(texts), PAGES);
    assert.ok(texts.Memory.replaceAll(',', '').includes(`Live on tile ${fullest} `));
    assert.match(texts.Roofline, /On the plot/);
  });
});

test('the work of nested ops is counted once', () => {
  const ops = [
    { name: 'first', type: 'Relu', cycles: 100 },
    { name: 'choice', type: 'If', cycles: 300 },
    { name: 'cheap', type: 'Relu', cycles: 200, parent: 'choice', branch: 'then' },
    { name: 'dear', type: 'Relu', cycles: 300, parent: 'choice', branch: 'else' },
  ];
  const nested = {
    format: 'tilecheck-report',
    version: 1,
    device: { name: 'npu', figures: 'simulated' },
    compilation: { ops },
  };
  return serve([scratch('nested.json', nested)], async (page) => {
    await open(page, 'Ops');
    assert.match(await page.locator('tbody tr', { hasText: 'dear' }).innerText(), /choice\s+300\s+75/);
    await page.getByText('By type').click();
    assert.match(await page.locator('tbody tr', { hasText: 'Relu' }).innerText(), /3\s+400\s+100/);
  });
});
