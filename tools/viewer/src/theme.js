// Light and dark. The colours are in theme.css; canvases read them from there.

const THEME_KEY = 'tilecheck theme';
const RAMP_STOPS = 5;
const systemIsDark = matchMedia('(prefers-color-scheme: dark)');

/** @param {string} name */
export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** @param {number} index */
export const seriesColour = (index) => colour(`series-${index % 8}`);

export const isDark = () => document.documentElement.dataset.theme === 'dark';

/** @param {boolean} dark */
function apply(dark) {
  document.documentElement.dataset.theme = dark ? 'dark' : 'light';
}

// A browser may forbid storage, as some do to a page from a file. The choice then lasts until the page is closed.
function storage() {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

/** Follows the system until a theme is chosen. Returns a function that chooses the other. @param {() => void} redraw */
export function startTheme(redraw) {
  let chosen = storage()?.getItem(THEME_KEY);
  const update = () => apply(chosen ? chosen === 'dark' : systemIsDark.matches);
  update();
  systemIsDark.onchange = () => {
    update();
    redraw();
  };
  return () => {
    chosen = isDark() ? 'light' : 'dark';
    storage()?.setItem(THEME_KEY, chosen);
    update();
    redraw();
  };
}

/** Gives a function from a position, 0 to 1, to the red, green and blue of the heat ramp there. */
export function heatRamp() {
  const stops = Array.from({ length: RAMP_STOPS }, (_, index) => channelsOf(colour(`heat-${index}`)));
  return (/** @type {number} */ position) => {
    const scaled = Math.min(Math.max(position, 0), 0.9999) * (RAMP_STOPS - 1);
    return mix(stops[Math.floor(scaled)], stops[Math.floor(scaled) + 1], scaled % 1);
  };
}

/** @param {string} hex Such as #3b73e0. */
export const channelsOf = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

/** @param {number[]} from @param {number[]} to @param {number} share Of the second. */
export const mix = (from, to, share) =>
  from.map((channel, index) => Math.round(channel + (to[index] - channel) * share));

/** Sizes a canvas for sharp drawing in CSS pixels. @param {HTMLCanvasElement} canvas */
export function beginDrawing(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `11px ${colour('font')}`;
  pen.textBaseline = 'middle';
  return { pen, width, height };
}
