// The tables of a trace.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { cardOf, clickThrough, closeBrowser, leading, open, rowsIn, scratch, serve, tilecheck } from './harness.js';
import { gpuTrace, MARKUP, traceOf } from './samples.js';

after(closeBrowser);

const trace = scratch('trace.json', gpuTrace());
const PAGES = ['Overview', 'Operators', 'Kernels', 'Roofline', 'Memory', 'Timeline', 'Ranks'];

test('every page of a GPU trace opens and shows markup as text', () =>
  serve([trace], async (page) => {
    const texts = await clickThrough(page);
    assert.deepEqual(Object.keys(texts), PAGES);
    for (const title of ['Overview', 'Operators', 'Memory']) assert.ok(texts[title].includes(MARKUP), title);
    assert.match(texts.Operators, /1\.05 MFLOP/); // Two calls of 2 * 64 * 128 * 32.
    assert.match(texts.Kernels, /On tensor cores\s+60%/);
    assert.match(texts.Memory, /peak 16 KiB/);
  }));

test('an operator leads to its stack and its kernels', () =>
  serve([trace], async (page) => {
    await open(page, 'Operators');
    await page.getByTitle('aten::mm', { exact: true }).click();
    assert.ok((await page.locator('.panel').innerText()).includes(`${MARKUP}\ntrain.py(3)`));
    await leading(page, 'kernels', () => page.getByRole('link', { name: 'Its kernels' }).click());
    assert.deepEqual(await page.locator('td.wide').allTextContents(), ['ampere_h16816gemm']);
  }));

test('a kernel is the same kernel, with the same figures, from Overview to Kernels to Timeline', () => {
  // One template serves two operators, and its name is the start of another's.
  const calls = [
    ['aten::add', 'void elementwise<4, Add>(int)', 300],
    ['aten::add', 'void elementwise<2, Add>(int)', 200],
    ['aten::mul', 'void elementwise<4, Mul>(int)', 400],
    ['aten::add', 'void elementwise_strided<4, Add>(int)', 100],
  ];
  const events = calls.flatMap(([operator, kernel, time], index) => [
    ['cpu_op', operator, 1000 * index, 50],
    ['cuda_runtime', 'cudaLaunchKernel', 1000 * index + 10, 10, index + 1],
    ['kernel', kernel, 1000 * index + 100, time, index + 1],
  ]);
  const path = scratch('templates.json', traceOf(events));
  assert.match(tilecheck('show', path), /500 us\s+elementwise in aten::add/);
  return serve([path], async (page) => {
    const parts = cardOf(page, 'Largest parts').first();
    assert.deepEqual((await rowsIn(parts))[0], { Name: 'elementwise in aten::add', Value: '500 us', Share: '50%' });
    await leading(page, 'kernels', () => parts.locator('tbody a').first().click());
    assert.match(await page.locator('[aria-selected=true]').innerText(), /^elementwise\s+aten::add\s+2\s+500 us\s+50%/);
    await leading(page, 'timeline', () => page.getByRole('link', { name: 'On the timeline' }).click());
    assert.match(await page.locator('.status').textContent(), /^2 found/);
  });
});

test("an operator's share of the host's time is the same in Overview and Operators", () =>
  serve([trace], async (page) => {
    const inOverview = (await rowsIn(cardOf(page, 'Largest parts').last())).find((row) => row.Name === 'aten::mm');
    await open(page, 'Operators');
    const inOperators = (await rowsIn(page)).find((row) => row.Name === 'aten::mm');
    assert.deepEqual([inOverview.Share, inOperators['Host share']], ['61.5%', '61.5%']); // 80 us of 130.
  }));
