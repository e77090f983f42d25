// Every page of real models, traces and other tools' files.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import {
  cardOf,
  clickThrough,
  closeBrowser,
  leading,
  needsShared,
  open,
  rowsIn,
  scratch,
  serve,
  shared,
  tilecheck,
} from './harness.js';

after(closeBrowser);

const BERT = 'data/models/bert_base.onnx';
const BERT_FLAGS = [shared(BERT), '--dim', 'batch=1', '--dim', 'sequence=128'];
const RESNET = 'data/models/resnet50.onnx';

test('every page of ResNet-50 on the simulated IPU opens', needsShared(RESNET), async () => {
  const compiled = scratch('resnet50.cbor');
  tilecheck('compile', shared(RESNET), '--dim', 'batch=1', '--report', compiled);
  const fullest = /on tile ([\d,]+)/.exec(tilecheck('show', compiled))[1].replace(',', '');
  await serve([compiled], async (page) => {
    const texts = await clickThrough(page);
    assert.deepEqual(Object.keys(texts), ['Overview', 'Ops', 'Graph', 'Roofline', 'Memory', 'Timeline']);
    assert.ok(texts.Memory.replaceAll(',', '').includes(`Live on tile ${fullest} `));
  });
});

test('a device that only counts has no timeline and no roofline', needsShared(RESNET), () =>
  serve([shared(RESNET), '--dim', 'batch=1', '--device', 'none'], async (page) => {
    assert.deepEqual(Object.keys(await clickThrough(page)), ['Overview', 'Ops', 'Graph', 'Memory']);
  }),
);

test('BERT on 400 tiles shows its shortfall, its remedies, its layers and its passes', needsShared(BERT), () =>
  serve([...BERT_FLAGS, '--tiles', '400'], async (page) => {
    const texts = await clickThrough(page);
    assert.match(texts.Memory, /[\d,]+ B \(.*\) over its 624 KiB[^]*Remedies that were tried[^]*--\S+ \S+\s+fits/);
    await open(page, 'Ops');
    await page.getByRole('button', { name: 'By module' }).click();
    assert.equal((await rowsIn(page)).filter((row) => /\.\d+$/.test(row.Module)).length, 12);
    await open(page, 'Graph');
    await leading(page, 'graph', () => page.getByRole('button', { name: 'Previous pass' }).click());
    assert.match(await page.locator('.side').innerText(), /^[\d,]+ ops? differ/);
  }),
);

const VELA = 'data/foreign/vela';
test("a folder of several compilations has a report for each, of that one's files", needsShared(VELA), () =>
  serve([shared(VELA)], async (page) => {
    const names = await page.getByLabel('Report').locator('option').allTextContents();
    assert.deepEqual(
      names.map((name) => name.split('_summary')[0]),
      ['hello-world', 'kws_ref_model', 'toycar', 'yolo-fastest'],
    );
  }),
);

const RANKS = 'data/traces/kineto-2ranks';
test("a real rank's longest idle gap is the one that its events show", needsShared(RANKS), () =>
  serve([shared(RANKS)], async (page) => {
    await open(page, 'Timeline');
    const [longest] = await rowsIn(cardOf(page, 'Idle gaps'));
    assert.equal(longest.Length, '58.862 ms');
    assert.match(longest.From, /^992\.9/);
  }),
);

for (const [name, expected] of [
  ['traces/kineto-v100-ddp-memory.json.gz', /19,370/],
  ['traces/paddle-made-2gpu', /ncclKernel_AllReduce/],
  ['traces/torch-cpu-cnn-train.json.gz', /aten::convolution_backward/],
  ['traces/ort-cnn.json.gz', /conv1/],
  ['traces/chrome-clang.json.gz', /208/],
  ...['jax-trace', 'ncu', 'nsys', 'nvprof', 'ptxas', 'tensorrt', 'tflite', 'trtexec-log', 'vela', 'xla', 'xplane'].map(
    (tool) => [`foreign/${tool}`, /Metrics/],
  ),
]) {
  test(`every page of ${name} opens`, needsShared(`data/${name}`), () =>
    serve([shared(`data/${name}`)], async (page) => assert.match((await clickThrough(page)).Overview, expected)),
  );
}
