import assert from 'node:assert/strict';
import { mkdirSync } from 'node:fs';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';

import {
  browse,
  clickThrough,
  needsShared,
  nextFrames,
  open,
  scratch,
  serve,
  settled,
  shared,
  tilecheck,
} from './harness.js';
import { gpuTrace, MARKUP } from './samples.js';

const ranks = scratch('ranks');
mkdirSync(ranks);
scratch('ranks/a.json', gpuTrace());
scratch('ranks/b.json', gpuTrace({ rank: 1, gemm: 400 }));
const PAGES = ['Overview', 'Operators', 'Kernels', 'Roofline', 'Memory', 'Timeline', 'Ranks'];

/** Clicks the timeline at a fraction of its window, and returns the details shown. */
async function pick(page, fraction, y) {
  const canvas = page.locator('canvas.timeline');
  await canvas.click({ position: { x: 176 + fraction * ((await canvas.boundingBox()).width - 176), y } });
  return page.locator('main .card').last().innerText();
}

test('every page of a GPU trace opens and shows markup as text', () =>
  serve([ranks], async (page) => {
    const texts = await clickThrough(page);
    assert.deepEqual(Object.keys(texts), [...PAGES, 'Compare']);
    for (const title of ['Overview', 'Operators', 'Memory']) assert.ok(texts[title].includes(MARKUP), title);
    assert.match(texts.Operators, /1\.05 MFLOP/); // Two calls of 2 * 64 * 128 * 32.
    assert.match(texts.Kernels, /On tensor cores\s+60\.0%/);
    assert.match(texts.Ranks, /Rank 0.*50\.0%[^]*Rank 1.*100\.0%/);
    assert.match(texts.Memory, /peak 16 KiB/);
    assert.match(texts.Compare, /kernels\.time\s+1 ms\s+1\.2 ms\s+\+20\.0%/);
  }));

test('an operator leads to its stack and its kernels', () =>
  serve([ranks], async (page) => {
    await open(page, 'Operators');
    await page.getByRole('cell', { name: 'aten::mm' }).click();
    assert.ok((await page.locator('.panel').innerText()).includes(`${MARKUP}\ntrain.py(3)`));
    await page.getByRole('link', { name: 'Its kernels' }).click();
    await settled(page, 'kernels');
    assert.deepEqual(await page.locator('td.wide').allTextContents(), ['ampere_h16816gemm']);
  }));

test('the timeline zooms, picks and searches', () =>
  serve([ranks], async (page) => {
    await open(page, 'Timeline');
    assert.match(await pick(page, 0.9, 38), /^ProfilerStep#1/);
    await page.locator('canvas.timeline').hover({ position: { x: 180, y: 38 } });
    await page.mouse.wheel(0, -600);
    await nextFrames(page);
    assert.match(await pick(page, 0.9, 38), /^ProfilerStep#0/);
    await page.getByRole('searchbox').fill('h16816');
    await page.keyboard.press('Enter');
    assert.match(await page.locator('main').innerText(), /2 found[^]*300 us, from 100 us\s+Operator\s+aten::mm/);
  }));

test('of too many events, the timeline loads those in view', () =>
  serve([scratch('long.json', gpuTrace({ steps: 100 }))], async (page) => {
    await page.evaluate(() => (location.hash = '#timeline?limit=100'));
    await settled(page, 'timeline');
    await page.getByText('The longest 100 of 800 events').waitFor();
    for (let i = 0; i < 6; i += 1) await page.getByRole('button', { name: 'Zoom in' }).click();
    await page.getByText(/^\d\d events$/).waitFor();
  }));

test('a frame of 500,000 events draws no more than a few shapes for each pixel', (context) =>
  serve([scratch('large.json', gpuTrace({ steps: 62500 }))], async (page) => {
    await open(page, 'Timeline');
    await page.getByText('500,000 events').waitFor();
    await page.evaluate(() => {
      const { prototype } = CanvasRenderingContext2D;
      const { fillRect } = prototype;
      prototype.fillRect = function counted(...args) {
        globalThis.shapes += 1;
        fillRect.apply(this, args);
      };
    });
    const times = [];
    for (let i = 0; i < 15; i += 1) {
      await page.evaluate(() => (globalThis.shapes = 0));
      await page.getByRole('button', { name: 'Zoom in' }).click();
      await nextFrames(page);
      const [shapes, time] = await page.evaluate(() => [
        globalThis.shapes,
        performance.getEntriesByName('timeline frame')[0].duration,
      ]);
      assert.ok(shapes > 10 && shapes < 5 * 2 * 1440, `${shapes} shapes in five rows`);
      times.push(time);
    }
    times.sort((a, b) => a - b);
    context.diagnostic(
      `a frame took ${times[7].toFixed(1)} ms (median of 15 zoom levels), at most ${times[14].toFixed(1)} ms`,
    );
  }));

test('show --format html carries every rank', async () => {
  tilecheck('show', ranks, '--format', 'html', '-o', scratch('ranks.html'));
  await browse(pathToFileURL(scratch('ranks.html')).href, async (page) => {
    const texts = await clickThrough(page);
    assert.deepEqual(Object.keys(texts), PAGES);
    assert.match(texts.Ranks, /Rank 1/);
  });
});

for (const [name, expected] of [
  ['kineto-v100-ddp-memory.json.gz', /19,370/],
  ['paddle-made-2gpu', /ncclKernel_AllReduce/],
  ['torch-cpu-cnn-train.json.gz', /aten::convolution_backward/],
  ['ort-cnn.json.gz', /conv1/],
  ['chrome-clang.json.gz', /208/],
]) {
  test(`every page of ${name} opens`, needsShared(`data/traces/${name}`), () =>
    serve([shared(`data/traces/${name}`)], async (page) => assert.match((await clickThrough(page)).Overview, expected)),
  );
}
