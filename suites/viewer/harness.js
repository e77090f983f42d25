// Starts the command and a browser, for the tests and for screenshots.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
const command = process.env.TILECHECK ?? join(root, 'build/tilecheck');
export const isFirefox = process.env.TILECHECK_BROWSER === 'firefox';
const { chromium, firefox } = createRequire(join(root, 'tools/viewer/package.json'))('playwright-core');

const folder = mkdtempSync(join(tmpdir(), 'tilecheck-viewer-'));
process.on('exit', () => rmSync(folder, { recursive: true }));

export const shared = (path) => resolve(process.env.TILECHECK_SHARED ?? join(root, '../shared'), path);
export const tilecheck = (...args) => execFileSync(command, args, { encoding: 'utf8' });

/** A path in a folder that is removed at the end, with any content as text or JSON. */
export function scratch(name, content) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  if (content !== undefined)
    writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
  return join(folder, name);
}

/** Options that skip a test, with the reason, if its real data is absent. CI requires all of the data or none. */
export function needsShared(path) {
  const isRequired = process.env.TILECHECK_REQUIRE_ALL && existsSync(shared(''));
  const isAbsent = !existsSync(shared(path)) && !isRequired;
  return { skip: isAbsent && `the real data is absent: ${shared(path)}` };
}

const onPath = (name) => execFileSync('sh', ['-c', 'command -v "$0"', name], { encoding: 'utf8' }).trim();

let launched;
/**
 * One for all the tests of a file. Debian's Firefox is driven through WebDriver BiDi. Playwright is pinned, as later
 * versions send a command that it lacks.
 */
function browser() {
  launched ??= isFirefox
    ? firefox.launch({ channel: 'moz-firefox', executablePath: onPath(process.env.FIREFOX ?? 'firefox-esr') })
    : chromium.launch({
        executablePath: onPath(process.env.CHROMIUM ?? 'chromium'),
        ignoreDefaultArgs: ['--hide-scrollbars'],
      });
  return launched;
}

export const closeBrowser = async () => (await launched)?.close();

/** Keeps, on each canvas, the texts and rectangles of its latest frame. */
function recordDrawing() {
  const { prototype } = CanvasRenderingContext2D;
  const { fillText, fillRect } = prototype;
  let isStale = true;
  const record = (canvas) => {
    if (isStale) globalThis.frameNumber = (globalThis.frameNumber ?? 0) + 1;
    if (isStale) queueMicrotask(() => (isStale = true));
    isStale = false;
    if (canvas.drawn?.frame !== globalThis.frameNumber)
      canvas.drawn = { frame: globalThis.frameNumber, texts: [], fills: {} };
    return canvas.drawn;
  };
  prototype.fillText = function recorded(text, x, y, ...rest) {
    const at = this.getTransform().transformPoint({ x, y });
    record(this.canvas).texts.push({ text, x: at.x / devicePixelRatio, y: at.y / devicePixelRatio });
    fillText.call(this, text, x, y, ...rest);
  };
  prototype.fillRect = function recorded(...rectangle) {
    const { fills } = record(this.canvas);
    fills[this.fillStyle] = (fills[this.fillStyle] ?? 0) + 1;
    fillRect.apply(this, rectangle);
  };
}

/** What a canvas shows: each text with its place, and how many rectangles it has of each colour. */
export async function drawing(canvas) {
  await nextFrames(canvas.page());
  return canvas.evaluate(({ drawn }) => drawn);
}

export const textsOn = async (canvas) => (await drawing(canvas)).texts.map(({ text }) => text);

/** Calls `use` with a page at the address. Fails if it logs an error or asks any other site for anything. */
export async function browse(address, use, { firstPage = 'overview', mayLog = /^$/, records = true, ...options } = {}) {
  const context = await (await browser()).newContext({ viewport: { width: 1280, height: 720 }, ...options });
  const problems = [];
  context.setDefaultTimeout(60_000);
  if (records) await context.addInitScript(recordDrawing);
  context.on('console', (message) => ['error', 'warning'].includes(message.type()) && problems.push(message.text()));
  context.on('weberror', (error) => problems.push(error.error().stack));
  context.on('request', (request) => {
    if (!request.url().startsWith(address.split('#')[0]) && !request.url().startsWith('data:'))
      problems.push(request.url());
  });
  try {
    const page = await context.newPage();
    await page.goto(address);
    await settled(page, firstPage);
    await use(page);
  } finally {
    await context.close();
    assert.deepEqual(
      problems.filter((problem) => !mayLog.test(problem)),
      [],
    );
  }
}

