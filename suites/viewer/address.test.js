// The address is the state: Back, a reload and a pasted link all restore it.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';

import { cardOf, closeBrowser, isFirefox, leading, mainText, open, pasted, rowsIn, scratch, serve } from './harness.js';
import { layeredOps, MARKUP, reportOf, tiledReport } from './samples.js';

after(closeBrowser);

const [before, later] = [scratch('before.json', tiledReport()), scratch('after.json', tiledReport(2))];
const panelTitle = (page) => page.locator('.panel h2').textContent();

test('a pasted link has the same op, search, order and metric', () =>
  serve([before], async (page) => {
    await open(page, 'Ops');
    await leading(page, 'ops', () => page.getByLabel('Metric').selectOption('flops.total'));
    await page.getByRole('button', { name: /^Op$/ }).click();
    await page.getByRole('searchbox').fill('net.');
    await page.getByRole('cell', { name: 'tail', exact: true }).click();
    const other = await pasted(page);
    assert.equal(await panelTitle(other), 'tail');
    assert.equal(await other.getByRole('searchbox').inputValue(), 'net.');
    assert.equal(await other.getByLabel('Metric').inputValue(), 'flops.total');
    assert.deepEqual(
      (await rowsIn(other)).map((row) => row.Op),
      [MARKUP, 'stem', 'tail'],
    );
    assert.match(await other.locator('[aria-selected=true]').innerText(), /tail/);
  }));

test('a pasted link has the same tile and step', () =>
  serve([before], async (page) => {
    await open(page, 'Memory');
    await page.locator('.heat-map').click({ position: { x: 5, y: 5 } });
    assert.match(await mainText(await pasted(page)), /Live on tile 0 at step 1/);
    await page.bringToFront();
    await leading(page, 'memory', () => page.evaluate(() => (location.hash = '#memory?tile=2&step=4')));
    assert.match(await mainText(page), /Live on tile 2 at step 4/);
    await leading(page, 'memory', () => page.evaluate(() => (location.hash = '#memory?tile=8')));
    assert.match(await mainText(page), /names the tile “8”, which is not here/);
  }));

test('a pasted link compares the same two reports by the same metric', () =>
  serve([before, later], async (page) => {
    await open(page, 'Compare');
    await leading(page, 'compare', () => page.getByRole('button', { name: 'Swap' }).click());
    await leading(page, 'compare', () => page.getByLabel('Metric').selectOption('flops.total'));
    const [row] = await rowsIn(cardOf(await pasted(page), 'What moved flops.total'));
    assert.equal(row.Change, '-256 kFLOP');
  }));

test('Back undoes a selection, and a reload keeps it', () =>
  serve([before], async (page) => {
    await open(page, 'Ops');
    for (const name of ['stem', 'tail']) await page.getByRole('cell', { name, exact: true }).click();
    await leading(page, 'ops', () => page.evaluate(() => history.back()));
    assert.equal(await panelTitle(page), 'stem');
    await leading(page, 'ops', () => page.reload());
    assert.equal(await panelTitle(page), 'stem');
  }));

test('a link means the same report whatever else is served, and says so if that is not', async () => {
  let at;
  await serve([later], async (page) => (at = await page.evaluate(() => location.hash)));
  await serve([before, later], async (page) => assert.match(await mainText(page), /9,500/), { at });
  await serve(
    [before],
    async (page) => {
      assert.match(await mainText(page), /after\.json” was not found/);
      assert.doesNotMatch(await mainText(page), /5,500/);
    },
    { at },
  );
});

test('a link to an op shows that op, and any other starts at the top', () =>
  serve([scratch('deep.json', reportOf(layeredOps(100)))], async (page) => {
    const op = '/model/encoder/layer/77/attention/query/MatMul';
    await leading(page, 'graph', () => page.evaluate((name) => (location.hash = `#graph?op=${name}`), op));
    await leading(page, 'ops', () => page.getByRole('link', { name: 'In the table' }).click());
    const row = page.locator('[aria-selected=true]');
    assert.ok((await row.textContent()).includes(op));
    const [{ y }, panel] = [await row.boundingBox(), await page.locator('.panel').boundingBox()];
    assert.ok(y > 50 && y + 25 < panel.y, `the row is at ${y}, and the panel at ${panel.y}`);
    assert.ok((await page.evaluate(() => scrollY)) > 0);
    await open(page, 'Overview');
    assert.equal(await page.evaluate(() => scrollY), 0);
  }));

test('the theme is remembered, and switching it keeps the selection', () =>
  serve([before], async (page) => {
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    await open(page, 'Ops');
    await page.getByRole('cell', { name: 'tail', exact: true }).click();
    assert.equal(await background(), 'rgb(245, 246, 248)');
    await leading(page, 'ops', () => page.getByRole('button', { name: 'Dark' }).click());
    assert.equal(await panelTitle(page), 'tail');
    await leading(page, 'ops', () => page.reload());
    assert.equal(await background(), 'rgb(14, 18, 24)');
  }));

const inChromium = { skip: isFirefox && 'Firefox cannot be told that the system is dark' };
test('the theme follows the system until one is chosen', inChromium, () =>
  serve([before], (page) => page.getByRole('button', { name: 'Light' }).waitFor(), { colorScheme: 'dark' }),
);

test('the details close by their button and by Escape', () =>
  serve([before], async (page) => {
    await open(page, 'Ops');
    for (const close of [
      () => page.getByRole('button', { name: 'Close' }).click(),
      () => page.keyboard.press('Escape'),
    ]) {
      await page.getByRole('cell', { name: 'tail', exact: true }).click();
      assert.equal(await page.locator('.panel .card').count(), 1);
      await close();
      assert.equal(await page.locator('.panel .card, [aria-selected=true]').count(), 0);
      assert.doesNotMatch(await page.evaluate(() => location.hash), /op=/);
    }
  }));

test('a server that has stopped is called so', () =>
  serve(
    [before],
    async (page, stop) => {
      await stop();
      await open(page, 'Ops');
      assert.match(await mainText(page), /^The server has stopped/);
    },
    { mayLog: /CONNECTION_REFUSED/ },
  ));
