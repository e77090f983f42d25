// Saves a picture of each page named: node screenshot.js OUTPUT.png PAGE[,PAGE...] [--dark] ARGUMENTS_OF_SERVE...
// The page "all" stands for every one. With several pages, each one's name is added to the file's.
import { closeBrowser, open, serve, tabs } from './harness.js';

const [output, pages, ...rest] = process.argv.slice(2);
await serve(
  rest.filter((argument) => argument !== '--dark'),
  async (page) => {
    const titles = pages === 'all' ? await tabs(page) : pages.split(',');
    for (const title of titles) {
      await open(page, title);
      await page.mouse.move(0, 0);
      await page.screenshot({ path: titles.length > 1 ? output.replace(/\.png$/, `-${title}.png`) : output });
    }
  },
  { colorScheme: rest.includes('--dark') ? 'dark' : 'light' },
).finally(closeBrowser);
