// The timeline: its rows, idle gaps, measuring and search.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import {
  cardOf,
  closeBrowser,
  doubleClick,
  drawing,
  mainText,
  pasted,
  rowsIn,
  scratch,
  serve,
  textsOn,
} from './harness.js';
import { gpuTrace, traceOf } from './samples.js';

after(closeBrowser);

const GUTTER = 176;
const MATCH_COLOUR = '#f08c3a';
const onTimeline = { at: '#timeline', firstPage: 'timeline' };
const canvasOf = (page) => page.locator('canvas.timeline');
const hashOf = (page) => page.evaluate(() => location.hash);

/** The GPU works from 100 to 300 us and from 1,300 to 1,500. In between, the host loads data for 800 us. */
const starved = scratch(
  'starved.json',
  traceOf([
    ['user_annotation', 'ProfilerStep#0', 0, 2000],
    ['cuda_runtime', 'cudaLaunchKernel', 20, 10, 1],
    ['cuda_runtime', 'cudaLaunchKernel', 40, 10, 2],
    ['kernel', 'first half gemm', 100, 150, 1, 7],
    ['kernel', 'side kernel', 200, 100, 2, 9],
    ['user_annotation', 'load_batch', 400, 850],
    ['cpu_op', 'aten::stack', 1200, 50],
    ['cuda_runtime', 'cudaLaunchKernel', 1280, 10, 3],
    ['kernel', 'second half gemm', 1300, 200, 3, 7],
  ]),
);

/** The point of the page at a time of the whole trace, and a height on the canvas. */
async function pointAt(page, microseconds, y) {
  const frame = await canvasOf(page).boundingBox();
  return [frame.x + GUTTER + (microseconds / 2000) * (frame.width - GUTTER), frame.y + y];
}

test('an idle gap is of the whole GPU, says what the host was doing, and leads to its place', () =>
  serve(
    [starved],
    async (page) => {
      assert.deepEqual(await rowsIn(cardOf(page, 'Idle gaps of GPU 0')), [
        {
          Length: '1 ms',
          From: '300 us',
          To: '1.3 ms',
          'What the host was doing': 'load_batch (800 us), aten::stack (50 us), cudaLaunchKernel (10 us)',
          'Ended by': 'second half gemm',
        },
      ]);
      assert.ok((await textsOn(canvasOf(page))).includes('Any stream'));
      await page.getByRole('cell', { name: 'second half gemm' }).click();
      assert.match(await mainText(await pasted(page)), /Measured: 1 ms, from 300 us to 1\.3 ms/);
    },
    onTimeline,
  ));

test('a drag measures, and snaps to the ends of work', () =>
  serve(
    [starved],
    async (page) => {
      await page.mouse.move(...(await pointAt(page, 304, 45)));
      await page.mouse.down();
      await page.mouse.move(...(await pointAt(page, 1296, 45)), { steps: 4 });
      await page.mouse.up();
      await page.getByText('Measured: 1 ms, from 300 us to 1.3 ms').waitFor();
    },
    onTimeline,
  ));

test('a click gives exact times, and a link has the same event and zoom', () =>
  serve(
    [starved],
    async (page) => {
      await doubleClick(canvasOf(page), ...(await pointAt(page, 1400, 75)));
      await page.waitForFunction(() => location.hash.includes('from=1100000&to=1700000'));
      const other = await pasted(page);
      assert.match(await other.locator('.panel').innerText(), /^second half gemm[^]*200 us, from 1\.3 ms to 1\.5 ms/);
      const shown = await textsOn(canvasOf(other));
      assert.deepEqual(
        shown.filter((text) => text.endsWith('gemm')),
        ['second half gemm'],
      );
    },
    onTimeline,
  ));

test('of many streams the busiest is in view, and the scrollbar reaches the rest', () => {
  const kernels = Array.from({ length: 40 }, (_, stream) => [
    'kernel',
    `k${stream}`,
    0,
    stream === 33 ? 900 : 100 - stream,
    stream + 1,
    stream,
  ]);
  return serve(
    [scratch('streams.json', traceOf(kernels))],
    async (page) => {
      const streams = async () => (await textsOn(canvasOf(page))).filter((text) => /^stream \d+$/.test(text));
      assert.deepEqual((await streams()).slice(0, 2), ['stream 33', 'stream 0']);
      assert.ok(!(await streams()).includes('stream 39'));
      const { x, y, width, height } = await page.locator('.timeline-scroller').boundingBox();
      await page.mouse.move(x + width - 7, y + 40);
      await page.mouse.down();
      await page.mouse.move(x + width - 7, y + height, { steps: 5 });
      await page.mouse.up();
      await page.waitForFunction(() => document.querySelector('.timeline-scroller').scrollTop > 1000);
      assert.equal((await streams()).at(-1), 'stream 39');
    },
    onTimeline,
  );
});

test('a search takes words in any order and marks its matches, and the keys then move the view', () =>
  serve(
    [starved],
    async (page) => {
      await page.getByRole('searchbox').fill('GEMM half');
      await page.getByText('2 found').waitFor();
      assert.equal((await drawing(canvasOf(page))).fills[MATCH_COLOUR], 2);
      for (const position of [1, 2]) {
        await page.keyboard.press('Enter');
        await page.getByText(`${position} of 2 found`).waitFor();
      }
      await page.keyboard.press('a');
      await page.waitForFunction(() => /from=10\d{5}&/.test(location.hash));
      assert.match(await hashOf(page), /search=GEMM\+half&/);
    },
    onTimeline,
  ));

test('of too many events a sample is drawn, and a search still finds and reaches every one', () =>
  serve(
    [scratch('long.json', gpuTrace({ steps: 100 }))],
    async (page) => {
      await page.getByText('800 events; zoom in to see the shortest').waitFor();
      await page.getByRole('searchbox').fill('cudalaunch');
      await page.getByText('200 found').waitFor();
      await page.keyboard.press('Shift+Enter');
      await page.getByText('200 of 200 found').waitFor();
      assert.match(await (await pasted(page)).locator('.panel').innerText(), /10 us, from 99\.21 ms to 99\.22 ms/);
    },
    { ...onTimeline, at: '#timeline?limit=100' },
  ));