/** The same, on `tilecheck serve` with these arguments. `use` is also given a function that stops the server. */
export async function serve(args, use, { at = '', ...options } = {}) {
  const server = spawn(command, ['serve', ...args, '--port', '0'], { stdio: ['ignore', 'pipe', 'inherit'] });
  const stop = () => server.kill() && once(server, 'exit');
  try {
    const lines = createInterface(server.stdout);
    const [line] = await Promise.race([once(lines, 'line'), once(lines, 'close')]);
    await browse(/http:\S+/.exec(line)[0] + at, (page) => use(page, stop), options);
  } finally {
    server.kill();
  }
}

/** The page that a colleague gets from this one's address. */
export async function pasted(page) {
  const id = await page.locator('main').getAttribute('data-page');
  const other = await page.context().newPage();
  await other.goto(await page.evaluate(() => location.href));
  await settled(other, id);
  return other;
}

/** Does what leads to another address, and waits until its page is drawn. */
export async function leading(page, id, act) {
  await page.evaluate(() => delete document.querySelector('main').dataset.page);
  await act();
  await settled(page, id);
}

/** At a point of the page. Firefox takes the two clicks that Playwright sends for separate ones. */
export async function doubleClick(canvas, clientX, clientY) {
  if (!isFirefox) return canvas.page().mouse.dblclick(clientX, clientY);
  await canvas.page().mouse.click(clientX, clientY);
  await canvas.dispatchEvent('dblclick', { clientX, clientY });
}

export const mainText = (page) => page.locator('main').innerText();
export const cardOf = (page, title) => page.locator('.card', { has: page.locator('h2', { hasText: title }) });

/** The rows of the tables in a part of a page, each an object by heading. */
export const rowsIn = (part) =>
  part.locator('tbody tr').evaluateAll((rows) =>
    rows.map((row) => {
      const headings = row.closest('table').querySelectorAll('th');
      return Object.fromEntries([...row.cells].map((cell, index) => [headings[index].textContent, cell.textContent]));
    }),
  );

/** The texts of the cells and controls that are cut off, or lie beyond the window's right edge. */
export const cutOff = (page) =>
  page.locator('td, th, h2, nav a, .figure .value, .badge, button').evaluateAll((nodes) =>
    nodes
      .filter((node) => {
        const edge = (node.closest('.scroller, nav') ?? document.documentElement).getBoundingClientRect().right;
        return node.getBoundingClientRect().right > edge + 1 || node.scrollWidth > node.clientWidth + 1;
      })
      .map((node) => node.textContent),
  );

export const nextFrames = (page) =>
  page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done)))),
  );

export async function settled(page, id) {
  await page.waitForSelector(`main[data-page="${id}"][aria-busy=false]`, { state: 'attached' });
  await page.waitForSelector('canvas[aria-busy=true]', { state: 'detached' });
  await nextFrames(page);
}

export async function open(page, title) {
  const tab = page.locator('nav a', { hasText: new RegExp(`^${title}$`) });
  const isHere = (await tab.getAttribute('href')) === (await page.evaluate(() => location.hash));
  if (!isHere) await leading(page, title.toLowerCase(), () => tab.click());
}

export const tabs = (page) => page.locator('nav a').allTextContents();

/** Opens every page and presses every choice and heading on it. Returns each page's text, by title. */
export async function clickThrough(page) {
  const texts = {};
  for (const title of await tabs(page)) {
    await open(page, title);
    texts[title] = await mainText(page);
    assert.deepEqual(await cutOff(page), [], title);
    const choices = page.locator('.segments button[aria-pressed]');
    for (let i = 0; i < (await choices.count()); i += 1) {
      await choices.nth(i).click();
      assert.deepEqual(await cutOff(page), [], `${title}, ${await choices.nth(i).textContent()}`);
    }
    if (await page.locator('th button').count()) await page.locator('th button').first().click();
    assert.doesNotMatch(texts[title] + (await mainText(page)), /\bNaN\b|undefined|Infinity/, title);
    assert.equal(await page.locator('main img, main script').count(), 0, `a name became markup in ${title}`);
  }
  return texts;
}
