// Saves a picture of each page named: node screenshot.js OUTPUT.png PAGE[,PAGE...] [--dark] ARGUMENTS_OF_SERVE...
// With several pages, each one's name is added to the file's.
import { open, serve } from './harness.js';

const [output, pages, ...rest] = process.argv.slice(2);
const titles = pages.split(',');
await serve(
  rest.filter((argument) => argument !== '--dark'),
  async (page) => {
    for (const title of titles) {
      await open(page, title);
      await page.mouse.move(0, 0);
      const { y, width, height } = await page.locator('main').boundingBox();
      const clip = { x: 0, y: 0, width, height: y + height };
      await page.screenshot({ clip, path: titles.length > 1 ? output.replace(/\.png$/, `-${title}.png`) : output });
    }
  },
  { colorScheme: rest.includes('--dark') ? 'dark' : 'light' },
);
