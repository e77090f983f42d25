// Starts the command and a browser, for the tests and for screenshots.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
const command = process.env.TILECHECK ?? join(root, 'build/tilecheck');
const { chromium } = createRequire(join(root, 'tools/viewer/package.json'))('playwright-core');

const folder = mkdtempSync(join(tmpdir(), 'tilecheck-viewer-'));
process.on('exit', () => rmSync(folder, { recursive: true }));

export const shared = (path) => resolve(process.env.TILECHECK_SHARED ?? join(root, '../shared'), path);
export const tilecheck = (...args) => execFileSync(command, args, { encoding: 'utf8' });
export const hasCommand = (name) => tilecheck('--help').includes(`\n  ${name} `);

/** A path in a folder that is removed at the end, with the content as JSON if there is any. */
export function scratch(name, content) {
  if (content) writeFileSync(join(folder, name), JSON.stringify(content));
  return join(folder, name);
}

/** Options that skip a test, with the reason, unless the real data is there or CI requires it. */
export function needsShared(path) {
  const isAbsent = !existsSync(shared(path)) && !process.env.TILECHECK_REQUIRE_ALL;
  return { skip: isAbsent && `the real data is absent: ${shared(path)}` };
}

/** Calls `use` with a page at the address. Fails if it logs an error or asks any other site for anything. */
export async function browse(address, use, { firstPage = 'overview', ...options } = {}) {
  const executablePath = execFileSync('sh', ['-c', 'command -v "${CHROMIUM:-chromium}"'], { encoding: 'utf8' }).trim();
  const browser = await chromium.launch({ executablePath });
  try {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
    const problems = [];
    page.on('console', (message) => ['error', 'warning'].includes(message.type()) && problems.push(message.text()));
    page.on('pageerror', (error) => problems.push(error.stack));
    page.on('request', (request) => {
      if (!request.url().startsWith(address) && !request.url().startsWith('data:')) problems.push(request.url());
    });
    await page.goto(address);
    try {
      await settled(page, firstPage);
      await use(page);
    } finally {
      assert.deepEqual(problems, []);
    }
  } finally {
    await browser.close();
  }
}

/** The same, on `tilecheck serve` with these arguments. */
export async function serve(args, use, options) {
  const server = spawn(command, ['serve', ...args, '--port', '0'], { stdio: ['ignore', 'pipe', 'inherit'] });
  try {
    const lines = createInterface(server.stdout);
    const [line] = await Promise.race([once(lines, 'line'), once(lines, 'close')]);
    await browse(/http:\S+/.exec(line)[0], use, options);
  } finally {
    server.kill();
  }
}

export const nextFrames = (page) =>
  page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done)))),
  );

export async function settled(page, id) {
  await page.waitForSelector(`main[data-page=${id}][aria-busy=false]`);
  await nextFrames(page);
}

export async function open(page, title) {
  await page.locator('nav').getByRole('link', { name: title, exact: true }).click();
  await settled(page, title.toLowerCase());
}

/** Opens every page and presses every choice and heading on it. Returns each page's text, by title. */
export async function clickThrough(page) {
  const texts = {};
  for (const title of await page.locator('nav a').allTextContents()) {
    await open(page, title);
    texts[title] = await page.locator('main').innerText();
    for (let i = 0; i < (await page.locator('.segments button').count()); i += 1) {
      await page.locator('.segments button').nth(i).click();
    }
    if (await page.locator('th button').count()) await page.locator('th button').first().click();
    assert.doesNotMatch(texts[title] + (await page.locator('main').innerText()), /\bNaN\b|undefined|Infinity/, title);
    assert.equal(await page.locator('main img, main script').count(), 0, `a name became markup in ${title}`);
  }
  return texts;
}
