// Many events, ranks and ops. The times are printed, and never judged.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { closeSync, openSync, writeSync } from 'node:fs';

import {
  clickThrough,
  closeBrowser,
  drawing,
  leading,
  nextFrames,
  open,
  scratch,
  serve,
  settled,
  textsOn,
} from './harness.js';
import { gpuTrace, layeredOps, rankTrace, reportOf } from './samples.js';

after(closeBrowser);

/** Presses a button again and again. Gives the time that each frame's drawing code took, sorted. */
async function frameTimes(page, buttonName, count, measure) {
  const times = [];
  for (let i = 0; i < count; i += 1) {
    await page.getByRole('button', { name: buttonName }).click();
    await nextFrames(page);
    times.push(await page.evaluate((name) => performance.getEntriesByName(name)[0].duration, measure));
  }
  return times.sort((a, b) => a - b);
}

const describeTimes = (times) =>
  `a frame took ${times[times.length >> 1].toFixed(1)} ms (median of ${times.length} zoom levels), at most ${times.at(-1).toFixed(1)} ms`;

test('a frame of 500,000 events draws no more than a few shapes for each pixel', (context) =>
  serve([scratch('large.json', gpuTrace({ steps: 62500 }))], async (page) => {
    await open(page, 'Timeline');
    await page.getByText('500,000 events').waitFor();
    const shapes = Object.values((await drawing(page.locator('canvas.timeline'))).fills).reduce((a, b) => a + b);
    assert.ok(shapes > 10 && shapes < 6 * 2 * 1280, `${shapes} shapes in six rows`);
    context.diagnostic(describeTimes(await frameTimes(page, 'Zoom in', 15, 'timeline frame')));
  }));

test('a search of two million events finds every call of the shortest kernel', () => {
  const [EVENTS, CALLS, EVERY] = [2_000_000, 12_120, 165];
  const file = openSync(scratch('two_million.json'), 'w');
  writeSync(file, '{"schemaVersion":1,"traceEvents":[');
  for (let first = 0; first < EVENTS; first += 10_000) {
    const lines = Array.from({ length: 10_000 }, (_, offset) => {
      const index = first + offset;
      const isRare = index % EVERY === 0 && index < CALLS * EVERY;
      const [name, dur] = isRare ? ['tiny_fill', 1] : [`gemm_${index % 7}`, 8];
      return JSON.stringify({ ph: 'X', cat: 'kernel', name, pid: 0, tid: 7, ts: 10 * index, dur });
    });
    writeSync(file, (first ? ',' : '') + lines.join(','));
  }
  writeSync(file, ']}');
  closeSync(file);
  return serve([scratch('two_million.json')], async (page) => {
    await open(page, 'Timeline');
    await page.getByText('2,000,000 events').waitFor();
    await page.getByRole('searchbox').fill('tiny_fill');
    await page.getByText('12,120 found').waitFor();
    await page.keyboard.press('Shift+Enter');
    await page.getByText('12,120 of 12,120 found').waitFor();
    // The last call is event 12,119 * 165, and events start 10 us apart.
    assert.match(await page.locator('.panel').innerText(), /^tiny_fill[^]*1 us, from 19,996\.35 ms/);
  });
});

test('of 64 ranks, the slow one is named and the absent one is flagged', () => {
  for (let rank = 0; rank < 64; rank += 1)
    if (rank !== 9)
      scratch(`job/node${rank >> 3}/rank${rank}/trace.json`, rankTrace(rank, 64, rank === 41 ? 700 : 500));
  return serve([scratch('job')], async (page) => {
    assert.match(
      (await clickThrough(page)).Ranks,
      /only 63 of 64 ranks\. Missing: 9\.[^]*Rank 41 is the slowest of the 63/,
    );
  });
});

/** No modules, and every op reads two earlier ones, so few parts of it have the same shape. */
function tangledOps(count) {
  let seed = 1;
  const back = () => 2 + ((seed = (seed * 48271) % 2147483647) % 6);
  return Array.from({ length: count }, (_, i) => ({
    name: `op${i}`,
    type: 'Add',
    cycles: 1 + (i % 97),
    inputs: [`t${i - 1}`, `t${i - back()}`],
    outputs: [`t${i}`],
  }));
}

for (const [kind, ops] of [
  ['in 2,500 layers', layeredOps(2500)],
  ['with no modules', tangledOps(10_000)],
]) {
  test(`a graph of 10,000 ops ${kind} opens folded, unfolds whole, and draws only what is in view`, (context) =>
    serve([scratch('many.json', reportOf(ops))], async (page) => {
      page.setDefaultTimeout(300_000);
      const canvas = page.locator('canvas.graph');
      const timed = async (act) => {
        const started = performance.now();
        await act();
        return `${((performance.now() - started) / 1000).toFixed(1)} s`;
      };
      const opening = await timed(() => open(page, 'Graph'));
      const unfolding = await timed(() =>
        leading(page, 'graph', () => page.getByRole('button', { name: 'Open all' }).click()),
      );
      await page.getByRole('searchbox').fill(ops[7777].name);
      await page.locator('.side tbody tr').first().click();
      await settled(page, 'graph');
      const texts = await textsOn(canvas);
      assert.ok(texts.length < 100 && texts.some((text) => ops[7777].name.endsWith(text)), texts.join());
      const times = await frameTimes(page, 'Zoom out', 18, 'graph frame');
      context.diagnostic(`it opened in ${opening} and unfolded in ${unfolding}; ${describeTimes(times)}`);
    }));
}
