// The op graph: folding, colours, passes and overlays.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import {
  closeBrowser,
  doubleClick,
  drawing,
  leading,
  pasted,
  rowsIn,
  scratch,
  serve,
  settled,
  textsOn,
} from './harness.js';
import { chained, layeredOps, reportOf } from './samples.js';

after(closeBrowser);

const canvasOf = (page) => page.locator('canvas.graph');
const labels = async (page) => (await textsOn(canvasOf(page))).filter((text) => !/ · |^\d+ ops|^[A-Z]/.test(text));

async function placeOf(page, label) {
  const found = (await drawing(canvasOf(page))).texts.find(({ text }) => text.endsWith(label));
  assert.ok(found, `the graph shows no ${label}`);
  return { x: found.x + 4, y: found.y };
}

async function toggle(page, label) {
  const [frame, { x, y }] = [await canvasOf(page).boundingBox(), await placeOf(page, label)];
  await doubleClick(canvasOf(page), frame.x + x, frame.y + y);
  await settled(page, 'graph');
}

const onGraph = { at: '#graph', firstPage: 'graph' };
const layered = scratch('layers.json', reportOf(layeredOps(3)));

test('modules are folded, in the order of the data, each with its total', () =>
  serve(
    [layered],
    async (page) => {
      const names = ['embed', '▾ encoder.layer', '▸ layer.0', '▸ layer.1', '▸ layer.2', 'head'];
      assert.deepEqual(await labels(page), names);
      const heights = await Promise.all(names.map(async (name) => (await placeOf(page, name)).y));
      assert.deepEqual(
        heights,
        heights.toSorted((a, b) => a - b),
      );
      assert.equal((await textsOn(canvasOf(page))).filter((text) => text === '4 ops · 100').length, 3);
    },
    onGraph,
  ));

test('what is open, selected and in view is in the address', () =>
  serve(
    [layered],
    async (page) => {
      await toggle(page, 'layer.1');
      await toggle(page, 'mlp');
      await canvasOf(page).click({ position: await placeOf(page, 'down/MatMul') });
      await page.getByRole('button', { name: 'Zoom in' }).click();
      await page.locator('.side h3').first().click();
      const [shown, other] = [(await drawing(canvasOf(page))).texts, await pasted(page)];
      assert.match(
        await other.locator('.side').innerText(),
        /^\/model\/encoder\/layer\/1\/mlp\/down\/MatMul[^]*cycles\.total: 40 \(10%\)/,
      );
      const restored = (await drawing(canvasOf(other))).texts;
      assert.deepEqual(
        restored.map(({ text }) => text),
        shown.map(({ text }) => text),
      );
      assert.ok(restored.every(({ y }, index) => Math.abs(y - shown[index].y) < 3));
    },
    onGraph,
  ));

test('a search finds an op inside folded modules, and goes to it', () =>
  serve(
    [layered],
    async (page) => {
      await page.getByRole('searchbox').fill('softmax layer.2');
      assert.match(await page.locator('.side').innerText(), /^1 found/);
      await page.locator('.side tbody tr').click();
      await settled(page, 'graph');
      const [{ y }, { height }] = [await placeOf(page, 'softmax/Softmax'), await canvasOf(page).boundingBox()];
      assert.ok(Math.abs(y - height / 2) < 20, `${y} of ${height}`);
    },
    onGraph,
  ));

test('a fusion and a loop body are groups', () => {
  const ops = [
    { name: 'fused', type: 'Conv', sources: ['conv', 'relu'], inputs: ['x'], outputs: ['a'] },
    { name: 'loop', type: 'Loop', inputs: ['a'], outputs: ['y'] },
    { name: 'cell', type: 'MatMul', parent: 'loop', inputs: ['a'], outputs: ['b'] },
    { name: 'gate', type: 'Tanh', parent: 'loop', inputs: ['b'], outputs: ['c'] },
  ];
  return serve(
    [scratch('loop.json', reportOf(ops))],
    async (page) => {
      assert.deepEqual(await labels(page), ['▸ fused', '▸ loop']);
      await toggle(page, 'loop');
      await toggle(page, 'fused');
      assert.deepEqual(await labels(page), ['▾ fused', 'conv', 'relu', '▾ loop', 'cell', 'gate']);
    },
    onGraph,
  );
});

const unfused = chained([
  { name: 'conv', type: 'Conv', cycles: 100 },
  { name: 'relu', type: 'Relu', cycles: 30 },
  { name: 'pool', type: 'MaxPool', cycles: 10 },
]);
const fused = chained([
  { name: 'conv', type: 'Conv', cycles: 110, sources: ['conv', 'relu'] },
  { name: 'pool', type: 'MaxPool', cycles: 10 },
]);

test('stepping through the passes marks what each did', () => {
  const passes = [
    { name: 'load', ops: unfused },
    { name: 'idle', ops: unfused },
    { name: 'fuse', ops: fused, changes: ['fused relu into conv'] },
  ];
  return serve(
    [scratch('passes.json', reportOf(fused, { passes }))],
    async (page) => {
      const back = () => leading(page, 'graph', () => page.getByRole('button', { name: 'Previous pass' }).click());
      await back();
      assert.deepEqual(await labels(page), ['▸ conv', '− relu (removed)', 'pool']);
      assert.match(await page.locator('.side').innerText(), /conv\s+changed\s+relu\s+removed[^]*fused relu into conv/);
      await back();
      assert.deepEqual(await labels(page), ['conv', 'relu', 'pool']);
      assert.ok(await page.getByRole('button', { name: 'Previous pass' }).isDisabled());
    },
    onGraph,
  );
});

test('an overlay marks what came and what changed, and not what was only renamed', () => {
  const renamed = unfused.map((op) => (op.name === 'pool' ? { ...op, name: 'pool_1' } : op));
  return serve(
    [scratch('new.json', reportOf(renamed)), scratch('old.json', reportOf(fused))],
    async (page) => {
      await leading(page, 'graph', () => page.getByLabel('Overlay').selectOption('Changes since old.json'));
      assert.deepEqual(await labels(page), ['conv', '+ relu', 'pool_1']);
      assert.deepEqual(await rowsIn(page.locator('.side')), [
        { Op: 'relu', Difference: 'added', Cycles: '+30' },
        { Op: 'conv', Difference: 'changed', Cycles: '-10' },
      ]);
    },
    onGraph,
  );
});
